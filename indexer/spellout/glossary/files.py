"""A glossary that somebody else keeps, or one of our exports, as decisions."""

import dataclasses
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spellout.errors import InputError
from spellout.glossary.entries import UNDECIDED_STATES
from spellout.glossary.tables import OnSkipped, glossary_rows
from spellout.model.decisions import Decision, State
from spellout.model.decisions.file import FLAGS, FORMAT_SPELLINGS
from spellout.text.acronyms import dictionary_form
from spellout.text.alignment import abbreviates

STATES: dict[str, State] = {
    "": "approved",
    "approved": "approved",
    "published": "approved",
    "active": "approved",
    "draft": "draft",
    "rejected": "rejected",
    "excluded": "rejected",
}

# A meaning with this many more words than its acronym has letters, and other initials, is a description.
MAX_SPARE_WORDS = 4

_PLACEHOLDER = re.compile(r"[\W_]+|#[\w/]+[!?]?|n/?a|nan|null|none|tb[acd]|todo|unknown", re.IGNORECASE)
_FINAL_STOP = re.compile(r"(?<=[a-z]{4})[.,;]$")  # Not that of "Inc." or "Corp."
_LIST_SEPARATORS = (r"(?m)(?<!\S)(?:\d[.)]|•)\s|^ *[-*] ", "\n", ";", ",", r"\sor\s", "/")
_POINTER = re.compile(r"[Ss]ee (also )?[A-Z]{2}")
_BRACKETED_REMARK = re.compile(r"(.+) (\([^()]+\))")
_TRAILING_REMARK = re.compile(r"(.+?)(?: [-–—]|\.) (.+)")


def read_glossary(path: Path, on_skipped: OnSkipped) -> list[Decision]:
    """`on_skipped` gets one sentence for each row that is left out.

    A row with no state is approved, unless it only describes its acronym: that makes a draft.
    """
    found: dict[tuple[str, str, str], Decision] = {}
    undecided = 0
    for place, row in glossary_rows(path, on_skipped):
        state = row.get("state", "").strip().lower()
        # Our exports also list what the model believes. Importing one must not turn that into approvals.
        if state in UNDECIDED_STATES:
            undecided += 1
            continue
        if state not in STATES:
            on_skipped(f"{place}: the state {state!r} is not one of {', '.join(filter(None, STATES))}.")
            continue
        for decision in _decisions(row, state):
            if fault := decision.fault() or _misfit(decision, row):
                on_skipped(f"{place}: {fault}.")
            elif found.setdefault(decision.key, decision) is not decision:
                on_skipped(f"{place}: an earlier row already gives {decision.acronym} this meaning.")
    if undecided:
        on_skipped(
            f"{path}: {undecided:,} rows are only learned or public; "
            "change a row's state to approved or rejected to import it."
        )
    elif not found:
        raise InputError(f"{path} holds no acronym with a meaning; give it a table with those two columns.")
    return list(found.values())


def revivals(recorded: Sequence[Decision], imported: Iterable[Decision]) -> set[Decision]:
    """The imported decisions that would undo a rejection, or weaken an approval."""
    states = {decision.key: decision.state for decision in recorded}
    always = {decision.key for decision in recorded if decision.always}

    def undoes(decision: Decision) -> bool:
        earlier = states.get(decision.key)
        if earlier == decision.state or decision.state == "rejected":
            return decision.state == "approved" and decision.key in always and not decision.always
        return earlier in ("approved", "rejected") or (decision.acronym, "", decision.section) in states

    return set(filter(undoes, imported))


def _is_ours(row: dict[str, str]) -> bool:
    """Our own exports are restored exactly."""
    return row.get("format", "").strip() in FORMAT_SPELLINGS


def _misfit(decision: Decision, row: dict[str, str]) -> str | None:
    """Why the cell under the meaning's heading is plainly not one."""
    acronym, meaning = decision.acronym, decision.meaning
    if _is_ours(row):
        return None
    if _PLACEHOLDER.fullmatch(meaning) and not abbreviates(acronym, meaning):
        return f"{acronym} has only {meaning!r} for a meaning"
    if " " in acronym and " " not in meaning and abbreviates(meaning, acronym):
        return f"{meaning} is the acronym of {acronym!r}, so swap the two cells"
    return None


def _decisions(row: dict[str, str], state: str) -> Iterator[Decision]:
    acronym, meaning, description, url = (
        row.get(column, "") for column in ("acronym", "meaning", "description", "url")
    )
    decision = Decision(acronym, meaning, STATES[state], description, url).tidied()
    if _is_ours(row):
        # In somebody else's table, a Section column is a heading, not a value of the section field.
        always = FLAGS.get(row.get("always", "").strip().lower(), False)
        section, replaces = row.get("section", ""), row.get("replaces", "")
        decision = dataclasses.replace(decision, always=always, section=section, replaces=replaces).tidied()
    if _is_ours(row) or decision.fault():
        yield decision
        return
    if " " not in decision.acronym:
        decision = dataclasses.replace(decision, acronym=dictionary_form(decision.acronym.removesuffix(":")))
    for part in _alternatives(decision.acronym, meaning):
        single = _without_remark(dataclasses.replace(decision, meaning=part))
        # Approved, a description would outrank the right meaning that the model has learned.
        if not state and _describes(single):
            yield dataclasses.replace(single, state="draft")
        else:
            yield dataclasses.replace(single, meaning=_FINAL_STOP.sub("", single.meaning))


def _alternatives(acronym: str, cell: str) -> list[str]:
    """One cell may list several meanings. It does if each of them fits the letters."""
    for separator in _LIST_SEPARATORS:
        parts = [" ".join(part.split()) for part in re.split(separator, cell) if part.strip()]
        is_whole = all(part.count("(") == part.count(")") for part in parts)
        if len(parts) > 1 and is_whole and all(abbreviates(acronym, part) for part in parts):
            return parts
    # The lines of a cell in Word or HTML arrive as one, and only the initials show where each ends.
    whole = " ".join(cell.split())
    lines = re.findall(" ".join(rf"{re.escape(letter)}\S*" for letter in acronym), whole, re.IGNORECASE)
    return lines if len(acronym) > 1 and lines and " ".join(lines) == whole else [whole]


def _without_remark(decision: Decision) -> Decision:
    """Nobody would search for the remark in "Field Office (obsolete)" or "Field Office - do not use"."""
    remarked = _BRACKETED_REMARK.fullmatch(decision.meaning)
    if not remarked or not abbreviates(decision.acronym, remarked[1]):
        is_whole = abbreviates(decision.acronym, decision.meaning)
        remarked = None if is_whole else _TRAILING_REMARK.fullmatch(decision.meaning)
    if not remarked or not abbreviates(decision.acronym, remarked[1]):
        return decision
    description = f"{remarked[2]} {decision.description}".strip()
    return dataclasses.replace(decision, meaning=remarked[1], description=description)


def _describes(decision: Decision) -> bool:
    """Whether the meaning is prose about the acronym, or a pointer to another entry."""
    words = [word.strip(",.:") for word in decision.meaning.split()]
    is_long = len(words) > len(decision.acronym) + MAX_SPARE_WORDS
    is_prose = (is_long or decision.acronym in words) and not abbreviates(decision.acronym, decision.meaning)
    return is_prose or bool(_POINTER.match(decision.meaning))
