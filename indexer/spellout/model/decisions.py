"""What people decided about acronyms: one sorted CSV at the top of the model folder."""

import csv
import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import IO, Literal, cast, get_args

from spellout.atomic import replacing
from spellout.corpus.opening import opened
from spellout.corpus.tables import csv_table, listing
from spellout.errors import InputError

DECISIONS_FILE = "glossary.csv"
# The format is on every row, not in a comment on top, so that the file stays plain CSV and merges line by
# line. pandas writes a column of numbers with a point once one of its cells is empty.
FORMAT_SPELLINGS = ("1", "1.0", "2", "2.0")
FORMAT_1_COLUMNS = ("acronym", "meaning", "state", "description", "url", "format")
COLUMNS = (*FORMAT_1_COLUMNS, "always", "section")
# Spreadsheets rewrite what they take for a truth value.
FLAGS = {"": False, "no": False, "false": False, "0": False, "yes": True, "true": True, "1": True}
MAX_ACRONYM_CHARACTERS = 40
MAX_MEANING_CHARACTERS = 300
LOCK_SECONDS = 30

State = Literal["approved", "rejected", "draft"]

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


@dataclass(frozen=True, slots=True)
class Decision:
    """Rejecting the meaning "" gives the acronym no meaning at all. A draft has no effect.

    An approval is one meaning among its rivals, unless it is for `always`: then only a definition in the
    document beats it. With a `section`, a decision holds only there, and outranks those that have none.
    """

    acronym: str
    meaning: str
    state: State
    description: str = ""
    url: str = ""
    always: bool = False
    section: str = ""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.acronym, self.meaning.casefold(), self.section

    @property
    def scope(self) -> tuple[str, str]:
        return self.acronym, self.section

    @property
    def forms(self) -> tuple[str, ...]:
        """The acronyms that it applies to: one approved in lower case stands for the capitals too."""
        is_both = self.state == "approved" and self.acronym.islower()
        return (self.acronym, self.acronym.upper()) if is_both else (self.acronym,)

    @property
    def format(self) -> int:
        """The oldest format that can say it, so that older releases refuse only what they would misread."""
        return 2 if self.always or self.section else 1

    def cells(self) -> dict[str, object]:
        return dataclasses.asdict(self) | {"always": "yes" if self.always else "", "format": self.format}

    def fault(self) -> str | None:
        """What keeps this decision out of a glossary, if anything does."""
        if not self.acronym:
            return "the acronym is empty"
        if len(self.acronym) > MAX_ACRONYM_CHARACTERS:
            return f"the acronym is longer than {MAX_ACRONYM_CHARACTERS} characters"
        if self.state not in get_args(State):
            return f"the state {self.state!r} is not approved, rejected or draft"
        if not self.meaning and self.state != "rejected":
            return f"{self.acronym} has no meaning"
        if len(self.meaning) > MAX_MEANING_CHARACTERS:
            return f"the meaning of {self.acronym} is longer than {MAX_MEANING_CHARACTERS} characters"
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", "".join(map(str, dataclasses.astuple(self)))):
            return f"the entry for {self.acronym!r} holds a control character"
        return None

    def tidied(self) -> "Decision":
        """With single spaces and no line breaks, so that one decision is one line."""
        acronym, meaning, state, description, url = (
            " ".join(cell.split())
            for cell in (self.acronym, self.meaning, self.state.lower(), self.description, self.url)
        )
        always = self.always and state == "approved"
        return Decision(acronym, meaning, cast(State, state), description, url, always, self.section.strip())


def read_decisions(model_folder: Path) -> list[Decision]:
    path = model_folder / DECISIONS_FILE
    if not path.exists():
        return []
    found: dict[tuple[str, str, str], Decision] = {}
    always: dict[tuple[str, str], Decision] = {}
    with opened(path) as stream:
        for line, decision in _decisions_in(stream, str(path)):
            if found.setdefault(decision.key, decision).state != decision.state:
                raise InputError(
                    f"{path}, line {line}: an earlier line gives this meaning of {decision.acronym} "
                    "another state; remove one of the two."
                )
            if decision.always and always.setdefault(decision.scope, decision).key != decision.key:
                raise InputError(
                    f"{path}, line {line}: an earlier line says that {decision.acronym} always means "
                    "something else; empty the always cell of one of the two."
                )
    return list(found.values())


def record_decisions(model_folder: Path, decisions: Iterable[Decision]) -> None:
    """Adds or replaces decisions, all or none. Safe beside other writers and readers of the folder.

    An empty description or URL keeps the recorded one. Approving a meaning lifts an earlier rejection
    of the whole acronym, and rejecting the whole acronym rejects its approved meanings too.
    """
    from filelock import FileLock, Timeout  # Slow to import, and most commands only read.

    new = [decision.tidied() for decision in decisions]
    for decision in new:
        if fault := decision.fault():
            raise InputError(f"The glossary was not changed, because {fault}; mend that and try again.")
    model_folder.mkdir(parents=True, exist_ok=True)
    # The file may be a link into a git repository, and must stay one.
    path = (model_folder / DECISIONS_FILE).resolve()
    try:
        with FileLock(model_folder / f".{DECISIONS_FILE}.lock", timeout=LOCK_SECONDS):
            merged = _merged(read_decisions(model_folder), new)
            with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as out:
                columns = COLUMNS if any(decision.format > 1 for decision in merged) else FORMAT_1_COLUMNS
                write_csv(out, columns, ([row[c] for c in columns] for row in map(Decision.cells, merged)))
    except Timeout as error:
        raise InputError(f"Another process is still writing {path}; try again when it is done.") from error


def write_csv(out: IO[str], header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A cell that a spreadsheet would run as a formula gets an apostrophe, which `unguarded` takes off."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(header)
    writer.writerows([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in row] for row in rows)


def unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _merged(old: list[Decision], new: list[Decision]) -> list[Decision]:
    silenced = {decision.scope for decision in new if not decision.meaning}
    fixed = {decision.scope for decision in new if decision.always}
    merged = {decision.key: decision for decision in old}
    for decision in old:
        if decision.state == "approved" and decision.scope in silenced:
            merged[decision.key] = dataclasses.replace(decision, state="rejected", always=False)
        elif decision.scope in fixed:
            merged[decision.key] = dataclasses.replace(decision, always=False)
    for decision in new:
        if decision.state == "approved":
            merged.pop((decision.acronym, "", decision.section), None)
    for decision in new:
        earlier = merged.get(decision.key, decision)
        merged[decision.key] = dataclasses.replace(
            decision, description=decision.description or earlier.description, url=decision.url or earlier.url
        )
    return [merged[key] for key in sorted(merged)]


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
        description, url, always, section = (
            row.get(column, "") for column in ("description", "url", "always", "section")
        )
        if (flag := FLAGS.get(always.strip().lower())) is None:
            raise InputError(f"{name}, line {line}: always is {always!r}; write yes, or leave it empty.")
        decision = Decision(
            row["acronym"], row["meaning"], cast(State, row["state"]), description, url, flag, section
        ).tidied()
        if fault := decision.fault():
            raise InputError(f"{name}, line {line}: {fault}; mend or remove that line.")
        yield line, decision
