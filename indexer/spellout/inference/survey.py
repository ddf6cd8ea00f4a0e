"""What a document says about acronyms by itself, before any model is asked."""

from collections.abc import Callable, Container
from dataclasses import dataclass, field

from spellout.inference.answer import Answer
from spellout.ranking.questions import MAX_PLACES, Question, Reading
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.text.acronyms import AcronymSpan, find_acronyms
from spellout.text.definitions import DefinitionSpan, find_definitions
from spellout.text.words import append_words


@dataclass(slots=True)
class FieldSurvey:
    name: str
    text: str
    spans: list[AcronymSpan]
    definitions: list[DefinitionSpan]


@dataclass(slots=True)
class Survey:
    """`answers` is filled in as acronyms are resolved; one that stays out of it is a word in capitals."""

    id: str
    fields: list[FieldSurvey]
    truncated: bool
    answers: dict[str, Answer] = field(default_factory=dict)
    # Where a document defines an acronym in several ways: the answer at each (field, start).
    exceptions: dict[tuple[str, int], Answer] = field(default_factory=dict)
    _words: list[str] | None = None

    @classmethod
    def of(cls, document: Document) -> "Survey":
        fields, truncated = [], False
        for name, text in document.fields.items():
            if len(text) > MAX_FIELD_CHARACTERS:
                text, truncated = text[:MAX_FIELD_CHARACTERS], True
            spans = find_acronyms(text)
            fields.append(FieldSurvey(name, text, spans, find_definitions(text, spans)))
        return cls(document.id, fields, truncated)

    def acronyms(self) -> dict[str, None]:
        return {span.acronym: None for field in self.fields for span in field.spans}

    def answered(self, own: FieldSurvey) -> list[tuple[AcronymSpan, Answer]]:
        answers = self.answers
        found = [(span, answers[span.acronym]) for span in own.spans if span.acronym in answers]
        if self.exceptions:
            return [(span, self.exceptions.get((own.name, span.start), answer)) for span, answer in found]
        return found

    def rename(self, known_form: Callable[[AcronymSpan], AcronymSpan]) -> None:
        for own in self.fields:
            own.spans = list(map(known_form, own.spans))

    def reading(self, acronyms: Container[str]) -> Reading:
        """Fields go in order of name, so that the order of keys in a document changes nothing."""
        words: list[str] = []
        questions: dict[str, Question] = {}
        for own in sorted(self.fields, key=lambda own: own.name):
            counts: dict[str, int] = {}
            spans = []
            for span in own.spans:
                if span.acronym in acronyms and (count := counts.get(span.acronym, 0)) < MAX_PLACES:
                    counts[span.acronym] = count + 1
                    spans.append(span)
            places = append_words(words, own.text, [o for span in spans for o in span[:2]], lower=True)
            for start, end, acronym in spans:
                if acronym not in questions:
                    questions[acronym] = Question(acronym, [])
                questions[acronym].places.append((places[start], places[end]))
        self._words = words
        return Reading(words, list(questions.values()))

    def words(self) -> list[str]:
        return self.reading(()).words if self._words is None else self._words
