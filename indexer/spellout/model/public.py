"""Meanings known outside the company, and the file that holds them.

The file is JSON Lines: a header with the format's version, then one meaning a line.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import orjson

from spellout.atomic import replacing
from spellout.errors import InputError

FORMAT_KEY = "spellout_public_format"
FORMAT = 1
_LONGEST_HEADER = 4096
_REMEDY = "make one with `spellout public build` or `spellout public fetch`"


@dataclass(frozen=True, slots=True)
class PublicMeaning:
    acronym: str
    meaning: str
    popularity: float
    """The share, from 0 to 1, of this acronym's uses that have this meaning."""
    context: Mapping[str, float]
    """Lower-case words that occur near this meaning, each with a weight of at most 1."""
    variants: tuple[str, ...] = ()


def write_public(path: Path, meanings: Iterable[PublicMeaning], *, credit: str = "") -> int:
    """Replaces `path` atomically, and returns how many meanings it now holds."""
    count = 0
    with replacing(path) as draft, draft.open("wb") as file:
        file.write(orjson.dumps({FORMAT_KEY: FORMAT, "credit": credit}) + b"\n")
        for meaning in meanings:
            file.write(orjson.dumps(meaning, default=dict) + b"\n")
            count += 1
    return count


def check_replaceable(path: Path) -> None:
    """Refuses, before any long work, a place that cannot be written or that holds another kind of file."""
    if not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise InputError(f"{path.parent} is not a folder that you can write in; give another --output.")
    if path.is_file():
        with path.open("rb") as file:
            if FORMAT_KEY.encode() in file.readline(_LONGEST_HEADER):
                return
    if path.exists():
        raise InputError(f"{path} exists and is not a file of public meanings; give another --output.")


def read_public(path: Path) -> Iterator[PublicMeaning]:
    """Streams a file that `write_public` wrote."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path} ({error.strerror}); {_REMEDY}.") from error
    with file:
        _check_header(path, file.readline(_LONGEST_HEADER))
        for number, line in enumerate(file, start=2):
            if line.isspace():
                continue
            try:
                yield _parse(line)
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                raise InputError(f"{path}, line {number}, is not a public meaning; {_REMEDY}.") from error


def _check_header(path: Path, line: bytes) -> None:
    try:
        version = orjson.loads(line.decode("utf-8-sig"))[FORMAT_KEY]
    except (ValueError, TypeError, KeyError) as error:
        raise InputError(f"{path} is not a file of public meanings; {_REMEDY}.") from error
    if version != FORMAT:
        raise InputError(
            f"{path} has format {version} and this release reads format {FORMAT}; "
            f"upgrade spellout, or {_REMEDY}."
        )


def _parse(line: bytes) -> PublicMeaning:
    row = orjson.loads(line)
    acronym, meaning, variants = row["acronym"], row["meaning"], row["variants"]
    if not all(name.strip() for name in [acronym, meaning] + variants):  # noqa: RUF005 (only a list will do)
        raise ValueError("a name is empty")
    context = {word: float(weight) for word, weight in row["context"].items()}
    if not all(0 <= number <= 1 for number in (row["popularity"], *context.values())):
        raise ValueError("a number is not between 0 and 1")
    return PublicMeaning(acronym, meaning, float(row["popularity"]), context, tuple(variants))
