"""The gate before a new model, and the account that each refresh leaves in the folder."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

import orjson

from spellout.arrays import Mask
from spellout.atomic import replacing
from spellout.errors import ModelError
from spellout.model import folder as model_folder
from spellout.model.evidence import Evidence
from spellout.model.lexicon import Lexicon, Sense
from spellout.model.model import Model

FORMAT = 1
# The gate: the most that a new model may lose of the present one's meanings, and of their uses.
MOST_MEANINGS_LOST = 0.5
MOST_USES_LOST = 0.3
REFUSED_FOLDER = "refused"
_FILE = "refreshes.json"
_KEPT, _LISTED = 30, 20

Outcome = Literal["applied", "unchanged", "refused", "failed"]


class RefusedError(ModelError):
    """The gate kept a new model aside."""


@dataclass(frozen=True)
class Refresh:
    """One attempt to learn. `model` is the learned version, and `documents` were rewritten for it.

    `new` and `lost` have (acronym, meaning), and `changed` has (acronym, old, new) where another meaning
    leads. They hold the most used acronyms, and `counts` says how many each has in all.
    """

    outcome: Outcome
    time: float = field(default_factory=time.time)
    model: str = ""
    reason: str = ""
    counts: dict[str, int] = field(default_factory=dict)
    new: list[list[str]] = field(default_factory=list)
    changed: list[list[str]] = field(default_factory=list)
    lost: list[list[str]] = field(default_factory=list)
    documents: int | None = None

    @property
    def summary(self) -> str:
        if self.outcome != "applied":
            return self.reason or f"Learning again left model {self.model} as it was."
        parts = []
        for kind, rows in (("new", self.new), ("changed", self.changed), ("lost", self.lost)):
            named = [row[0] for row in rows[:5]] + ["..."] * (len(rows) > 5)
            parts.append(f"{self.counts.get(kind, 0):,} {kind}" + f" ({', '.join(named)})" * bool(named))
        rewritten = "" if self.documents is None else f"; documents rewritten: {self.documents:,}"
        return f"Model {self.model}. Acronyms: {', '.join(parts)}{rewritten}."


def promote(
    model: Model,
    folder: Path,
    evidence: Evidence | None = None,
    readable: model_folder.Readable | None = None,
    *,
    force: bool = False,
) -> str:
    """Makes `model` current and returns its id, unless it loses much of what the current one resolves."""
    earlier = model_folder.read_readable(folder)
    # Another query may be closing a leak. So it passes, and nothing that was learned before is named again.
    is_fresh_start = readable is not None and readable.query != (earlier and earlier.query)
    old_id, old = None, None
    if model_folder.has_model(folder) and not is_fresh_start:
        with suppress(ModelError):  # Learning again is the remedy for a damaged model.
            old_id, present = model_folder.load(folder)
            old = present.lexicon
    refresh, aside = _compared(old, model.lexicon), folder / REFUSED_FOLDER
    if model_folder.has_model(aside):
        shutil.rmtree(aside)
    if old and not force and (loss := _loss(old, model.lexicon)):
        reason = (
            f"The new model {loss}, so it was kept aside in {aside}; check that the documents are all there, "
            "or learn with --force."
        )
        id = model_folder.save(model, aside, evidence)
        record(folder, replace(refresh, outcome="refused", model=id, reason=reason))
        raise RefusedError(reason)
    id = model_folder.save(model, folder, evidence, readable)
    refresh = replace(refresh, model=id, outcome="unchanged" if id == old_id else "applied")
    _edit(folder, lambda earlier: [refresh, *([] if is_fresh_start else earlier)])
    return id


def read_refreshes(folder: Path) -> list[Refresh]:
    """The newest first. Damaged ones count as none, or they would stand in the way of the next model."""
    try:
        return [Refresh(**each) for each in model_folder.read_stored(folder / _FILE, FORMAT)["refreshes"]]
    except (FileNotFoundError, ValueError, TypeError, KeyError):
        return []


def record(folder: Path, refresh: Refresh) -> None:
    """Adds an account, or replaces the one of the same time."""
    _edit(folder, lambda earlier: [refresh, *(each for each in earlier if each.time != refresh.time)])


def _edit(folder: Path, change: Callable[[list[Refresh]], list[Refresh]]) -> None:
    with model_folder.locked(folder), replacing(folder / _FILE) as draft:
        refreshes = sorted(change(read_refreshes(folder)), key=lambda each: -each.time)[:_KEPT]
        draft.write_bytes(orjson.dumps({"format": FORMAT, "refreshes": refreshes}))


def _uses(lexicon: Lexicon) -> Iterator[tuple[Sense, float]]:
    """Each meaning that the company uses, with its share of the documents that have its acronym."""
    facts = lexicon.facts
    weights = ((1 + facts.definitions + facts.with_both) * facts.is_in_use).tolist()
    for acronym, senses in lexicon.senses_of.items():
        total, documents = sum(weights[n] for n in senses), lexicon.usage.get(acronym, 0)
        yield from ((lexicon.senses[n], documents * weights[n] / total) for n in senses if weights[n])


def _uses_too(lexicon: Lexicon, is_in_use: Mask, sense: Sense) -> bool:
    """As a public meaning alone, it has lost the counts and contexts by which it was chosen."""
    same = (lexicon.sense_for(sense.acronym, each) for each in (sense.meaning, *sense.spellings))
    return any(number is not None and is_in_use[number] for number in same)


def _loss(old: Lexicon, new: Lexicon) -> str | None:
    """By the old model's counts: a half-built index would find nothing missing in its own documents."""
    uses, is_in_use = list(_uses(old)), new.facts.is_in_use
    lost = [documents for sense, documents in uses if not _uses_too(new, is_in_use, sense)]
    share = sum(lost) / max(sum(documents for _, documents in uses), 1)
    if len(lost) > MOST_MEANINGS_LOST * len(uses) or share > MOST_USES_LOST:
        return f"lacks {len(lost):,} of the {len(uses):,} meanings in use, which have {share:.0%} of all uses"
    return None


def _compared(old: Lexicon | None, new: Lexicon) -> Refresh:
    def leading(lexicon: Lexicon | None) -> dict[str, Sense]:
        """The most used first."""
        leaders: dict[str, Sense] = {}
        for sense, _ in sorted(_uses(lexicon) if lexicon else (), key=lambda use: -use[1]):
            leaders.setdefault(sense.acronym, sense)
        return leaders

    was, now = leading(old), leading(new)
    added = [[acronym, sense.meaning] for acronym, sense in now.items() if acronym not in was]
    lost = [[acronym, sense.meaning] for acronym, sense in was.items() if acronym not in now]
    changed = [
        [acronym, was[acronym].meaning, sense.meaning]
        for acronym, sense in now.items()
        if acronym in was and set(was[acronym].spellings).isdisjoint(sense.spellings)
    ]
    counts = {"new": len(added), "changed": len(changed), "lost": len(lost)}
    return Refresh(
        "applied", counts=counts, new=added[:_LISTED], changed=changed[:_LISTED], lost=lost[:_LISTED]
    )
