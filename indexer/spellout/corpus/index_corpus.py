"""An index as a corpus to learn from: a bounded scan supplies the text, and the engine counts beyond it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from elasticsearch.dsl import A, Q, Search
from elasticsearch.dsl.aggs import Agg
from elasticsearch.dsl.query import Bool, MatchPhrase, Query

from spellout.corpus.base import ContextRequest, Corpus, Pair, PairCount
from spellout.corpus.source import document_from_source
from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import AccessError, RequestError
from spellout.engine.field_kinds import describe_fields
from spellout.engine.roles import grants_on
from spellout.engine.scan import count, scan_pages, search
from spellout.errors import InputError
from spellout.overlap import overlapped
from spellout.progress import Progress
from spellout.records import Document

SCAN_LIMIT = 1_000_000
SAMPLE_SEED = 1
# One large request is several times slower than many of this size.
BUCKETS_PER_REQUEST = 500
CONTEXT_DOCUMENTS_PER_SHARD = 50
CONTEXT_TERMS = 40
# The documents whose text fields spellout 0.2 indexed with our meanings.
EXPANDED = {"term": {"spellout.implied": "~expanded"}}

# A document is counted if it holds some phrase of every group.
PhraseGroups = tuple[tuple[str, ...], ...]


class IndexCorpus(Corpus):
    """The documents of an index, alias, pattern or data stream that match `query`.

    Where that is several indices, a document's id is "index/id". Past `scan_limit` documents, `scan`
    gives an even sample, the same each time.

    An index's terms are only a likeness of its text: analysers fold case, and spellout 0.2 could add its
    own answers. So it is read like files wherever that covers it, or its terms would mislead.
    """

    def __init__(
        self,
        engine: Engine,
        index: str,
        fields: Sequence[str],
        query: Mapping[str, Any] | None = None,
        *,
        section_field: str | None = None,
        thread_field: str | None = None,
        scan_limit: int = SCAN_LIMIT,
    ) -> None:
        if scan_limit < 1:
            raise InputError("The scan limit must be at least one document; give a larger number.")
        self._engine, self._index, self._fields, self._scan_limit = engine, index, fields, scan_limit
        self._section_field, self._thread_field = section_field, thread_field
        self._kinds = describe_fields(engine, index, fields)
        self._kinds.require_text()
        self._query = dict(query) if query else None
        self._limit = _Verbatim(body=self._query or {"match_all": {}})
        self._size = count(engine, index, self._query)
        self.counts_by_reading = self._size <= scan_limit or not self._has_faithful_phrases()

    def require_no_hidden_field(self) -> None:
        """A query chooses documents, but cannot keep back a field that some readers are denied."""
        # On OpenSearch, _alias would take a privilege of its own.
        wanted = {"filter_path": "*.aliases,*.settings.index.uuid"}
        indices = self._engine.request("GET", path(self._index), params=wanted)
        aliases = (alias for index in indices.values() for alias in index.get("aliases", ()))
        try:
            grants = grants_on(self._engine, {*self._index.split(","), *indices, *aliases})
        except AccessError:
            return  # Learning needs no right to read roles.
        for grant in grants:
            if hidden := [field for field in self._fields if grant.hides(field)]:
                raise InputError(
                    f"{grant.holder} may not read {hidden[0]}, and learned meanings are shown to all; "
                    "leave that field out of --fields."
                )

    def size(self) -> int:
        return self._size

    def scan(self) -> Iterator[Document]:
        query = self._limit.to_dict()
        if self._size > self._scan_limit:
            query = {
                "function_score": {
                    "query": query,
                    "random_score": {"seed": SAMPLE_SEED, "field": "_seq_no"},
                    "boost_mode": "replace",
                    "min_score": 1 - self._scan_limit / self._size,
                }
            }
        grouping = self._section_field, self._thread_field
        wanted = [*self._fields, *filter(None, grouping)]
        pages = scan_pages(self._engine, self._index, query, options={"_source": wanted})
        with closing(pages):
            for hit in islice(chain.from_iterable(pages), self._scan_limit):
                id = f"{hit['_index']}/{hit['_id']}" if len(self._kinds.indices) > 1 else hit["_id"]
                yield document_from_source(id, hit.get("_source", {}), self._fields, *grouping)

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        if self.counts_by_reading:
            return super().count(pairs, progress)
        questions = [_questions(pair) for pair in pairs]
        distinct = list(dict.fromkeys(chain.from_iterable(questions)))
        starts = range(0, len(distinct), BUCKETS_PER_REQUEST)
        counts: dict[PhraseGroups, int] = {}
        with progress.step("Counting in the index", len(distinct)) as advance:
            for found in overlapped(self._count, (distinct[at : at + BUCKETS_PER_REQUEST] for at in starts)):
                counts |= found
                advance(len(found))
        return [PairCount(*(counts[groups] for groups in three)) for three in questions]

    def context_terms(self, requests: Sequence[ContextRequest], progress: Progress) -> list[dict[str, int]]:
        if self.counts_by_reading:
            return super().context_terms(requests, progress)
        return list(
            progress.track(overlapped(self._context, requests), "Finding context terms", len(requests))
        )

    def _has_faithful_phrases(self) -> bool:
        """A semantic_text field passes for text in `_field_caps`, so only asking for a phrase tells."""
        if len(self._kinds.analysed) < len(self._fields) or count(self._engine, self._index, EXPANDED):
            return False
        try:
            self._count([(("two words",),)])
        except RequestError:
            return False
        return True

    def _count(self, questions: Sequence[PhraseGroups]) -> dict[PhraseGroups, int]:
        filters = {
            str(number): Bool(filter=[self._any_phrase(phrases) for phrases in groups])
            for number, groups in enumerate(questions)
        }
        request = Search()
        request.aggs.bucket("counts", A("filters", filters=filters))
        buckets = self._aggregate(request)["counts"]["buckets"]
        return {groups: buckets[str(number)]["doc_count"] for number, groups in enumerate(questions)}

    def _context(self, wanted: ContextRequest) -> dict[str, int]:
        request = Search().query(self._any_phrase(wanted.spellings))
        for excluded in self._by_id(wanted.without_ids):
            request = request.exclude(excluded)
        sample = request.aggs.bucket("sample", A("sampler", shard_size=CONTEXT_DOCUMENTS_PER_SHARD))
        # The engine cannot take significant text from inside nested objects.
        fields = [field for field in self._kinds.analysed if field not in self._kinds.nested_in]
        for number, field in enumerate(fields):
            # OpenSearch fails on a document whose index does not map the field.
            having = sample.bucket(str(number), A("filter", Q("exists", field=field)))
            having.bucket("terms", self._significant_text(field))
        sampled = self._aggregate(request)["sample"]
        own_words = {word for spelling in wanted.spellings for word in spelling.split()}
        terms: dict[str, int] = {}
        for number in range(len(fields)):
            for bucket in sampled[str(number)]["terms"]["buckets"]:
                if not any(_is_form_of(bucket["key"], word) for word in own_words):
                    terms[bucket["key"]] = max(bucket["doc_count"], terms.get(bucket["key"], 0))
        return terms

    def _significant_text(self, field: str) -> Agg[Any]:
        options = {
            "field": field,
            "size": CONTEXT_TERMS,
            "min_doc_count": 2,
            # The default score favours rare identifiers.
            "mutual_information": {"include_negatives": False},
        }
        background = {"background_filter": self._limit} if self._query else {}
        return A({"significant_text": options | background})

    def _aggregate(self, request: Search[Any]) -> Json:
        body = request.filter(self._limit).extra(size=0, track_total_hits=False).to_dict()
        found: Json = search(self._engine, self._index, body, {"request_cache": False})["aggregations"]
        return found

    def _any_phrase(self, phrases: Iterable[str]) -> Query:
        return Bool(should=[self._phrase(field, text) for text in phrases for field in self._kinds.analysed])

    def _phrase(self, field: str, text: str) -> Query:
        phrase = MatchPhrase(field, {"query": text}, _expand__to_dot=False)
        nest = self._kinds.nested_in.get(field)
        return Q("nested", path=nest, query=phrase, ignore_unmapped=True) if nest else phrase

    def _by_id(self, ids: Sequence[str]) -> list[Query]:
        if len(self._kinds.indices) == 1:
            return [Q("ids", values=list(ids))] if ids else []
        by_index = defaultdict(list)
        for index, _, id in (qualified.partition("/") for qualified in ids):
            by_index[index].append(id)
        return [Q("term", _index=index) & Q("ids", values=values) for index, values in by_index.items()]


class _Verbatim(Query):
    """The user's query as it is: elasticsearch.dsl refuses to parse kinds of query that it does not know."""

    name = "spellout_verbatim"

    def to_dict(self) -> Json:
        return dict(self._params["body"])


def _questions(pair: Pair) -> tuple[PhraseGroups, PhraseGroups, PhraseGroups]:
    # An analyser that does not stem keeps the plural apart.
    written = (pair.acronym, f"{pair.acronym}s")
    return (written,), (pair.spellings,), (written, pair.spellings)


def _is_form_of(term: str, word: str) -> bool:
    """The word itself, or what a stemmer makes of it: "servic", "librari"."""
    return term == word or (len(term) > 3 and word.startswith(term.removesuffix("i")))
