"""The `spellout` object that is indexed with each document. Its format is that of the index's record."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from spellout.arrays import run_starts
from spellout.indexed.bookkeeping import STATUS_OK, STATUS_TRUNCATED, marked
from spellout.indexed.digest import digest
from spellout.indexed.thesaurus import Term, Thesaurus, unfolded
from spellout.inference.annotator import Annotator
from spellout.inference.mentions import Mentions
from spellout.inference.pipeline import Batch
from spellout.records import Document

# Enough for a highlighter's fragments. Offsets do not compress, so all of them would swell the index.
MAX_STARTS = 5
# The most values in any one list, so that no document can swell its index or its answer without bound.
MAX_VALUES = 10_000
MAX_REPEATS = 3

_thesauri: WeakKeyDictionary[Annotator, Thesaurus] = WeakKeyDictionary()


def index_fields(annotator: Annotator, documents: Sequence[Document]) -> list[dict[str, Any]]:
    """Every key is always there, so that a partial update leaves nothing stale."""
    if annotator not in _thesauri:
        _thesauri[annotator] = Thesaurus(annotator.pipeline)
    thesaurus, model = _thesauri[annotator], marked(annotator.model_id)
    batches = annotator.pipeline.stream(documents)
    return [fields for batch in batches for fields in _fields(thesaurus, batch, model)]


def same_annotation(stored: Mapping[str, Any] | None, fresh: Mapping[str, Any]) -> bool:
    """Whether rewriting would change nothing but the model's id and confidences."""

    def gist(fields: Mapping[str, Any]) -> dict[str, Any]:
        mentions = [{**mention, "confidence": None} for mention in fields["mentions"]]
        return {**fields, "model": None, "mentions": mentions}

    try:
        return stored is not None and gist(stored) == gist(fresh)
    except (KeyError, TypeError):
        return False


def _fields(thesaurus: Thesaurus, batch: Batch, model: str) -> Iterator[dict[str, Any]]:
    mentions, answers = batch.mentions, batch.answers
    terms = [*map(Term, mentions.questions.acronym, (each or "" for each in answers.meaning), answers.sense)]
    inner = thesaurus.inner_acronyms(filter(None, answers.meaning))
    uses, rows_of_uses = _uses(mentions)
    spelled, owners = thesaurus.spelled_out(mentions)
    rows_of_spelled = mentions.by_document(owners)
    for number, document in enumerate(mentions.documents):
        acronyms, unresolved, meanings = set(spelled[rows_of_spelled[number]]), set(), set[str]()
        resolved: list[dict[str, Any]] = []
        counts: dict[str, int] = {}
        own_uses = uses[rows_of_uses[number]]
        in_document = {terms[question].acronym: terms[question].meaning for _, question, _ in own_uses}
        for name, question, starts in own_uses:
            acronyms.add(acronym := mentions.questions.acronym[question])
            if not (term := terms[question]).meaning:
                unresolved.add(acronym)
                continue
            meanings.update(
                thesaurus.meanings(term, unfolded(term, inner.get(term.meaning, ()), in_document))
            )
            counts[term.meaning] = counts.get(term.meaning, 0) + len(starts)
            confidence = round(answers.confidence[question], 2)
            pair = f"{acronym}: {term.meaning}"
            resolved.append(
                {"pair": pair, "field": name, "confidence": confidence, "starts": starts[:MAX_STARTS]}
            )
        is_cut = number in mentions.truncated or max(len(meanings), len(acronyms), len(resolved)) > MAX_VALUES
        del resolved[MAX_VALUES:]
        pairs = sorted({mention["pair"] for mention in resolved})
        for mention in resolved:
            mention["pair"] = bisect_left(pairs, mention["pair"])
        yield {
            "meanings": sorted([*sorted(meanings), *_repeats(counts)][:MAX_VALUES]),
            "acronyms": sorted(acronyms)[:MAX_VALUES],
            "pairs": pairs,
            "unresolved": sorted(unresolved)[:MAX_VALUES],
            "mentions": resolved,
            "status": STATUS_TRUNCATED if is_cut else STATUS_OK,
            "model": model,
            "digest": digest(document),
        }


def _uses(mentions: Mentions) -> tuple[list[tuple[str, int, list[int]]], list[slice]]:
    """Each field's name with a question in it and the starts of its mentions; and each document's rows."""
    field, start, _ = mentions.located
    keys = field * len(mentions.questions.acronym) + mentions.question
    order = np.argsort(keys, kind="stable")
    firsts, starts = run_starts(keys[order]), start[order].tolist()
    field, question = field[order[firsts]], mentions.question[order[firsts]]
    own_starts = [starts[first:limit] for first, limit in pairwise([*firsts.tolist(), len(starts)])]
    uses = zip(
        map(mentions.fields.name.__getitem__, field.tolist()), question.tolist(), own_starts, strict=True
    )
    return [*uses], mentions.by_document(mentions.fields.document[field])


def _repeats(counts: Mapping[str, int]) -> list[str]:
    """A meaning once more for each doubling of its mentions, or all documents that have it would tie."""
    return [each for each, count in counts.items() for _ in range(min(count.bit_length() - 1, MAX_REPEATS))]
