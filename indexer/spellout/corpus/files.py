"""Documents from files, folders and standard input, as a stream in a stable order."""

import hashlib
import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

from spellout.corpus.formats import FORMATS, PAGE_FORMATS, UNREAD_FORMATS, file_rows, printable, stream_rows
from spellout.corpus.mail import MailboxError
from spellout.corpus.opening import Row, cannot_open, format_of, opened
from spellout.corpus.source import Source, document_from_source
from spellout.corpus.tables import listing
from spellout.engine.verbatim import Verbatim
from spellout.errors import InputError
from spellout.records import DEFAULT_FIELDS, Document

_log = logging.getLogger(__name__)

STANDARD_INPUT = Path("-")
MAX_ID_BYTES = 512  # The engines' limit.
MAX_ROWS_HELD_BACK = 1000

OnUnreadable = Callable[[InputError], None]


def read_documents(
    paths: Sequence[Path],
    fields: Sequence[str] = DEFAULT_FIELDS,
    section_field: str | None = None,
    thread_field: str | None = None,
    *,
    on_unreadable: OnUnreadable | None = None,
) -> Iterator[Document]:
    """The text fields of each document. Holds one row, or one file of a format that is read whole.

    A fault in a file raises InputError. If the file was met inside a folder and `on_unreadable` is given,
    that gets the error instead, and reading goes on with the next file. So it does for a mailbox's messages.
    """
    sources = read_sources(paths, fields, on_unreadable=on_unreadable)
    return (document_from_source(id, source, fields, section_field, thread_field) for id, source in sources)


def read_sources(
    paths: Sequence[Path],
    fields: Sequence[str] = DEFAULT_FIELDS,
    *,
    on_unreadable: OnUnreadable | None = None,
) -> Iterator[Source]:
    """Like `read_documents`, but gives each id with the whole row. A wrong path is refused at once."""
    for path in paths:
        _check(path)
    return _sources(paths, fields, on_unreadable)


def _is_pipe(path: Path) -> bool:
    return path in (STANDARD_INPUT, Path("/dev/stdin")) or path.is_fifo()


def _name(path: Path) -> str:
    return "Standard input" if path == STANDARD_INPUT else str(path)


def _check(path: Path) -> None:
    if _is_pipe(path) or path.is_dir():
        return
    try:
        path.stat()
    except OSError as error:
        raise cannot_open(path, error) from error
    if format_of(path) not in FORMATS:
        raise _unknown_format(path)


def _unknown_format(path: Path) -> InputError:
    return InputError(f"{path} is not a kind of file that spellout reads; use {', '.join(FORMATS)}.")


def _sources(
    paths: Sequence[Path], fields: Sequence[str], on_unreadable: OnUnreadable | None
) -> Iterator[Source]:
    def report(error: InputError) -> None:
        if on_unreadable is None:
            raise error
        on_unreadable(error)

    watch = _UnreadText(fields).watch
    for path in dict.fromkeys(paths):
        is_folder = not _is_pipe(path) and path.is_dir()
        for file in _files_in(path, report) if is_folder else [path]:
            try:
                yield from watch(
                    (_pipe_sources if _is_pipe(file) else _file_sources)(file, fields), _name(file)
                )
            except InputError as error:
                if not (is_folder or isinstance(error, MailboxError)):
                    raise
                report(error)


def _files_in(folder: Path, report: OnUnreadable) -> Iterator[Path]:
    def refused(error: OSError) -> None:
        report(cannot_open(error.filename, error))

    found = False
    for parent, folders, names in os.walk(folder, onerror=refused):
        folders[:] = sorted(name for name in folders if not _is_clutter(name))
        for path in (Path(parent, name) for name in sorted(names) if not _is_clutter(name)):
            if format_of(path) in FORMATS and not path.is_fifo():
                found = True
                yield path
            elif format_of(path) in UNREAD_FORMATS:
                report(_unknown_format(path))
    if not found:
        raise InputError(f"{folder} holds no file that spellout reads; it reads {', '.join(FORMATS)}.")


def _is_clutter(name: str) -> bool:
    """Hidden files, Office's lock files, and folders that tools leave among documents."""
    return name.startswith((".", "~$")) or name in ("__MACOSX", "node_modules", "spellout-model")


def _file_sources(path: Path, fields: Sequence[str]) -> Iterator[Source]:
    # Only the whole path is the same from every working directory and differs for every file.
    location = printable(str(path.parent.resolve() / path.name))
    if len(location.encode()) > MAX_ID_BYTES - 20:
        location = f"{_digest(location.encode())}/{location[-100:]}"
    is_page = format_of(path) in PAGE_FORMATS
    with opened(path) as stream:
        rows = _with_text(file_rows(stream, path, fields), str(path), fields)
        for number, (place, row) in enumerate(rows, 1):
            id = _own_id(row, str(path), place) or (location if is_page else f"{location}#{number}")
            yield id, _content(row)


def _pipe_sources(path: Path, fields: Sequence[str]) -> Iterator[Source]:
    name = _name(path)
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else opened(path) as stream:
        for place, row in _with_text(stream_rows(stream, name), name, fields):
            id = _own_id(row, name, place) or _content_id(row)
            yield id, _content(row)


def _with_text(rows: Iterator[Row], name: str, fields: Sequence[str]) -> Iterator[Row]:
    """Refuses a file in which no row has a text field: if the file is short, before any row is used."""
    held: list[Row] = []
    present: dict[str, None] = {}
    any_row = False
    for place, row in rows:
        any_row = True
        held.append((place, row))
        if document_from_source("", _content(row), fields).fields:
            yield from chain(held, rows)
            return
        if len(present) < MAX_ROWS_HELD_BACK:
            present |= dict.fromkeys(_field_names(_content(row)))
        if len(held) == MAX_ROWS_HELD_BACK:
            yield from held
            held.clear()
    if any_row:
        raise InputError(
            f"{name} has no text in {' or '.join(fields)}; its fields are {listing(present)}, "
            "so name those that hold text with --fields."
        )


def _field_names(row: dict[str, Any]) -> Iterator[str]:
    for key, value in row.items():
        yield from (f"{key}.{inner}" for inner in value) if value and isinstance(value, dict) else [key]


def _content(row: dict[str, Any]) -> dict[str, Any]:
    """An engine refuses `_id` inside a document, and its exports wrap each document in `_source`."""
    if "_id" not in row:
        return row
    written = Verbatim.of(row)
    return written.inner("_source") if isinstance(row.get("_source"), dict) else written.without("_id")


def _own_id(row: dict[str, Any], name: str, place: str) -> str | None:
    id = row.get("_id", row.get("id"))
    if id is None or isinstance(id, str):
        return id
    if type(id) is int:
        return str(id)
    # Past this size a float has lost digits, and two ids could become one.
    if isinstance(id, float) and abs(id) < 2**53:
        return str(int(id) if id.is_integer() else id)
    raise InputError(f"{name}, {place}: the id is not a string or a whole number; write it as a string.")


def _content_id(row: dict[str, Any]) -> str:
    try:
        return _digest(orjson.dumps(row, option=orjson.OPT_SORT_KEYS))
    except orjson.JSONEncodeError:
        # An integer over 64 bits, or half of a surrogate pair.
        return _digest(Verbatim.of(row).text.encode())


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


class _UnreadText:
    """Warns, once for each name, of a file whose titles are read while its text, under that name, is not."""

    def __init__(self, fields: Sequence[str]) -> None:
        self._fields = fields
        self._reported: set[str] = set()

    def watch(self, sources: Iterator[Source], name: str) -> Iterator[Source]:
        absent, unread = list(self._fields), ""
        for id, row in sources:
            if absent:
                read = document_from_source(id, row, self._fields).fields
                absent = [field for field in absent if field not in read]
                length = sum(map(len, read.values()))
                longer = (
                    key
                    for key, text in row.items()
                    if isinstance(text, str) and len(text) > length and " " in text
                )
                unread = unread or next(longer, "")
            yield id, row
        if absent and unread and unread not in self._reported:
            self._reported.add(unread)
            _log.warning(
                f"Warning: {name} has no {' or '.join(absent)}, and the text in {unread!r} was not read; "
                "name the text fields with --fields."
            )
