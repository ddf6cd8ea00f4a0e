"""Tables as people save them: with any usual separator, and the header not always on top."""

import csv
import io
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

from spellout.corpus.opening import decode
from spellout.errors import InputError

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 30
MAX_CELL_CHARACTERS = 2**26
# Nothing, or the fence that comes along when a table is copied from Markdown.
_NO_ROW = re.compile(r"|```\w*")

# A row's cells, after the number of the line on which it starts.
Line = tuple[int, list[str]]
# How many of the wanted columns a row names; 0 if it cannot be the header.
HeaderScore = Callable[[list[str]], int]


@dataclass(slots=True)
class Table:
    """`rows` leaves out empty rows and repeats of the header. None is shorter than the header."""

    header: list[str]
    rows: Iterator[Line]


class NoHeaderError(InputError):
    """No row near the top names the wanted columns."""


def csv_table(stream: IO[bytes], name: str, score: HeaderScore, remedy: str) -> Table:
    return find_table(csv_lines(stream, name, score), name, score, remedy)


def csv_lines(stream: IO[bytes], name: str, score: HeaderScore) -> Iterator[Line]:
    """Streams the rows. The separator is the one with which the rows near the top score most."""
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    lines = _text_lines(stream, name)
    head = list(itertools.islice(lines, MAX_ROWS_ABOVE_HEADER))

    def fit(separator: str) -> tuple[int, int, int]:
        # Line by line, since quotes may not pair up under the wrong separator.
        starts = (line[:MAX_CELL_CHARACTERS] for line in head)
        rows = [next(csv.reader([start], delimiter=separator, skipinitialspace=True)) for start in starts]
        scores = [score(cells) for cells in rows]
        best = max(scores, default=0)
        return best, scores.count(best), len(rows[scores.index(best)]) if rows else 0

    return _csv_rows(itertools.chain(head, lines), max(SEPARATORS, key=fit), name)


def find_table(rows: Iterator[Line], name: str, score: HeaderScore, remedy: str) -> Table:
    """The header is the first of the rows near the top that names the most wanted columns."""
    filled = (row for row in rows if not _NO_ROW.fullmatch("".join(row[1]).strip()))
    top = list(itertools.islice(filled, MAX_ROWS_ABOVE_HEADER))
    if not top:
        return Table([], iter(()))
    position = max(range(len(top)), key=lambda index: score(top[index][1]))
    header = top[position][1]
    if not score(header):
        widest = max((cells for _, cells in top), key=lambda cells: sum(map(bool, cells)))
        raise NoHeaderError(f"{name} has the columns {listing(widest)}; {remedy}.")
    body = (
        (line, cells + [""] * (len(header) - len(cells)))
        for line, cells in itertools.chain(top[position + 1 :], filled)
        if cells != header
    )
    return Table([cell.strip() for cell in header], body)


def listing(names: Iterable[str]) -> str:
    """The user's names, short enough for one sentence."""
    shown = [repr(name.strip()[:40]) for name in names if name.strip()]
    return ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "") or "(none)"


def _text_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    for number, line in enumerate(stream, 1):
        # Excel for Mac can end lines with a bare carriage return.
        yield from io.StringIO(decode(line, name, number), newline="")


def _csv_rows(lines: Iterable[str], separator: str, name: str) -> Iterator[Line]:
    # Strict, because a quote that is never closed would otherwise swallow the rows after it.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):  # The module has one exception for every fault.
            raise InputError(
                f"{name}, line {start}: a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters; "
                "split it, or close its quotes if they are open."
            ) from error
        raise InputError(
            f"{name}, line {start}: a quoted cell is not closed properly ({error}); "
            'put quotes around the whole cell and write each quote inside it as "".'
        ) from error
