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
# On every row, not in a comment on top, so that the file stays plain CSV and merges line by line.
FORMAT = "1"
# pandas writes a column of numbers with a point once one of its cells is empty.
FORMAT_SPELLINGS = (FORMAT, f"{FORMAT}.0")
COLUMNS = ("acronym", "meaning", "state", "description", "url", "format")
MAX_ACRONYM_CHARACTERS = 40
MAX_MEANING_CHARACTERS = 300
LOCK_SECONDS = 30

State = Literal["approved", "rejected", "draft"]

_FORMULA = re.compile(r"'*\s*[=+\-@＝＋－＠]")


@dataclass(frozen=True, slots=True)
class Decision:
    """Rejecting the meaning "" gives the acronym no meaning at all. A draft has no effect."""

    acronym: str
    meaning: str
    state: State
    description: str = ""
    url: str = ""

    @property
    def key(self) -> tuple[str, str]:
        return self.acronym, self.meaning.casefold()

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
        if re.search(r"[\x00-\x1f\x7f\ud800-\udfff]", "".join(dataclasses.astuple(self))):
            return f"the entry for {self.acronym!r} holds a control character"
        return None

    def tidied(self) -> "Decision":
        """With single spaces and no line breaks, so that one decision is one line."""
        acronym, meaning, state, description, url = (
            " ".join(cell.split()) for cell in dataclasses.astuple(self)
        )
        return Decision(acronym, meaning, cast(State, state.lower()), description, url)


def read_decisions(model_folder: Path) -> list[Decision]:
    path = model_folder / DECISIONS_FILE
    if not path.exists():
        return []
    found: dict[tuple[str, str], Decision] = {}
    with opened(path) as stream:
        for line, decision in _decisions_in(stream, str(path)):
            if found.setdefault(decision.key, decision).state != decision.state:
                raise InputError(
                    f"{path}, line {line}: an earlier line gives this meaning of {decision.acronym} "
                    "another state; remove one of the two."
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
                write_csv(out, COLUMNS, ((*dataclasses.astuple(decision), FORMAT) for decision in merged))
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
    silenced = {decision.acronym for decision in new if not decision.meaning}
    merged = {decision.key: decision for decision in old}
    for decision in old:
        if decision.state == "approved" and decision.acronym in silenced:
            merged[decision.key] = dataclasses.replace(decision, state="rejected")
    for decision in new:
        if decision.state == "approved":
            merged.pop((decision.acronym, ""), None)
    for decision in new:
        earlier = merged.get(decision.key, decision)
        merged[decision.key] = dataclasses.replace(
            decision, description=decision.description or earlier.description, url=decision.url or earlier.url
        )
    return [merged[key] for key in sorted(merged)]


def _decisions_in(stream: IO[bytes], name: str) -> Iterator[tuple[int, Decision]]:
    def is_header(cells: list[str]) -> bool:
        return {"acronym", "meaning", "state"} <= {cell.strip().lower() for cell in cells}

    remedy = f"it needs {', '.join(COLUMNS)}, so move it away and run `spellout glossary import` on it"
    table = csv_table(stream, name, is_header, remedy)
    header = [column.lower() for column in table.header]
    for line, cells in table.rows:
        row = {column: unguarded(cell) for column, cell in zip(header, cells, strict=False)}
        if (version := row.get("format", "").strip()) not in ("", *FORMAT_SPELLINGS):
            raise InputError(
                f"{name}, line {line}: this release reads format {FORMAT}, not {version!r}; "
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
        description, url = row.get("description", ""), row.get("url", "")
        decision = Decision(
            row["acronym"], row["meaning"], cast(State, row["state"]), description, url
        ).tidied()
        if fault := decision.fault():
            raise InputError(f"{name}, line {line}: {fault}; mend or remove that line.")
        yield line, decision
