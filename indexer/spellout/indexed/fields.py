"""The `spellout` object that is indexed with each document. Its format is that of the index's record."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from spellout.indexed.bookkeeping import STATUS_OK, STATUS_TRUNCATED, marked
from spellout.indexed.digest import digest
from spellout.indexed.expansions import expansions
from spellout.indexed.forms import Forms
from spellout.indexed.thesaurus import Place, Term, Thesaurus
from spellout.inference.annotator import Annotator
from spellout.inference.pipeline import Batch
from spellout.records import Document

# Enough for a highlighter's fragments. Offsets do not compress, so all of them would swell the index.
MAX_STARTS = 5
# The most values in any one list, so that no document can swell its index or its answer without bound.
MAX_VALUES = 10_000
MAX_REPEATS = 3

_thesauri: WeakKeyDictionary[Annotator, Thesaurus] = WeakKeyDictionary()


def index_fields(
    annotator: Annotator, documents: Sequence[Document], *, expand: bool = False
) -> list[dict[str, Any]]:
    """Every key is always there, so that a partial update leaves nothing stale; `expansions` if `expand`."""
    if annotator not in _thesauri:
        _thesauri[annotator] = Thesaurus(annotator)
    return [_fields(annotator, *place, expand) for place in annotator.pipeline.stream(documents)]


def same_annotation(stored: Mapping[str, Any] | None, fresh: Mapping[str, Any]) -> bool:
    """Whether rewriting would change nothing but the model's id and confidences."""

    def gist(fields: Mapping[str, Any]) -> dict[str, Any]:
        mentions = [{**mention, "confidence": None} for mention in fields["mentions"]]
        return {**fields, "model": None, "mentions": mentions}

    try:
        return stored is not None and gist(stored) == gist(fresh)
    except (KeyError, TypeError):
        return False


def _fields(annotator: Annotator, batch: Batch, number: int, expand: bool) -> dict[str, Any]:
    thesaurus, mentions, answers = _thesauri[annotator], batch.mentions, batch.answers
    document = mentions.documents[number]
    unresolved: set[str] = set()
    starts: dict[tuple[str, Term, float], list[int]] = {}
    places: dict[str, list[Place]] = {}
    for name, field in mentions.fields[number].items():
        places[name] = list(thesaurus.spelled_out(field.scan, document.section))
        for start, end, n in mentions.located(field):
            acronym, meaning = mentions.questions.acronym[n], answers.meaning[n]
            if meaning is None:
                unresolved.add(acronym)
                continue
            term = Term(acronym, meaning, answers.sense[n])
            starts.setdefault((name, term, answers.confidence[n]), []).append(start)
            is_plural = document.fields[name][end - 1] == "s" != acronym[-1].lower()
            places[name].append(Place(start, end, term, is_plural))
    resolved = list(starts.items())[:MAX_VALUES]
    terms = [term for (_, term, _), _ in resolved]
    forms = Forms(thesaurus, terms)
    meanings = {wording for term in terms for wording in forms.meanings(term)}
    acronyms = unresolved.union(place.term.acronym for own in places.values() for place in own)
    pairs = {pair: number for number, pair in enumerate(sorted(set(map(_pair, terms))))}
    is_cut = mentions.is_truncated(number) or max(len(meanings), len(acronyms), len(starts)) > MAX_VALUES
    fields = {
        "meanings": sorted([*sorted(meanings), *([] if expand else _repeats(resolved))][:MAX_VALUES]),
        "acronyms": sorted(acronyms)[:MAX_VALUES],
        "pairs": list(pairs),
        "unresolved": sorted(unresolved)[:MAX_VALUES],
        "mentions": [
            {
                "pair": pairs[_pair(term)],
                "field": name,
                "confidence": round(sure, 2),
                "starts": at[:MAX_STARTS],
            }
            for (name, term, sure), at in resolved
        ],
        "status": STATUS_TRUNCATED if is_cut else STATUS_OK,
        "model": marked(annotator.model_id),
        "digest": digest(document),
    }
    if expand:
        entries = (e for name, own in places.items() for e in expansions(document, name, own, forms.at))
        fields["expansions"] = list(entries)
    return fields


def _repeats(resolved: Iterable[tuple[tuple[str, Term, float], list[int]]]) -> list[str]:
    """A meaning once more for each doubling of its mentions, or all documents that have it would tie."""
    counts: Counter[str] = Counter()
    for (_, term, _), starts in resolved:
        counts[term.meaning] += len(starts)
    return [each for each, count in counts.items() for _ in range(min(count.bit_length() - 1, MAX_REPEATS))]


def _pair(term: Term) -> str:
    return f"{term.acronym}: {term.meaning}"
