"""Which forms the search table holds, and which parts of a query are rewritten with them."""

import copy
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import spellout
from spellout import Annotator, Document
from spellout.glossary.files import read_glossary
from spellout.model.decisions import Decision, record_decisions
from spellout.rewriting.clause import MAX_ALTERNATIVES

APPROVED = {
    "k8s": "Kubernetes",
    "dotcom": "GitLab.com",
    "biz ops": "business operations",
    "WHO": "World Health Organization",
    "R&D": "research and development",
    "CDC": "Café Directors' Club",
    "SRB": "SLA Review Board",
}


@pytest.fixture(scope="module")
def annotator(wiki_model, tmp_path_factory):
    folder = shutil.copytree(wiki_model, tmp_path_factory.mktemp("curated") / "model")
    record_decisions(folder, [Decision(short, long, "approved") for short, long in APPROVED.items()])
    return Annotator.load(folder)


def swaps(annotator, text, **options):
    return {swap.text: swap for span in annotator.search_table.find(text, **options) for swap in span.swaps}


def match(text, field="body", **options):
    return {"match": {field: {"query": text, **options}}}


@pytest.mark.parametrize(
    ("typed", "other"),
    [
        ("kpi", "key performance indicator"),
        ("our KPIs", "key performance indicator"),
        ("K.P.I.", "key performance indicator"),
        ("Key-Performance Indicators", "KPI"),
        ("r&d", "research and development"),
        ("research & development", "R&D"),
        ("cafe directors’ club", "CDC"),
        ("service level agreement review board", "SRB"),
        ("WHO", "World Health Organization"),
    ],
)
def test_a_form_is_recognised_as_people_type_it(annotator, typed, other):
    assert other in swaps(annotator, typed)


@pytest.mark.parametrize(
    "typed", ["who", "Who", "performance", "key performance", "kpi.example.com", "vs", "oops"]
)
def test_an_everyday_word_or_a_part_is_no_form(annotator, typed):
    assert swaps(annotator, typed) == {}


def test_half_a_meaning_counts_only_in_a_prefix_query(annotator):
    assert "KPI" in swaps(annotator, "key performance ind", is_prefix=True)
    assert "KPI" not in swaps(annotator, "key performance ind")


def test_a_meaning_finds_its_acronym_only_where_it_has_that_meaning(annotator):
    assert swaps(annotator, "service pack")["SP"].pairs == ("SP: service pack",)
    assert swaps(annotator, "sharepoint")["SP"].pairs == ("SP: SharePoint",)


@pytest.mark.parametrize("short", ["k8s", "dotcom", "biz ops"])
def test_an_approved_entry_that_is_no_acronym_works_both_ways(annotator, short):
    assert APPROVED[short] in swaps(annotator, short)
    assert swaps(annotator, APPROVED[short].lower())[short].pairs == ()


def test_a_rejected_meaning_leaves_the_table(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model")
    record_decisions(folder, [Decision("SP", "SharePoint", "rejected")])
    curated = Annotator.load(folder)
    assert "SharePoint" not in swaps(curated, "SP")
    assert "service pack" in swaps(curated, "SP")
    assert swaps(curated, "SharePoint") == {}


def test_letters_that_no_author_uses_find_a_recurring_name_unless_they_are_a_word(tmp_path):
    bodies = [
        f"Ask the {name} about {topic} before noon."
        for name in ("Quarry Zoning Board", "Harbor Access Team")
        for topic in ("permits", "fences", "your hat")
    ]
    spellout.learn([Document(str(n), {"body": body}) for n, body in enumerate(bodies)], tmp_path / "model")
    learned = Annotator.load(tmp_path / "model")
    assert "Quarry Zoning Board" in swaps(learned, "qzb")
    assert swaps(learned, "hat") == {}


def test_an_imported_synonym_file_works_in_search(tmp_path):
    (file := tmp_path / "synonyms.txt").write_text(
        "# ours\nlaptop, notebook\nzq, zonal queue\ntelly => television\n"
    )
    record_decisions(tmp_path / "model", read_glossary(file, pytest.fail))
    imported = Annotator.load(tmp_path / "model")
    for one, other in (("laptop", "notebook"), ("zq", "zonal queue"), ("telly", "television")):
        assert other in swaps(imported, one)
        assert one in map(str.lower, swaps(imported, other))


@pytest.mark.parametrize(
    "query",
    [
        match("soup of the day"),
        match("KPI", "groups"),
        match("KPI target list", minimum_should_match=2),
        match("KPI", _name="spellout-off"),
        {"bool": {"must_not": match("KPI")}},
        {"boosting": {"positive": match("soup"), "negative": match("KPI"), "negative_boost": 0.5}},
        *(
            {"query_string": {"query": text}}
            for text in ("-KPI", "NOT KPI", 'NOT"KPI"', "groups :KPI", "KPI^2")
        ),
        {"match": "malformed"},
        spellout.search_query("KPI").to_dict(),
    ],
)
def test_any_other_query_stays_as_it_is(annotator, query):
    assert annotator.rewrite(query) == query


@pytest.mark.parametrize(
    ("typed", "swapped"), [("k8s-based", '"Kubernetes"based'), ('"k8s-based"', '"Kubernetes-based"')]
)
def test_a_hyphen_after_a_swapped_form_does_not_become_a_negation(annotator, typed, swapped):
    _, alternative, _ = annotator.rewrite({"query_string": {"query": typed}})["dis_max"]["queries"]
    assert f'"query": {json.dumps(swapped)}' in json.dumps(alternative)


WORDS = ["KPI", "sp", "service pack", "soup", "R&D", "-", '"', "(", ")", "*", ":", "AND", "body:", "\0", "数"]


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=30), st.sampled_from(["multi_match", "query_string"]))
def test_a_clause_is_kept_beside_its_alternatives_and_rewritten_only_once(annotator, words, kind):
    query = {kind: {"query": " ".join(words), "fields": ["title", "body"]}}
    sent = copy.deepcopy(query)
    rewritten = annotator.rewrite(sent)
    assert sent == query
    assert annotator.rewrite(json.loads(json.dumps(rewritten))) == rewritten
    if rewritten != query:
        first, *alternatives, _ = rewritten["dis_max"]["queries"]
        assert first == query
        assert 0 < len(alternatives) <= MAX_ALTERNATIVES
