"""Seeded random queries through the search filter: beside a plain index, and beside Python's rewriting."""

import random

import pytest

from spellout import Annotator
from tests.support.expanding import OPTED_OUT, PAGES, Twins, text

QUERIES = 150
# Parts of meanings and of our own values, but no acronym and, in any order, no whole meaning.
ORDINARY = "performance key pack level agreement target site the server reboot quarter spellout_ok 7 1"
FORMS = (
    "SP|sp|SPs|KPI|kpi|KPIs|K.P.I.|KPI's|ＫＰＩ|SLA|sla|SharePoint|service pack|Service-Packs|sérvice pack|"
    "service pa|key performance indicator|key perf|service level agreements|IT|it|R&D|API|"
    "中文KPI|SP_HOME|HTTPS|KPI-based|SLA--SP"
)
OPERANDS = (
    "-{}",
    "+{}",
    '"{}"',
    "{}*",
    "({})",
    "body:{}",
    "NOT {}",
    "{} AND",
    "{} OR",
    "{}~1",
    "{}^2",
    "-({})",
)
PROPERTIES = {
    "title": text(fields={"raw": {"type": "keyword"}}),
    "body": text(index_options="offsets"),
    "reply": {"type": "nested", "properties": {"text": text()}},
    # Of these, a clause that names no field must search just what it would without us.
    "spell": text(),
    "spellouts": text(),
    "_own": text(),
    "size": {"type": "long"},
    "place": {"type": "geo_point"},
}
SERVED = ("title", "body", "reply.text")


@pytest.fixture(scope="module")
def twins(node):
    more = {"spell": "level", "spellouts": "pack", "_own": "key", "size": 7, "place": "1,1"}
    pages = {
        id: page | {"reply": [{"text": page["title"]}, {"text": page["body"]}]} | (more if n % 3 == 0 else {})
        for n, (id, page) in enumerate(PAGES.items())
    }
    yield Twins(node, "random", PROPERTIES, SERVED).load(pages)
    node.remove("random")


class Queries:
    def __init__(self, node, seed, words):
        self._random, self._words = random.Random(seed), words
        self._has_combined_fields = node.kind == "elasticsearch" or node.version >= (3, 2)

    def any(self, depth=2, fields=("title", "body")):
        def inner():
            return self.any(depth - 1, fields)

        kind = self._random.randrange(12) if depth else None
        if kind in (0, 1):
            parts = self._random.sample(["must", "should", "filter", "must_not"], 2)
            return {"bool": {part: [inner(), inner()] for part in parts} | self._some(boost=2)}
        if kind == 2:
            return {"dis_max": {"queries": [inner(), inner()], "tie_breaker": 0.3}}
        if kind == 3:
            return {"constant_score": {"filter": inner(), "boost": 3}}
        if kind == 4:
            return {"boosting": {"positive": inner(), "negative": inner(), "negative_boost": 0.4}}
        if kind == 5:
            options = self._some(boost_mode="sum", score_mode="max", max_boost=1.5, min_score=0.5)
            functions = [{"filter": inner(), "weight": 2}]
            return {"function_score": {"query": inner(), "functions": functions, **options}}
        if kind == 6 and "title" in fields:
            query = self.any(depth - 1, ("reply.text",))
            return {"nested": {"path": "reply", "query": query, **self._some(score_mode="max", boost=2)}}
        return self._leaf(fields)

    def _leaf(self, fields):
        choice = self._random.choice
        words = self._random.choices(self._words, k=self._random.randint(1, 4))
        options = {"query": " ".join(words)} | self._some(boost=1.5, _name=f"n{self._random.random()}")
        counting = self._some(operator="and", minimum_should_match=choice(["1", "2", "100%"]))
        named = choice(
            [{}, {"fields": ["*"]}, {"fields": [f"{fields[0]}^2", *fields[1:]]}, {"fields": list(fields)}]
        )
        kind = self._random.randrange(7)
        if kind == 0:
            return {
                "match": {
                    choice(fields): options | counting | self._some(fuzziness="AUTO", analyzer="simple")
                }
            }
        if kind == 1:
            return {
                choice(["match_phrase", "match_phrase_prefix"]): {
                    choice(fields): options | self._some(slop=1)
                }
            }
        if kind == 2:
            return {"match_bool_prefix": {choice(fields): options | counting}}
        if kind == 3 and self._has_combined_fields:
            return {"combined_fields": options | counting | {"fields": [f"{each}^2" for each in fields]}}
        if kind < 5:
            way = choice(
                ["best_fields", "most_fields", "cross_fields", "phrase", "phrase_prefix", "bool_prefix"]
            )
            return {"multi_match": options | counting | named | {"type": way} | self._some(tie_breaker=0.2)}
        operands = [choice(OPERANDS).format(word) if self._random.random() < 0.4 else word for word in words]
        options["query"] = " ".join(operands).removesuffix(" AND").removesuffix(" OR")
        return {
            choice(["query_string", "simple_query_string"]): options
            | named
            | self._some(default_operator="and")
        }

    def _some(self, **options):
        return {name: value for name, value in options.items() if self._random.random() < 0.3}


def outcome(twins, query, index, **body):
    """Some queries are refused, as a phrase's prefix is on a keyword field."""
    body |= {"query": query, "size": 100, "_source": False, "highlight": {"fields": {"*": {}}}}
    answer = twins.node.http.post(f"/{index}/_search", json=body)
    if not answer.is_success:
        return answer.status_code
    return {
        hit["_id"]: (pytest.approx(hit["_score"]), hit.get("highlight"), set(hit.get("matched_queries", ())))
        for hit in answer.json()["hits"]["hits"]
    }


@pytest.mark.parametrize(
    ("words", "body"), [(ORDINARY.split(), {}), (FORMS.split("|"), OPTED_OUT)], ids=["no form", "opted out"]
)
def test_any_other_query_has_the_hits_scores_and_highlights_of_a_plain_index(twins, words, body):
    queries, with_hits = Queries(twins.node, 1, words), 0
    for _ in range(QUERIES):
        query = queries.any()
        expected = outcome(twins, query, twins.plain)
        assert outcome(twins, query, twins.expanded, **body) == expected, query
        with_hits += isinstance(expected, dict) and bool(expected)
    assert with_hits > QUERIES / 3


def test_the_filter_and_python_make_the_same_query(twins, wiki_model):
    """The profile shows Lucene's query, so swaps count that find nothing in these few pages."""

    def run(query, **body):
        body |= {"query": query, "profile": True, "_source": False}
        answer = twins.node.http.post(f"/{twins.expanded}/_search", json=body)
        if not answer.is_success:
            return answer.status_code
        (search,) = answer.json()["profile"]["shards"][0]["searches"]
        # Lucene keeps the clauses of a disjunction in no order.
        parts = sorted("".join(each["description"] for each in search["query"][:1]))
        return "".join(parts), {
            hit["_id"]: pytest.approx(hit["_score"]) for hit in answer.json()["hits"]["hits"]
        }

    annotator, rewritten = Annotator.load(wiki_model), 0
    queries = Queries(twins.node, 2, [*FORMS.split("|"), *ORDINARY.split()])
    for _ in range(2 * QUERIES):
        query = queries.any()
        in_python = annotator.rewrite(query, fields=SERVED)
        if not isinstance(expected := run(in_python, **OPTED_OUT), int):
            assert run(query) == expected, query
            assert run(in_python) == expected, query
            rewritten += in_python != query
    assert rewritten > QUERIES
