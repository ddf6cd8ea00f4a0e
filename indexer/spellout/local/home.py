"""Where spellout keeps things on this machine, and whose they are.

Engines refuse to run as root, so root runs them as the account `nobody`, which cannot enter root's home.
"""

import os
import pwd
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from spellout.errors import InstallError

ACCOUNT = "nobody"
ROOT_CACHE = Path("/var/cache/spellout")
ROOT_NODES = Path("/var/lib/spellout")


def spellout_home() -> Path:
    """The local node's data and state."""
    home = os.environ.get("SPELLOUT_HOME") or _user_folder("XDG_DATA_HOME", "~/.local/share")
    return Path(home).expanduser().resolve()


def cache_folder() -> Path:
    """Downloads, shared by every SPELLOUT_HOME."""
    return ROOT_CACHE if is_root() else _user_folder("XDG_CACHE_HOME", "~/.cache")


def _user_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().resolve() / "spellout"


def is_root() -> bool:
    return os.geteuid() == 0


def engine_identity() -> dict[str, Any]:
    """The arguments that make `subprocess` run a program as the engine's account."""
    if not is_root():
        return {}
    try:
        account = pwd.getpwnam(ACCOUNT)
    except KeyError:
        raise InstallError(
            f"The engine cannot run as root and there is no account '{ACCOUNT}'; run this as another user."
        ) from None
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def engine_can_enter(folder: Path) -> bool:
    return subprocess.run(["/bin/sh", "-c", 'test -x "$0"', folder], **engine_identity()).returncode == 0


def give_to_engine(folder: Path) -> None:
    """Makes a new folder and its contents the engine's, and closes it to everyone else."""
    folder.chmod(0o700)
    if identity := engine_identity():
        for path in (*folder.rglob("*"), folder):
            os.chown(path, identity["user"], identity["group"], follow_symlinks=False)


@contextmanager
def readable_by_engine() -> Iterator[None]:
    """Files made in this block can be read by the engine's account, however strict the umask is."""
    previous = os.umask(0o022)
    try:
        yield
    finally:
        os.umask(previous)
