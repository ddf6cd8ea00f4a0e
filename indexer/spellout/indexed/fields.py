"""The `spellout` object that is indexed with each document. Its format is that of the index's record."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import filterfalse
from typing import Any

from spellout.indexed.bookkeeping import STATUS_OK, STATUS_TRUNCATED, marked
from spellout.inference.annotator import Annotator
from spellout.inference.answer import Answer
from spellout.inference.resolver import Resolver
from spellout.inference.survey import Survey
from spellout.records import MAX_FIELD_CHARACTERS, Document
from spellout.text.spellings import both_numbers, spelling_of

MAX_VARIANTS = 3
# Enough for a highlighter's fragments. Offsets do not compress, so all of them would swell the index.
MAX_STARTS = 5
# The most values in any one list, so that no document can swell its index or its answer without bound.
MAX_VALUES = 10_000


def index_fields(annotator: Annotator, documents: Sequence[Document]) -> list[dict[str, Any]]:
    """Every key is always there, so that a partial update leaves nothing stale."""
    surveys = annotator._resolver.resolve(documents)
    return [_fields(annotator, survey, digest(d)) for d, survey in zip(documents, surveys, strict=True)]


def digest(document: Document) -> str:
    """A hash of the text that annotation sees: each field, and one character more if it is over-long."""
    hashed = hashlib.sha256()
    for name, text in sorted(document.fields.items()):
        seen = text[: MAX_FIELD_CHARACTERS + 1]
        hashed.update(f"{name}\0{len(seen)}\0{seen}".encode(errors="surrogatepass"))
    return hashed.hexdigest()[:12]


def same_annotation(stored: Mapping[str, Any] | None, fresh: Mapping[str, Any]) -> bool:
    """Whether rewriting would change nothing but the model's id and confidences."""

    def gist(fields: Mapping[str, Any]) -> dict[str, Any]:
        mentions = [{**mention, "confidence": None} for mention in fields["mentions"]]
        return {**{key: fields[key] for key in fresh}, "model": None, "mentions": mentions}

    try:
        return stored is not None and gist(stored) == gist(fresh)
    except (KeyError, TypeError):
        return False


def _fields(annotator: Annotator, survey: Survey, digest: str) -> dict[str, Any]:
    starts: dict[tuple[str, str, Answer], list[int]] = {}
    for field in sorted(survey.fields, key=lambda field: field.name):
        for span, answer in survey.answered(field):
            starts.setdefault((field.name, span.acronym, answer), []).append(span.start)
    meanings: set[str] = set()
    unresolved, resolved = set(), []
    for (name, acronym, answer), places in starts.items():
        if answer.meaning is None:
            unresolved.add(acronym)
        else:
            meanings.update(_searchable(answer.meaning, _variants(annotator._resolver, answer.sense)))
            resolved.append((f"{acronym}: {answer.meaning}", name, answer.confidence, places))
    pairs = {pair: number for number, pair in enumerate(sorted({each[0] for each in resolved[:MAX_VALUES]}))}
    spelled_out = annotator._spelled_out.acronyms(survey.words())
    acronyms = spelled_out.union(acronym for _, acronym, _ in starts)
    is_cut = survey.truncated or max(len(meanings), len(acronyms), len(resolved)) > MAX_VALUES
    return {
        "meanings": sorted(meanings)[:MAX_VALUES],
        "acronyms": sorted(acronyms)[:MAX_VALUES],
        "pairs": list(pairs),
        "unresolved": sorted(unresolved)[:MAX_VALUES],
        "mentions": [
            {"pair": pairs[pair], "field": name, "confidence": round(sure, 2), "starts": places[:MAX_STARTS]}
            for pair, name, sure, places in resolved[:MAX_VALUES]
        ],
        "status": STATUS_TRUNCATED if is_cut else STATUS_OK,
        "model": marked(annotator.model_id),
        "digest": digest,
    }


def _variants(resolver: Resolver, number: int | None) -> tuple[str, ...]:
    if number is None:
        return ()
    sense = resolver.lexicon.senses[number]
    variants = (sense.meaning, *sense.common_variants)
    ruling = resolver.rulings.get(sense.acronym)
    return tuple(filterfalse(ruling.rejects_spelling, variants)) if ruling else variants


@lru_cache(maxsize=50_000)
def _searchable(meaning: str, variants: tuple[str, ...]) -> tuple[str, ...]:
    """The meaning, and those of its variants that differ by more than case and number."""
    forms: dict[frozenset[str], str] = {}
    for phrase in (meaning, *variants):
        forms.setdefault(frozenset(both_numbers(spelling_of(phrase))), phrase)
    return tuple(forms.values())[: 1 + MAX_VARIANTS]
