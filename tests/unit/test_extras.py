import shlex
import sys
from importlib.metadata import metadata

import pytest

from spellout.extras import install_command


@pytest.mark.parametrize("extra", sorted(set(metadata("spellout").get_all("Provides-Extra")) - {"dev"}))
def test_the_command_names_this_python_and_the_libraries_but_never_the_project(extra):
    python, *pip, libraries = shlex.split(install_command(extra), posix=True)[:5]
    assert (python, pip) == (sys.executable, ["-m", "pip", "install"])
    assert libraries and "spellout" not in install_command(extra).partition(" install ")[2]
