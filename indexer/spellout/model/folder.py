"""The model folder. Versions never change once written, and one small file says which is current.

    model.json          the format, the ids of the current and the previous version, and who may read what
    versions/<id>/      a model, whose id is the hash of its files, and the evidence for curators
    glossary.csv        the user's decisions, which learning never touches
    refreshes.json      the account of each `learn`; and refused/, the last model that the gate kept aside
    keeper-*            how far `run` has come with each target

So a switch is one rename, and a crash at any moment leaves the earlier model in place.
"""

import hashlib
import os
import re
import shlex
import shutil
import stat
from collections.abc import Hashable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson

from spellout.atomic import replacing, sync
from spellout.errors import ModelError
from spellout.model.decisions import DECISIONS_FILE
from spellout.model.evidence import Evidence
from spellout.model.files import read_model, write_model
from spellout.model.model import Model
from spellout.model.starter import starter_model

FORMAT = 3
STARTER_ID = "starter"
_POINTER = "model.json"
_VERSIONS = "versions"
_EVIDENCE = "evidence.jsonl"
_LOCK = ".model.lock"
_ID = re.compile("[0-9a-f]{12}")


@dataclass(frozen=True)
class Readable:
    """The user's word that all may read the documents of `index` that match `query`, or all of them."""

    index: str
    query: dict[str, Any] | None


@dataclass(frozen=True)
class _Pointer:
    format: int
    current: str
    previous: str | None
    readable: Readable | None = None


def check_writable(folder: Path) -> None:
    """Refuses a folder that is read-only or somebody else's, before the long work that would fill it."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        raise ModelError(f"{nearest} is a file; give --model a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise ModelError(f"You may not write in {nearest}; give --model another folder.")
    if has_model(folder):
        _read_pointer(folder)
    elif any(not _ID.fullmatch(path.name) for path in (folder / _VERSIONS).glob("[!.]*")):
        raise ModelError(f"{folder / _VERSIONS} holds other things than models; give --model a new folder.")


def save(
    model: Model, folder: Path, evidence: Evidence | None = None, readable: Readable | None = None
) -> str:
    """Makes `model` current and returns its id. The one that was current is kept, and older ones go.

    Without `readable`, the folder keeps the one that it has.
    """
    check_writable(folder)
    create_closed(folder)
    versions = folder / _VERSIONS
    versions.mkdir(exist_ok=True)
    with locked(folder), _naming(folder):
        before = _read_pointer(folder) if has_model(folder) else None
        draft = versions / ".draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        try:
            write_model(model, draft)
            _require_opens(draft)
            for path in (*draft.iterdir(), draft):
                sync(path)
            id = _hash(draft)
            if not (versions / id).is_dir() or _hash(versions / id) != id:
                shutil.rmtree(versions / id, ignore_errors=True)
                draft.rename(versions / id)
                sync(versions)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
        if evidence:
            write_closed(versions / id / _EVIDENCE, evidence.to_bytes())
        previous = before and (before.previous if before.current == id else before.current)
        _write_pointer(folder, _Pointer(FORMAT, id, previous or None, readable or read_readable(folder)))
        for version in versions.iterdir():
            if _ID.fullmatch(version.name) and version.name not in (id, previous):
                shutil.rmtree(version, ignore_errors=True)
    return id


def load(folder: Path | None) -> tuple[str, Model]:
    """The current model and its id. No folder, or one with only a glossary, gives the starter model."""
    if folder is None or _is_only_a_glossary(folder):
        return STARTER_ID, starter_model()
    id = _read_pointer(folder).current
    return id, _read_version(folder, id)


def read_evidence(folder: Path) -> Evidence | None:
    """That of the current model. None if there is no model, or it was stored without any."""
    if not has_model(folder):
        return None
    path = folder / _VERSIONS / _read_pointer(folder).current / _EVIDENCE
    try:
        return Evidence.from_bytes(path.read_bytes()) if path.exists() else None
    except (ValueError, TypeError, KeyError):
        raise ModelError(f"{path} is damaged; run `spellout learn` again.") from None


def read_readable(folder: Path) -> Readable | None:
    """What `learn --index` was last told. It outlasts a rollback, and learning from files."""
    return _read_pointer(folder).readable if has_model(folder) else None


def learned_at(folder: Path) -> float | None:
    """When the current model was last learned, or rolled back to."""
    return (folder / _POINTER).stat().st_mtime if has_model(folder) else None


def has_model(folder: Path) -> bool:
    return (folder / _POINTER).exists()


def awaits_model(folder: Path) -> bool:
    """Whether `run` has made the folder, and is yet to learn the first model."""
    is_empty = not (any(fingerprint(folder)) or any((folder / _VERSIONS).glob("[!.]*")))
    return is_empty and any(folder.glob("keeper-*"))


def roll_back(folder: Path) -> str:
    """Swaps the current model and the previous one. Returns the id of the one that is now current."""
    _read_pointer(folder)
    with locked(folder):
        pointer = _read_pointer(folder)
        if pointer.previous is None:
            raise ModelError(
                f"{folder} holds no earlier model; `spellout learn` keeps one each time it learns another."
            )
        _read_version(folder, pointer.previous)
        _write_pointer(folder, _Pointer(pointer.format, pointer.previous, pointer.current, pointer.readable))
    return pointer.previous


def fingerprint(folder: Path) -> tuple[Hashable, Hashable]:
    """Cheap. The first changes with what `load` would give, the second with the glossary. Never raises."""

    def state(name: str) -> Hashable:
        try:
            status = (folder / name).stat()
        except OSError:
            return None
        return status.st_ino, status.st_size, status.st_mtime_ns

    return state(_POINTER), state(DECISIONS_FILE)


def create_closed(folder: Path) -> None:
    """A model holds words of the documents. A folder that is in use keeps the access that it was given."""
    folder.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
    if not any(folder.iterdir()):
        with suppress(PermissionError):  # A volume may belong to somebody else.
            folder.chmod(stat.S_IMODE(folder.stat().st_mode) & ~stat.S_IRWXO)


def _require_opens(draft: Path) -> None:
    try:
        read_model(draft)
    except Exception as error:  # ONNX Runtime raises nothing more specific.
        cause = str(error).partition("\n")[0][:200]
        raise ModelError(
            f"The new model cannot be opened ({cause}), so nothing was replaced; "
            "learn with another --context or --encoder."
        ) from error


def write_closed(path: Path, content: bytes) -> None:
    """For what annotators do without: closed to other users, even in a folder that is open."""
    with replacing(path) as draft:
        draft.touch(stat.S_IRUSR | stat.S_IWUSR | stat.S_IRGRP)
        draft.write_bytes(content)


@contextmanager
def _naming(folder: Path) -> Iterator[None]:
    """A failed write names no file, and the user must know which disk is full."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(folder.absolute())
        raise


def read_stored(path: Path, newest: int) -> Any:
    """A JSON file that names its format. A damaged one raises ValueError, TypeError or KeyError."""
    stored = orjson.loads(path.read_bytes())
    if stored["format"] > newest:
        raise ModelError(
            f"{path} has format {stored['format']}, and this release reads up to {newest}; upgrade spellout."
        )
    return stored


def locked(folder: Path) -> AbstractContextManager[object]:
    """A thread that holds it may take it again."""
    from filelock import FileLock  # Slow to import, and most commands only read.

    return FileLock(folder / _LOCK, is_singleton=True)


def _is_only_a_glossary(folder: Path) -> bool:
    """Versions without their pointer are a damaged model, which must not pass for none."""
    has_versions = any((folder / _VERSIONS).glob("[!.]*"))
    return not (has_model(folder) or has_versions) and (folder / DECISIONS_FILE).exists()


def _read_version(folder: Path, id: str) -> Model:
    version = folder / _VERSIONS / id
    # A copy over the folder may cut a file short after it was hashed.
    with suppress(FileNotFoundError, EOFError, ValueError):
        if version.is_dir() and _hash(version) == id:
            return read_model(version)
    raise ModelError(
        f"The model in {folder} is damaged (the files of version {id} are missing or changed); "
        "run `spellout learn` again, or `spellout rollback`."
    )


def _hash(version: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(
        path
        for path in version.iterdir()
        if path.suffix in (".json", ".npy", ".onnx") and path.name[0] != "."
    ):
        with path.open("rb") as file:
            digest.update(path.name.encode() + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:12]


def _read_pointer(folder: Path) -> _Pointer:
    path = folder / _POINTER
    if not path.is_file():
        command = f"spellout learn DOCS --model {shlex.quote(str(folder))}"
        raise ModelError(f"There is no model in {folder}; make one with `{command}`.")
    try:
        stored = read_stored(path, FORMAT)
        readable = stored.pop("readable", None)
        pointer = _Pointer(**stored, readable=readable and Readable(**readable))
        if _ID.fullmatch(pointer.current) and _ID.fullmatch(pointer.previous or pointer.current):
            return pointer
    except (ValueError, TypeError, KeyError):
        pass
    raise ModelError(
        f"{path} is damaged or not spellout's; remove it and run `spellout learn`, or name another folder."
    )


def _write_pointer(folder: Path, pointer: _Pointer) -> None:
    with replacing(folder / _POINTER) as draft:
        draft.write_bytes(orjson.dumps(pointer, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
