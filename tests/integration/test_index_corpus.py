import pytest

from spellout import Annotator
from spellout.corpus.base import ContextRequest, Pair, PairCount
from spellout.corpus.index_corpus import IndexCorpus
from spellout.engine.connection import connect
from spellout.errors import EngineError, InputError
from spellout.progress import SILENT
from tests.support.cluster import Cluster
from tests.support.documents import create, load
from tests.support.wiki import WIKI

FIELDS = ("title", "body")
SERVICE_PACK = Pair("SP", ("service pack", "service packs"))
OPEN_TO_ALL = {"term": {"open": True}}
PAGES = {
    "a": {"title": "Service pack", "body": "Install the SP and reboot.", "open": True},
    "b": {"title": "Patches", "body": "Both service packs need a reboot.", "open": True},
    "c": {"title": "Old SPs", "body": "Pack the service van.", "open": True},
    "d": {"title": "Merger", "body": "The service pack (SP) hides zemblan.", "open": False},
    "e": {"title": "Merger", "body": "No service pack before zemblan.", "open": False},
    "f": {"title": "Lunch", "body": "Soup.", "open": True, "spellout": {"meanings": ["service pack"]}},
} | {f"other-{n}": {"title": "Menu", "body": f"Salad number {n}.", "open": True} for n in range(20)}


@pytest.fixture
def corpus(node, index_name):
    """By default larger than its scan, so that the engine counts."""

    def make(query=None, index=index_name, fields=FIELDS, scan_limit=1):
        return IndexCorpus(connect(node.url), index, fields, query, scan_limit=scan_limit)

    return make


def context(corpus, *without_ids):
    return corpus.context_terms([ContextRequest(SERVICE_PACK.spellings, without_ids)], SILENT)[0]


def test_counts_are_of_documents_and_leave_out_our_own_fields(node, index_name, corpus):
    create(node, index_name, number_of_shards=3)
    load(node, index_name, PAGES)
    salads = [Pair("SN", (f"salad number {n}",)) for n in range(300)]

    counts = corpus().count([SERVICE_PACK, *salads, Pair("Q", ('" OR * \\',))], SILENT)

    assert counts[0] == PairCount(with_acronym=3, with_meaning=4, with_both=2)
    assert [count.with_meaning for count in counts[1:]] == [1] * 20 + [0] * 281


def test_context_terms_leave_out_the_meaning_and_the_named_documents(node, index_name, corpus):
    load(node, index_name, PAGES)

    terms = context(corpus())

    assert (terms["reboot"], terms["zemblan"]) == (2, 2)
    assert not {"service", "pack", "salad"} & terms.keys()
    assert "reboot" not in context(corpus(), "a")


def test_a_query_limits_the_scan_the_counts_and_the_terms(node, index_name, corpus):
    load(node, index_name, PAGES)
    public = corpus(OPEN_TO_ALL)

    assert {document.id for document in corpus(OPEN_TO_ALL, scan_limit=100).scan()} == PAGES.keys() - {
        "d",
        "e",
    }
    assert public.size() == len(PAGES) - 2
    assert public.count([SERVICE_PACK], SILENT) == [PairCount(2, 2, 1)]
    assert "zemblan" not in context(public)


def test_restricted_documents_are_not_in_the_background_either(node, index_name, corpus):
    secrets = {f"secret-{n}": {"body": "reboot", "open": False} for n in range(500)}
    load(node, index_name, PAGES | secrets)

    assert "reboot" not in context(corpus())
    assert "reboot" in context(corpus(OPEN_TO_ALL))


def test_ids_are_unique_across_a_pattern_and_work_in_without_ids(node, index_name, corpus):
    load(node, f"{index_name}-1", {"x/y": PAGES["a"]} | {id: PAGES[id] for id in PAGES if "other" in id})
    load(node, f"{index_name}-2", {"x/y": {"body": PAGES["b"]["body"]}, "z": {"body": PAGES["b"]["body"]}})
    both = corpus(index=f"{index_name}-*")

    ids = [
        document.id
        for document in corpus(index=f"{index_name}-*", scan_limit=100).scan()
        if "reboot" in document.fields["body"]
    ]

    assert len(set(ids)) == 3
    assert context(both)["reboot"] == 3
    assert context(both, f"{index_name}-1/x/y")["reboot"] == 2


def test_past_the_limit_the_scan_is_an_even_and_repeatable_sample(node, index_name, corpus):
    create(node, index_name, number_of_shards=2)
    load(node, index_name, {str(n): {"title": "t", "body": "SP"} for n in range(3000)})
    bounded = corpus(scan_limit=600)

    sample = [int(document.id) for document in bounded.scan()]

    assert 500 < len(sample) <= 600
    assert all(150 < sum(n // 1000 == third for n in sample) < 250 for third in range(3))
    assert sample == [int(document.id) for document in bounded.scan()]
    assert bounded.count([SERVICE_PACK], SILENT)[0].with_acronym == 3000


def test_dotted_and_nested_fields_are_read_and_counted(node, index_name, corpus):
    create(node, index_name, {"properties": {"comments": {"type": "nested"}}})
    page = {"page__en": {"text": "The SP."}, "comments": [{"text": "A service pack?"}, {"text": "Yes."}]}
    load(node, index_name, {"1": page | {"author": "unread"}, "2": {}})
    fields = ("page__en.text", "comments.text")
    deep = corpus(fields=fields)

    assert [
        document.fields for document in corpus(fields=fields, scan_limit=2).scan() if document.fields
    ] == [{"page__en.text": "The SP.", "comments.text": "A service pack?\n\nYes."}]
    assert deep.count([SERVICE_PACK], SILENT) == [PairCount(1, 1, 1)]
    assert context(deep) == {}


def test_an_index_that_the_scan_covers_is_counted_as_written(node, index_name, corpus):
    load(node, index_name, PAGES | {"g": {"body": "Call sp, then pack."}})

    assert corpus().count([SERVICE_PACK], SILENT) == [PairCount(4, 4, 2)]
    assert corpus(scan_limit=100).count([SERVICE_PACK], SILENT) == [PairCount(3, 4, 2)]


@pytest.mark.parametrize("body", [{"type": "text", "index_options": "freqs"}, {"type": "keyword"}])
def test_a_field_that_takes_no_phrase_query_is_read_instead(node, index_name, corpus, body):
    """As semantic_text, which these builds lack: it passes for text, and refuses phrases."""
    create(node, index_name, {"properties": {"body": body}})
    load(node, index_name, {str(n): {"title": "t", "body": "An SP is a service pack."} for n in range(200)})
    bounded = corpus(scan_limit=100)
    read = len(list(bounded.scan()))

    assert bounded.count([SERVICE_PACK], SILENT) == [PairCount(read, read, read)]
    assert read > 50
    assert context(bounded) == {}


def test_what_cannot_be_mined_is_named(node, index_name, corpus):
    load(node, index_name, PAGES)

    for field in ("text", "spellout.meanings", "body.keyword"):
        with pytest.raises(InputError, match=f"no text field '{field}'"):
            corpus(fields=("title", field))
    with pytest.raises(InputError, match="No open index"):
        corpus(index=f"{index_name}-none*")
    with pytest.raises(EngineError, match="no index"):
        corpus(index=f"{index_name}-none")
    with pytest.raises(EngineError, match="mach"):
        corpus({"mach": {}})


def test_an_index_that_stems_teaches_the_same_meanings_as_the_files(node, index_name, wiki_model, tmp_path):
    cluster = Cluster(node)
    cluster.needs("analysis-common")
    stemmed = {"type": "text", "analyzer": "english"}
    create(node, index_name, {"properties": dict.fromkeys(FIELDS, stemmed)}, number_of_shards=3)
    load(node, index_name, {row["id"]: row for row in WIKI})
    texts = (
        "Install the latest SP and reboot the server.",
        "Upload it to the SP site library and set permissions.",
        "Review each KPI target.",
        "The outage breached the SLA.",
    )

    cluster.run(
        "learn",
        "--index",
        index_name,
        "--all-readable",
        "--scan-limit",
        len(WIKI) - 1,
        "--model",
        tmp_path / "model",
    )

    from_index, from_files = (
        [mention.meaning for text in texts for mention in annotator.annotate(text).mentions]
        for annotator in map(Annotator.load, (tmp_path / "model", wiki_model))
    )
    assert from_index == from_files
    assert from_index == [
        "service pack",
        "SharePoint",
        "key performance indicator",
        "service level agreement",
    ]
