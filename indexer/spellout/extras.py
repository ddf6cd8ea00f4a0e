"""How to get the libraries of an optional feature."""

import re
import shlex
import sys
from importlib.metadata import requires


def install_command(extra: str) -> str:
    """Names the libraries and this Python, never `spellout`: on a package index, that is not this project."""
    found = (re.fullmatch(rf"(.+); extra == ['\"]{extra}['\"]", line) for line in requires("spellout") or ())
    return shlex.join([sys.executable, "-m", "pip", "install", *(match[1] for match in found if match)])
