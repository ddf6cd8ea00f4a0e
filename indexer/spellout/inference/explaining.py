"""An annotation with its evidence."""

from spellout.inference.answer import Answer
from spellout.inference.resolver import Hearing, Resolver
from spellout.records import Candidate, Document, Explanation

_SHARED_WORDS = 8


def explain(resolver: Resolver, text: str) -> list[Explanation]:
    survey = next(resolver.resolve([Document("", {"body": text})]))
    spans: dict[tuple[str, Answer], list[tuple[int, int]]] = {}
    for span, answer in survey.answered(survey.fields[0]):
        spans.setdefault((span.acronym, answer), []).append((span.start, span.end))
    # Even an acronym that needed no ranking is ranked here, to show its rivals.
    hearing = resolver.hear(
        [survey], [{acronym for acronym, _ in spans if acronym in resolver.lexicon.senses_of}]
    )
    candidates = _candidates(resolver, hearing, survey.words()) if hearing else {}
    return [
        Explanation(acronym, a.meaning, a.confidence, a.source, a.reason, places, candidates.get(acronym, []))
        for (acronym, a), places in spans.items()
    ]


def _candidates(resolver: Resolver, hearing: Hearing, words: list[str]) -> dict[str, list[Candidate]]:
    lexicon, table = resolver.lexicon, hearing.table
    terms = set(lexicon.vocabulary.numbers(words).tolist())

    def candidate(row: int) -> Candidate:
        sense = int(table.sense[row])
        return Candidate(
            meaning=lexicon.senses[sense].meaning,
            source=lexicon.senses[sense].source,
            score=round(float(hearing.verdicts.scores[row]), 3),
            features={name: round(float(values[row]), 3) for name, values in table.columns.items()},
            shared_words=lexicon.context_words(sense, terms)[:_SHARED_WORDS],
        )

    return {acronym: list(map(candidate, hearing.ranking(n))) for n, (_, acronym) in enumerate(hearing.asked)}
