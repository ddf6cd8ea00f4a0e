"""Rows of JSON Lines files and JSON arrays. Each keeps its text, to be indexed as it was written."""

import codecs
import io
import itertools
import json
import re
from collections.abc import Iterator
from typing import IO, Any, NoReturn

from spellout.corpus.opening import Row, decode, read_whole
from spellout.engine.verbatim import Verbatim, items
from spellout.errors import InputError

# The largest request that an engine takes by default.
MAX_LINE_BYTES = 100 * 2**20
_SPACE = " \t\r\n"
_ARRAY_START = re.compile(rb"(\xef\xbb\xbf)?\s*\[\s*([{\]]|\Z)")
_OBJECT_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*["}]')


def json_lines(stream: IO[bytes], name: str, head: bytes = b"") -> Iterator[Row]:
    """`head` is what was read of the stream before."""
    for number, line in enumerate(itertools.chain(io.BytesIO(head), _lines(stream)), 1):
        if len(line) > MAX_LINE_BYTES:
            raise InputError(
                f"{name}, line {number}: longer than the limit of {MAX_LINE_BYTES // 2**20} MiB for a line "
                "of JSON; write one document a line, and split any that is so large."
            )
        # Not only on line 1: files that were joined keep their byte order marks.
        line = line.removeprefix(codecs.BOM_UTF8)
        if line and not line.isspace():
            text = decode(line, name, number).rstrip(_SPACE)
            yield f"line {number}", _as_object(_parse(text, name, number), text, f"{name}, line {number}")


def json_lines_file(stream: IO[bytes], name: str) -> Iterator[Row]:
    """JSON Lines, or an array that was saved under their ending."""
    head = first_line(stream)
    if _ARRAY_START.match(head):
        return json_rows(head, stream, name)
    return json_lines(stream, name, head)


def json_file(stream: IO[bytes], name: str) -> Iterator[Row]:
    """An array of objects, one object, or JSON Lines: tools save all three under the same ending."""
    return json_rows(first_line(stream), stream, name)


def first_line(stream: IO[bytes]) -> bytes:
    """The first line that is not blank, with the blank ones before it."""
    head = bytearray()
    for line in _lines(stream):
        head += line
        if _opening(line):
            break
    return bytes(head)


def starts_json(head: bytes) -> bool:
    return bool(_ARRAY_START.match(head) or _OBJECT_START.match(head) or _opening(head) == b"{")


def json_rows(head: bytes, rest: IO[bytes], name: str) -> Iterator[Row]:
    opening = _opening(head)
    if opening.startswith(b"[") or opening.endswith((b"{", b",", b"[")):
        text = decode(head + read_whole(rest, name), name)
        value = _parse(text, name, 1)
        rows = zip(value, items(text), strict=True) if isinstance(value, list) else [(value, text)]
        for number, (item, written) in enumerate(rows, 1):
            yield f"item {number}", _as_object(item, written, f"{name}, item {number}")
    else:
        yield from json_lines(rest, name, head)


def _lines(stream: IO[bytes]) -> Iterator[bytes]:
    """A line that is too long comes cut short, one byte past the limit."""
    return iter(lambda: stream.readline(MAX_LINE_BYTES + 1), b"")


def _opening(head: bytes) -> bytes:
    return head.removeprefix(codecs.BOM_UTF8).strip()


def _parse(text: str, name: str, line: int) -> Any:
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.lineno - 1}: not valid JSON at column {error.colno} "
            f"({error.msg}); mend or remove that line."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{name}, from line {line}: JSON that no engine takes ({error}); mend or remove that value."
        ) from error


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a number")


_DECODER = json.JSONDecoder(parse_constant=_refuse)


def _as_object(value: Any, text: str, place: str) -> Verbatim:
    if not isinstance(value, dict):
        raise InputError(f'{place}: not a JSON object; write it like {{"id": "1", "body": "text"}}.')
    return Verbatim(value, text.strip(_SPACE))
