"""glossary.csv: plain CSV, so that it can be edited in a spreadsheet and merged line by line."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path
from typing import IO, cast

from spellout.corpus.opening import opened
from spellout.corpus.tables import csv_table, listing
from spellout.errors import InputError
from spellout.model.decisions.decision import Decision, Key, State

DECISIONS_FILE = "glossary.csv"
# The format is on every row. pandas writes a column of numbers with a point once one of its cells is empty.
FORMAT_SPELLINGS = ("1", "1.0", "2", "2.0")
FORMAT_1_COLUMNS = ("acronym", "meaning", "state", "description", "url", "format")
COLUMNS = (*FORMAT_1_COLUMNS, "always", "section", "replaces")
# Spreadsheets rewrite what they take for a truth value.
FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


def read_decisions(model_folder: Path) -> list[Decision]:
    path = model_folder / DECISIONS_FILE
    if not path.exists():
        return []
    found: dict[Key, Decision] = {}
    always: dict[tuple[str, str], Decision] = {}
    with opened(path) as stream:
        for line, decision in _decisions_in(stream, str(path)):
            if (first := found.get(decision.key, decision)).state != decision.state:
                raise InputError(
                    f"{path}, line {line}: an earlier line gives this meaning of {decision.acronym} "
                    "another state; remove one of the two."
                )
            if decision.always and always.setdefault(decision.scope, decision).key != decision.key:
                raise InputError(
                    f"{path}, line {line}: an earlier line says that {decision.acronym} always means "
                    "something else; empty the always cell of one of the two."
                )
            # A merge of two copies may leave two lines on one meaning.
            found[decision.key] = replace(
                first.with_notes_of(decision), always=first.always or decision.always
            )
    return list(found.values())


def write_decisions(path: Path, decisions: Sequence[Decision]) -> None:
    columns = COLUMNS if any(decision.format > 1 for decision in decisions) else FORMAT_1_COLUMNS
    rows = (decision.cells() for decision in sorted(decisions, key=lambda decision: decision.key))
    with path.open("w", encoding="utf-8", newline="") as out:
        write_csv(out, columns, ([row[column] for column in columns] for row in rows))


def write_csv(out: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that a spreadsheet would run as a formula gets an apostrophe, which `unguarded` takes off."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _decisions_in(stream: IO[bytes], name: str) -> Iterator[tuple[int, Decision]]:
    def is_header(cells: list[str]) -> bool:
        return {"acronym", "meaning", "state"} <= {cell.strip().lower() for cell in cells}

    remedy = (
        f"it needs {', '.join(FORMAT_1_COLUMNS)}, so move it away and run `spellout glossary import` on it"
    )
    table = csv_table(stream, name, is_header, remedy)
    if not table.header:
        raise InputError(
            f"{name} is empty, as after a failed copy or save; restore it, or, to have no decisions, "
            f"give it the one line {','.join(FORMAT_1_COLUMNS)}."
        )
    header = [column.lower() for column in table.header]
    for line, cells in table.rows:
        row = {column: unguarded(cell) for column, cell in zip(header, cells, strict=False)}
        if (version := row.get("format", "").strip()) not in ("", *FORMAT_SPELLINGS):
            raise InputError(
                f"{name}, line {line}: this release reads formats 1 and 2, not {version!r}; "
                "mend the line, or upgrade spellout if a newer release wrote it."
            )
        # The next write would lose such cells.
        if stray := [
            cell for column, cell in zip_longest(header, cells) if column not in COLUMNS and cell.strip()
        ]:
            raise InputError(
                f"{name}, line {line}: {listing(stray)} is in none of the columns {', '.join(COLUMNS)}; "
                "move it into the description, and put quotes around a cell that holds a comma."
            )
        always = row.get("always", "")
        if (flag := FLAGS.get(always.strip().lower())) is None:
            raise InputError(f"{name}, line {line}: always is {always!r}; write yes, or leave it empty.")
        texts = {column: row[column] for column in (row.keys() & COLUMNS) - {"state", "always", "format"}}
        decision = Decision(**texts, state=cast(State, row["state"]), always=flag).tidied()
        if fault := decision.fault():
            raise InputError(f"{name}, line {line}: {fault}; mend or remove that line.")
        yield line, decision
