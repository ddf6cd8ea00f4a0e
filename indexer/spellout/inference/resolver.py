"""Choosing meanings: the document's own definitions first, then the model, under the user's decisions."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from spellout.inference.answer import Answer, abstention
from spellout.inference.curation import Ranked, rulings
from spellout.inference.survey import Survey
from spellout.model.decisions import Decision
from spellout.model.model import Model
from spellout.ranking.features import Featurizer, Table
from spellout.ranking.judge import Verdicts
from spellout.ranking.questions import Question, Reading
from spellout.records import Document
from spellout.text.acronyms import AcronymSpan
from spellout.text.spellings import are_variants, singular
from spellout.text.words import BREAK

# Above a half, because a wrong meaning is worse than none.
DEFAULT_MIN_CONFIDENCE = 0.6
# Context can only raise a lone candidate's confidence. One that has this much without it is never scored.
SETTLED_CONFIDENCE = 0.9
_CHARACTERS_AT_ONCE = 250_000
_DOCUMENTS_AT_ONCE = 250
_UNKNOWN = abstention("no meaning is known")


@dataclass
class Hearing:
    """The model's work on a batch. `asked` has the survey and acronym of each of the table's questions."""

    asked: list[tuple[Survey, str]]
    table: Table
    verdicts: Verdicts

    def ranking(self, question: int) -> list[int]:
        """A question's rows: the chosen one, then the others by score."""
        rows = range(*self.table.question.searchsorted([question, question + 1]))
        return sorted(rows, key=lambda row: (row != self.verdicts.rows[question], -self.verdicts.scores[row]))


class Resolver:
    def __init__(self, model: Model, decisions: Sequence[Decision], min_confidence: float) -> None:
        self.model, self.lexicon, self.decisions = model, model.lexicon, decisions
        self.featurizer = Featurizer(self.lexicon)
        self.rulings = rulings(decisions, self.lexicon)
        self._min_confidence = min_confidence
        self._known = {*self.lexicon.senses_of, *self.rulings}
        self._by_capitals = {acronym.upper(): acronym for acronym in sorted(self._known)}
        self._defined = lru_cache(maxsize=50_000)(self._answer_for_definition)
        self._settled = self._settle()

    def resolve(self, documents: Iterable[Document]) -> Iterator[Survey]:
        """Reads a batch ahead. A document's answers do not depend on the others in its batch."""
        for batch in batches(documents):
            surveys = [Survey.of(document) for document in batch]
            open_questions = [self._answer_plainly(survey) for survey in surveys]
            if hearing := self.hear(surveys, open_questions):
                self._record(hearing)
            yield from surveys

    def hear(self, surveys: Sequence[Survey], acronyms: Sequence[set[str]]) -> Hearing | None:
        readings = [
            (survey, survey.reading(own)) for survey, own in zip(surveys, acronyms, strict=True) if own
        ]
        if not readings:
            return None
        batch = [reading for _, reading in readings]
        table = self.featurizer.table(batch)
        verdicts = self.model.judge.decide(table)
        if self.model.second_opinion:
            self.model.second_opinion.revise(batch, table, verdicts)
        asked = [(survey, question.acronym) for survey, reading in readings for question in reading.questions]
        return Hearing(asked, table, verdicts)

    def knows(self, acronym: str) -> bool:
        return self._known_form(acronym, {}) in self._known

    def _answer_plainly(self, survey: Survey) -> set[str]:
        """Gives the answers that need no context, and returns the acronyms that do."""
        self._apply_definitions(survey)
        answers, open_questions = survey.answers, set()
        acronyms = survey.acronyms()
        if any(self._known_form(a, answers) != a for a in acronyms if a not in self._known):
            survey.rename(lambda span: self._known_span(span, answers))
            acronyms = survey.acronyms()
        for acronym in acronyms:
            if acronym in answers:
                continue
            if acronym in self._settled:
                answers[acronym] = self._settled[acronym]
            elif acronym in self.lexicon.senses_of:
                open_questions.add(acronym)
            elif acronym in self.rulings:
                answers[acronym] = self._overruled(acronym, _UNKNOWN, (), survey)
            elif acronym.lower() not in self.lexicon.ordinary_words:
                answers[acronym] = _UNKNOWN
        return open_questions

    def _known_form(self, acronym: str, defined: dict[str, Answer]) -> str:
        """SP2 is a use of SP, GUIDS of GUID and SAAS of SaaS, unless they are known in their own right."""
        if acronym in self._known or acronym in defined:
            return acronym
        is_word = acronym.lower() in self.lexicon.ordinary_words
        stem = acronym.rstrip("0123456789")
        if len(stem) > 1 and (stem in self._known or stem in defined):
            return stem
        if len(acronym) <= 3 or is_word:
            return acronym
        if len(acronym) > 4 and acronym.endswith("S") and acronym[:-1] in self._known:
            return acronym[:-1]
        return self._by_capitals.get(acronym.upper(), acronym)

    def _known_span(self, span: AcronymSpan, defined: dict[str, Answer]) -> AcronymSpan:
        form = self._known_form(span.acronym, defined)
        return (
            span
            if form == span.acronym
            else AcronymSpan(span.start, span.end - len(span.acronym) + len(form), form)
        )

    def _apply_definitions(self, survey: Survey) -> None:
        """A mention follows the last definition before it in its field, or else the document's first."""
        for field in sorted(survey.fields, key=lambda field: field.name):
            if not field.definitions:
                continue
            given = []
            for d in (part for whole in field.definitions for part in whole.parts or (whole,)):
                short, long = field.text[d.short_start : d.short_end], field.text[d.long_start : d.long_end]
                answer = self._defined(d.acronym, long, short != d.acronym and short.endswith("s"))
                survey.answers.setdefault(d.acronym, answer)
                given.append((d.short_start, d.acronym, answer))
            if any(answer != survey.answers[acronym] for _, acronym, answer in given):
                given.sort(key=lambda definition: -definition[0])
                latest = {}
                for span in field.spans:
                    while given and given[-1][0] <= span.start:
                        _, acronym, latest[acronym] = given.pop()
                    if span.acronym in latest:
                        survey.exceptions[field.name, span.start] = latest[span.acronym]

    def _answer_for_definition(self, acronym: str, written: str, is_plural: bool) -> Answer:
        """Uses the model's name for the meaning where it has one, so that all documents agree on it."""
        words = written.split()
        meaning = " ".join([*words[:-1], singular(words[-1])] if is_plural else words)
        sense = self.lexicon.sense_for(acronym, meaning)
        if sense is None:
            rivals = self.lexicon.senses_of.get(acronym, ())
            sense = next((n for n in rivals if are_variants(meaning, self.lexicon.senses[n].meaning)), None)
        name = meaning if sense is None else self.lexicon.senses[sense].meaning
        answer = Answer(name, 1.0, "document", "the document defines it", sense)
        return self.rulings[acronym].on_definition(answer) if acronym in self.rulings else answer

    def _record(self, hearing: Hearing) -> None:
        senses = hearing.table.sense[hearing.verdicts.rows].tolist()
        confidences = hearing.verdicts.confidence.astype(float).round(3).tolist()
        for question, (survey, acronym) in enumerate(hearing.asked):
            answer = self._model_answer(senses[question], confidences[question])
            if acronym in self.rulings:
                ranked = [Ranked.of(hearing.table, row, self.lexicon) for row in hearing.ranking(question)]
                answer = self._overruled(acronym, answer, ranked, survey)
            survey.answers[acronym] = answer

    def _overruled(self, acronym: str, answer: Answer, ranked: Sequence[Ranked], survey: Survey) -> Answer:
        answer = self.rulings[acronym].overrule(answer, ranked, survey.words())
        if answer.meaning is not None and answer.confidence < self._min_confidence:
            return abstention("no candidate is likely enough", answer.confidence)
        return answer

    def _model_answer(self, number: int, confidence: float) -> Answer:
        if confidence < self._min_confidence:
            return abstention("no candidate is likely enough", confidence)
        sense = self.lexicon.senses[number]
        return Answer(sense.meaning, confidence, sense.source, "it is the likeliest candidate", number)

    def _settle(self) -> dict[str, Answer]:
        lone = [
            a for a, senses in self.lexicon.senses_of.items() if len(senses) == 1 and a not in self.rulings
        ]
        if not lone:
            return {}
        table = self.featurizer.table([Reading([BREAK], [Question(acronym, [(0, 0)]) for acronym in lone])])
        confidence = self.model.judge.decide(table).confidence.astype(float).round(3)
        return {
            lone[n]: self._model_answer(int(table.sense[n]), float(confidence[n]))
            for n in np.flatnonzero(confidence >= max(SETTLED_CONFIDENCE, self._min_confidence))
        }


def batches(documents: Iterable[Document]) -> Iterator[list[Document]]:
    batch: list[Document] = []
    characters = 0
    for document in documents:
        batch.append(document)
        characters += sum(map(len, document.fields.values()))
        if characters >= _CHARACTERS_AT_ONCE or len(batch) >= _DOCUMENTS_AT_ONCE:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
