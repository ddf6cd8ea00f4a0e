"""`setup --expand`: an application's own, unchanged query finds by meaning."""

import json
from pathlib import Path

import pytest

import spellout
from tests.support.cluster import Cluster
from tests.support.documents import create, load
from tests.support.expanding import Twins, match, phrase, text

MFA = "multi-factor authentication"
PAGES = {
    "short": "😀 Please reset your MFA token before the next login.",
    "long": f"😀 Please reset your {MFA} token before the next login.",
    "other": "The canteen serves soup until two.",
}
BOTH = {"short", "long"}
FIELD_KINDS = {
    "plain": {},
    "offsets": {"index_options": "offsets"},
    "term vectors": {"term_vector": "with_positions_offsets", "store": True},
    "phrases and prefixes": {"index_phrases": True, "index_prefixes": {}},
    "stop words": {"analyzer": "stop"},
}
DEFINITIONS = [
    "Ask the Health & Safety Committee (HSC) about ladders.",
    "The WMS Upgrade Board (WUB) meets weekly.",
    "Our warehouse management system (WMS) tracks pallets.",
    "Write to the Comité Régional d'Éthique (CRE) first.",
    "Fill in the Driver’s Daily Checklist (DDC) at dawn.",
    "The Fleet Optimisation Programme (FOP) saves fuel.",
]


@pytest.fixture(scope="module")
def depot(tmp_path_factory):
    folder = tmp_path_factory.mktemp("depot") / "model"
    texts = [f"{day}: {each}" for each in DEFINITIONS for day in ("Monday", "Friday", "Sunday")]
    spellout.learn([spellout.Document(str(n), {"body": each}) for n, each in enumerate(texts)], folder)
    return spellout.Annotator.load(folder)


@pytest.mark.parametrize("kind", FIELD_KINDS)
def test_each_kind_of_query_finds_both_forms(node, index_name, kind):
    twins = Twins(node, index_name, {"body": text(**FIELD_KINDS[kind])}).load(PAGES)
    queries = [
        *(match("body", f"reset {words}") for words in (MFA, "mfa", "multifactor authentication")),
        *(phrase("body", f"your {words}") for words in ([MFA] if "phrases" not in kind else [])),
        phrase("body", MFA),
        phrase("body", "MFA"),
        {"multi_match": {"query": f"{MFA} login", "fields": ["body"], "operator": "and"}},
        {"query_string": {"query": 'body:"factor authentication" AND body:mfa'}},
        {"prefix": {"body": "authe"}},
        {"match_phrase_prefix": {"body": "multi factor auth"}},
    ]
    assert [query for query in queries if twins.ids(query) != BOTH] == []
    assert twins.ids(match("body", MFA), twins.plain) == {"long"}


def test_values_of_arrays_nested_objects_and_their_copies(node, index_name):
    body = text(copy_to="everything", fields={"simple": text(analyzer="simple")})
    properties = {"everything": text(), "replies": {"type": "nested", "properties": {"body": body}}}
    replies = [{"body": "Thanks for writing."}, {"body": ["😀 Hello.", PAGES["short"]]}]
    twins = Twins(node, index_name, properties, ["replies.body"]).load({"ticket": {"replies": replies}})

    def in_one_reply(query):
        return twins.ids({"nested": {"path": "replies", "query": query}})

    assert twins.ids(phrase("everything", MFA)) == {"ticket"}
    assert in_one_reply(phrase("replies.body", f"your {MFA}")) == {"ticket"}
    assert in_one_reply(phrase("replies.body.simple", MFA)) == {"ticket"}
    assert in_one_reply(match("replies.body", "thanks authentication")) == set()


@pytest.mark.parametrize("highlighter", ["unified", "fvh"])
def test_the_engines_highlighter_marks_what_the_author_wrote(node, index_name, highlighter):
    twins = Twins(node, index_name, {"body": text(term_vector="with_positions_offsets")}).load(PAGES)

    def marked(query, id):
        (fragment,) = twins.highlights(query, type=highlighter)[id]["body"]
        return fragment.replace("<em></em>", "").replace(" </em>", "</em> ")

    for query in (match("body", MFA), phrase("body", MFA)):
        assert marked(query, "short") == PAGES["short"].replace("MFA", "<em>MFA</em>")
    assert marked(match("body", "MFA"), "long") == PAGES["long"].replace(MFA, f"<em>{MFA}</em>")


@pytest.mark.parametrize("analyzer", ["standard", "stop"])
@pytest.mark.parametrize(
    ("acronym", "meaning"),
    [("MFA", MFA), ("HSC", "Health and Safety Committee"), ("WUB", "WMS Upgrade Board")],
)
def test_neither_form_outranks_the_other(node, index_name, depot, analyzer, acronym, meaning):
    pages = {form: f"Notes about {form} reached every depot manager today." for form in (acronym, meaning)}
    twins = Twins(node, index_name, {"body": text(analyzer=analyzer)}, annotator=depot).load(pages)
    for written, other in ((acronym, meaning), (meaning, acronym)):
        scores = twins.scores(match("body", written))
        assert scores[written] >= scores[other] > 0.8 * scores[written]


def test_other_wordings_of_a_meaning_find_its_acronym(node, index_name, depot):
    pages = {acronym: f"Notes from the {acronym} are out." for acronym in ("HSC", "WUB")}
    twins = Twins(node, index_name, {"body": text()}, annotator=depot).load(pages)
    wordings = {
        "health and safety committee": "HSC",
        "Health & Safety Committee": "HSC",
        "warehouse management system upgrade board": "WUB",
        "WMS upgrade board": "WUB",
    }
    for field in ("body", "spellout.meanings"):
        assert {words: twins.ids(phrase(field, words)) for words in wordings} == {
            words: {acronym} for words, acronym in wordings.items()
        }


def test_meanings_go_through_the_fields_own_analyser(node, index_name, depot):
    Cluster(node).needs("analysis-common")
    spelling = {"type": "synonym", "synonyms": ["optimisation => optimization", "programme => program"]}
    folding = {"tokenizer": "standard", "filter": ["lowercase", "asciifolding", "spelling"]}
    analysis = {"filter": {"spelling": spelling}, "analyzer": {"folding": folding}}
    twins = Twins(node, index_name, {"body": text(analyzer="folding")}, annotator=depot, analysis=analysis)
    typed = {
        "CRE": "comite regional d'ethique",
        "DDC": "driver's daily checklist",
        "FOP": "fleet optimization program",
    }
    twins.load({acronym: f"Notes on the {acronym} are out." for acronym in typed})
    assert {acronym: twins.ids(phrase("body", words)) for acronym, words in typed.items()} == {
        acronym: {acronym} for acronym in typed
    }


def test_a_plural_finds_the_other_form_without_a_stemmer(node, index_name):
    pages = {"short": "We track three KPIs.", "long": "We track three key performance indicators."}
    twins = Twins(node, index_name, {"body": text()}).load(pages)
    for words in ("KPI", "KPIs", "key performance indicator", "key performance indicators"):
        assert twins.ids(phrase("body", words)) == BOTH


def test_an_everyday_word_does_not_find_a_meaning(node, index_name):
    twins = Twins(node, index_name, {"body": text()}).load({"1": "The World Health Organization agrees."})
    assert twins.ids(match("body", "who")) == set()
    assert twins.ids({"term": {"spellout.acronyms": "WHO"}}) == {"1"}


def test_implied_has_only_the_words_that_the_author_did_not_write(node, index_name):
    twins = Twins(node, index_name, {"title": text(), "body": text()}, ["title", "body"])
    twins.load(PAGES | {"titled": {"title": "Authentication", "body": PAGES["short"]}})
    assert twins.ids(match("spellout.implied", "authentication")) == {"short"}
    assert twins.ids(match("spellout.implied", "MFA")) == {"long"}
    assert twins.ids({"term": {"spellout.implied": "~expanded"}}) == {*PAGES, "titled"}


def test_reindex_backfills_a_live_index_and_teardown_undoes_it(node, index_name, annotator_service):
    cluster, query = Cluster(node), phrase("body", MFA)
    create(node, index_name, {"properties": {"body": text()}})
    load(node, index_name, {"long": {"body": PAGES["long"]}})
    cluster.run("setup", index_name)
    load(node, index_name, {"short": {"body": PAGES["short"]}})
    cluster.run("setup", index_name, "--expand")
    assert cluster.ids(index_name, query) == ["long"]

    cluster.run("reindex", index_name, "--model", annotator_service.model)
    node.call("POST", f"/{index_name}/_refresh")
    assert set(cluster.ids(index_name, query)) == set(cluster.ids(index_name, match("body", "mfa"))) == BOTH

    cluster.run("teardown", index_name)
    node.call("POST", f"/{index_name}/_refresh")
    assert (cluster.ids(index_name, query), cluster.ids(index_name, match("body", "mfa"))) == (
        ["long"],
        ["short"],
    )


def test_an_index_of_the_last_release_upgrades_in_place(node, index_name, annotator_service):
    cluster, stored = Cluster(node), Path(__file__).parents[1] / "stored/format-1"
    mappings = json.loads((stored / "mappings.json").read_text())
    del mappings["_meta"]["spellout"]["previous_pipeline"]
    create(node, index_name, mappings)
    old = json.loads((stored / "indexed.jsonl").read_text().splitlines()[0])["spellout"]
    load(node, index_name, {"old": {"body": PAGES["short"], "spellout": old}})

    cluster.run("setup", index_name, "--expand")
    load(node, index_name, {"new": {"body": PAGES["short"]}})
    assert cluster.ids(index_name, phrase("body", MFA)) == ["new"]
    cluster.run("reindex", index_name, "--model", annotator_service.model)
    node.call("POST", f"/{index_name}/_refresh")
    assert sorted(cluster.ids(index_name, phrase("body", MFA))) == ["new", "old"]
