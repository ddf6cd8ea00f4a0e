"""What our own query finds and how it ranks, from Python and the stored template."""

import json
import uuid

import pytest

from spellout import search_query
from spellout.search.clauses import Fields
from spellout.search.template import template_source
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster

FILLER = " Ask at the front desk on any weekday, or write to the office before noon."
BODIES = {
    "reset": "To reset multi-factor authentication, open your profile.",
    "reset-other": "To reset the printer, open its lid.",
    "sso": "Okta provides SSO login for all our apps.",
    "okta": "Okta sends an invoice in June.",
    "gtm": "The GTM team owns sales and marketing analytics for the launch.",
    "analytics": "Web analytics count the visitors.",
    "who-short": "The WHO publishes health guidance on each disease outbreak.",
    "who-long": "The World Health Organization publishes guidance on each disease outbreak.",
    "who-word": "Ask who has guidance on the keys.",
    "rd-short": "The R&D budget funds new products.",
    "rd-long": "The research and development budget funds new products.",
    "rd-letters": "Rooms R and D hold the old products.",
    "sla-short": "Our SLA promises a response within four hours.",
    "sla-long": "Our service level agreement promises a response within four hours.",
    "vpn-short": "Connect to the VPN to reach the office network." + FILLER,
    "vpn-long": "Connect to the virtual private network to reach the office network." + FILLER,
    "kpi-often": "Set a KPI target. Review the KPI each quarter. Show the KPI on the dashboard.",
    "kpi-once": "Set a goal target. Review the KPI each quarter. Show the goal on the dashboard.",
    "mixed": "Authenticate before the MFA login prompt.",
    "chinese": "数据仓库每天晚上更新。",
}
DOCUMENTS = {id: {"title": "Page", "body": body} for id, body in BODIES.items()}
DOCUMENTS |= {"patch": PATCH_NOTE, "site": SITE_NOTE}
PLAIN = {"fields": ["title", "body"], "tie_breaker": 0.3}


@pytest.fixture(scope="module")
def wiki(node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    Cluster(node).run("setup", name, "--expand")
    node.bulk(name, DOCUMENTS, refresh="true")
    yield name
    node.remove(name)


def scores(node, index, query):
    found = node.call("POST", f"/{index}/_search", {"query": query, "size": 50})
    return {hit["_id"]: hit["_score"] for hit in found["hits"]["hits"]}


@pytest.fixture(params=["python", "template"])
def ask(node, wiki, request):
    """Scores by id, best first."""
    if request.param == "python":
        return lambda text: scores(node, wiki, search_query(text).to_dict())
    if node.kind == "elasticsearch":
        # Its test build has no mustache, so the text is put in here.
        return lambda text: scores(node, wiki, rendered(text))

    def by_template(text):
        body = {"id": f"spellout@{wiki}", "params": {"query": text, "size": 50}}
        found = node.call("POST", f"/{wiki}/_search/template", body)
        return {hit["_id"]: hit["_score"] for hit in found["hits"]["hits"]}

    return by_template


def rendered(text):
    source = template_source(Fields(["title", "body"], {}))
    return json.loads(source.replace("{{query}}", json.dumps(text)[1:-1]))["query"]


@pytest.mark.parametrize(
    ("text", "wanted", "rival"),
    [
        ("how do I reset my MFA", "reset", "reset-other"),
        ("How do I reset my MFA?", "reset", "reset-other"),
        ("reset mfa", "reset", "reset-other"),
        ("single sign on okta", "sso", "okta"),
        ("go to market analytics", "gtm", "analytics"),
        ("WHO guidance", "who-long", "who-word"),
        ("R&D products", "rd-long", "rd-letters"),
    ],
)
def test_a_meaning_counts_among_other_words(ask, text, wanted, rival):
    found = ask(text)
    assert wanted in list(found)[:2]
    assert found[wanted] > found[rival]


def test_capitals_tell_an_acronym_from_an_everyday_word(ask):
    assert list(ask("WHO")) == ["who-short", "who-long", "who-word"]
    assert set(ask("who")) == {"who-word", "who-short"}


def test_an_acronym_with_an_ampersand_works_both_ways(ask):
    assert set(list(ask("R&D"))[:2]) == {"rd-short", "rd-long"}
    assert list(ask("research and development"))[:2] == ["rd-long", "rd-short"]


@pytest.mark.parametrize(
    ("text", "written", "other"),
    [
        ("service level agreement", "sla-long", "sla-short"),
        ("our service level agreement promises", "sla-long", "sla-short"),
        ("virtual private network", "vpn-long", "vpn-short"),
        ("SLA", "sla-short", "sla-long"),
        ("connect vpn", "vpn-short", "vpn-long"),
    ],
)
def test_the_very_words_lead_an_otherwise_equal_page(ask, text, written, other):
    found = ask(text)
    assert list(found)[:2] == [written, other]
    assert found[written] > found[other]


def test_pages_that_match_only_by_meaning_do_not_tie(ask):
    found = ask("key performance indicator")
    assert found["kpi-often"] > found["kpi-once"]


@pytest.mark.parametrize("text", ["printer invoice visitors", "who owns keys to the printer room"])
def test_every_hit_of_the_plain_query_is_kept(node, wiki, ask, text):
    plain = scores(node, wiki, {"multi_match": {"query": text, **PLAIN}})
    found = ask(text)
    assert len(plain) > 2
    assert all(found[id] >= score * 0.999 for id, score in plain.items())


@pytest.mark.parametrize(
    ("text", "best"),
    [
        (
            "My phone broke, so how can I reset my profile? " + " ".join(f"ab{n}s AB{n}" for n in range(450)),
            "reset",
        ),
        ("数据仓库" + "".join(map(chr, range(0x6000, 0x6000 + 996))), "chinese"),
        ("数据仓库" * 250, "chinese"),
    ],
    ids=["paragraph", "chinese", "repeats"],
)
def test_a_long_text_stays_within_the_engines_clause_limit(ask, text, best):
    assert next(iter(ask(text))) == best


@pytest.mark.parametrize("text", ["", " ", "*", '"}},{"match_all":{}}]}}} \\', "{{query}}"])
def test_text_is_never_syntax(ask, text):
    assert set(ask(text)) <= {"sso"}  # It has the word "all".


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("multi-factor authentication", {"reset"}),
        ("MFA", {"mixed"}),
        ("authentication", {"reset"}),
        ("reset MFA", set()),
        ("login MFA", {"mixed"}),
        ("service level agreement", {"sla-long"}),
        ("SLA response", {"sla-short"}),
    ],
)
def test_exact_means_the_authors_own_words(node, wiki, text, expected):
    assert set(scores(node, wiki, search_query(text, exact=True).to_dict())) == expected


def test_the_search_filter_leaves_our_query_alone(node, wiki):
    for query in (search_query("reset MFA").to_dict(), rendered("reset MFA")):
        found = node.call("POST", f"/{wiki}/_search", {"query": query, "size": 50, "stats": ["spellout-off"]})
        assert scores(node, wiki, query) == {hit["_id"]: hit["_score"] for hit in found["hits"]["hits"]}


def test_fields_may_have_boosts(node, wiki):
    weak, strong = (scores(node, wiki, search_query("okta", [f"body^{n}"]).to_dict()) for n in (1, 3))
    assert strong["sso"] > 2 * weak["sso"]


class TestWithTheEnglishAnalyser:
    @pytest.fixture
    def english(self, node, index_name):
        Cluster(node).needs("analysis-common")
        text = {"type": "text", "analyzer": "english"}
        node.call("PUT", f"/{index_name}", {"mappings": {"properties": {"title": text, "body": text}}})
        return index_name

    @pytest.mark.parametrize(
        ("text", "expected"),
        [
            ("service packs", {"patch"}),
            ("installing the service pack", {"patch"}),
            ("tonight service pack", {"patch"}),
            ("upload service pack", set()),
            ("resetting MFA", {"reset"}),
        ],
    )
    def test_the_documented_change_to_an_applications_query(self, node, english, text, expected):
        Cluster(node).run("setup", english)
        node.bulk(english, DOCUMENTS, refresh="true")
        fields = ["title", "body", "spellout.meanings", "spellout.acronyms.words"]
        query = {"query": text, "operator": "and", "type": "cross_fields", "fields": fields}
        assert set(scores(node, english, {"multi_match": query})) == expected

    def test_exact_goes_by_the_stems_that_the_author_wrote(self, node, english):
        Cluster(node).run("setup", english, "--expand")
        node.bulk(english, DOCUMENTS, refresh="true")

        def exactly(text):
            return set(scores(node, english, search_query(text, exact=True).to_dict()))

        assert exactly("authenticating") == {"reset", "mixed"}
        assert exactly("the service level agreements") == {"sla-long"}
