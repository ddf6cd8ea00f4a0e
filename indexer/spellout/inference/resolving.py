"""Questions as people type them: short, often in lower case, and asked by someone who can be asked back."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np

from spellout.errors import ModelError
from spellout.inference.annotator import annotations
from spellout.inference.answers import weigh_approvals
from spellout.inference.pipeline import Batch, Pipeline
from spellout.inference.spelling_out import with_meanings
from spellout.model.folder import read_evidence
from spellout.records import Citation, Document, Reading, Resolution, ResolvedAcronym, Source
from spellout.rewriting.table import Span, Table

MAX_CANDIDATES = 10
# Below this, a phrase that merely has the right initials is not worth asking anyone about.
LIKELY_GUESS = 0.1


class Resolver:
    def __init__(self, pipeline: Pipeline, table: Table, folder: Path | None) -> None:
        self._pipeline, self._table, self._folder = pipeline, table, folder
        self._lexicon = pipeline.inventory.lexicon
        self._is_attested = self._lexicon.facts.is_attested
        self._approved = {
            (d.forms[-1], d.meaning, d.section): d for d in pipeline.decisions if d.state == "approved"
        }

    def resolve(self, text: str, section: str | None, *, cite: bool) -> Resolution:
        in_capitals, written_out, reach = text, list[ResolvedAcronym](), 0
        for span in self._table.find(text):
            if span.start < reach:
                continue
            if named := list(self._written_out(span, section)):
                written_out, reach = [*written_out, *named], span.end
            elif form := _as_written(text, span):
                in_capitals, reach = in_capitals[: span.start] + form + in_capitals[span.end :], span.end
        batch = self._pipeline.run([Document("", {"body": in_capitals}, section)], score_all=True)
        (annotation,) = annotations(batch)
        candidates = [self._candidates(batch, n, section) for n in range(len(batch.answers.meaning))]
        acronyms = [
            ResolvedAcronym(m.acronym, m.start, m.end, m.meaning, m.confidence, candidates[question])
            for m, question in zip(annotation.mentions, batch.mentions.question.tolist(), strict=True)
        ]
        acronyms = sorted([*acronyms, *written_out], key=lambda each: each.start)
        for each in acronyms if cite else ():
            each.candidates = self.cited(each.acronym, each.candidates)
        return Resolution(with_meanings(text, annotation.mentions, annotation), acronyms)

    def _written_out(self, span: Span, section: str | None) -> Iterator[ResolvedAcronym]:
        inventory = self._pipeline.inventory
        (scope,) = inventory.scopes([section])
        for acronym, meaning in dict.fromkeys(
            (s.acronym, s.meaning) for s in span.swaps if s.text == s.acronym
        ):
            sense = self._lexicon.sense_for(acronym, meaning)
            if sense is not None and inventory.allows(np.array(sense), scope):
                reading = self._reading(acronym, meaning, 1.0, self._lexicon.senses[sense].source, section)
                if self._is_attested[sense] or reading.source == "glossary":
                    yield ResolvedAcronym(acronym, span.start, span.end, meaning, 1.0, [reading], True)

    def _candidates(self, batch: Batch, n: int, section: str | None) -> list[Reading]:
        """The best has the annotator's confidence. Its rivals and "none of these" share the rest."""
        answers, candidates, acronym = batch.answers, batch.candidates, batch.mentions.questions.acronym[n]
        if answers.source[n] == "document":
            return [self._reading(acronym, answers.meaning[n] or "", 1.0, "document", section)]
        rows, confidence = np.flatnonzero(candidates.asked[candidates.question] == n), answers.confidence[n]
        if not (len(rows) and confidence):
            return []
        is_best = np.isin(rows, weigh_approvals(candidates, batch.scores)[0])
        odds = np.exp(batch.scores.score[rows] - candidates.features["unknown_prior"][rows])
        # No rival is likelier beside the best than its odds say, however unsure the annotator is of them all.
        chances = odds * min((1 - confidence) / (1 + odds[~is_best].sum()), confidence / odds.max())
        chances[is_best] = confidence
        readings = []
        for place in np.lexsort((-chances, ~is_best)).tolist():
            number, chance = candidates.sense[rows[place]], round(float(chances[place]), 3)
            sense = self._lexicon.senses[number]
            reading = self._reading(acronym, sense.meaning, chance, sense.source, section)
            if self._is_attested[number] or reading.source == "glossary" or chance >= LIKELY_GUESS:
                readings.append(reading)
        return readings[:MAX_CANDIDATES]

    def _reading(
        self, acronym: str, meaning: str, chance: float, source: Source, section: str | None
    ) -> Reading:
        approved = self._approved
        if decision := approved.get((acronym, meaning, section or "")) or approved.get(
            (acronym, meaning, "")
        ):
            source = source if source == "document" else "glossary"
            return Reading(meaning, chance, source, decision.description, decision.url)
        return Reading(meaning, chance, source, proposed_by=self._pipeline.model.proposer_of(source))

    def cited(self, acronym: str, readings: list[Reading]) -> list[Reading]:
        senses = (self._lexicon.sense_for(acronym, reading.meaning) for reading in readings)
        return [replace(r, defined_in=self._citations.get(n)) for r, n in zip(readings, senses, strict=True)]

    @cached_property
    def _citations(self) -> dict[int | None, Citation]:
        """By sense. There are none without the evidence, which not every account may read."""
        evidence, found = None, dict[int | None, Citation]()
        with suppress(OSError, ModelError):
            evidence = read_evidence(self._folder) if self._folder else None
        for acronym, usage in evidence.acronyms.items() if evidence else ():
            for each in usage.sentences:
                sense = self._lexicon.sense_for(acronym, each.meaning) if each.meaning else None
                if sense is not None and self._lexicon.facts.definitions[sense] and acronym in each.text:
                    found.setdefault(sense, Citation(each.document_id, each.title, each.text))
        return found


def _as_written(text: str, span: Span) -> str | None:
    """As an author would: KPIs for "kpis". Always of the same length, so that offsets hold."""
    typed, acronym = text[span.start : span.end], span.swaps[0].acronym
    # One capital makes a name, as in "Mr Jones", unless it is the only one that a phone put at the start.
    if typed.istitle() and text != text.capitalize():
        return None
    forms = (acronym, f"{acronym}s")
    return next((form for form in forms if len(form) == len(typed) and form.lower() == typed.lower()), None)
