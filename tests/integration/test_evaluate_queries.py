"""`evaluate --index --queries`: searches without and with spellout, and the plain copy behind them."""

import json
import subprocess
import sys
import uuid

import pytest

from spellout.engine.connection import connect
from spellout.evaluation.plain_copy import plain_copies
from spellout.progress import SILENT
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster
from tests.support.wiki import write_rows

DOCUMENTS = {"patch": PATCH_NOTE, "site": SITE_NOTE, "lunch": {"title": "Lunch", "body": "Soup is served."}}
QUERIES = [{"text": "service pack", "relevant": ["patch"]}, {"text": "soup", "relevant": ["lunch"]}]
HOLD_A_COPY = """
import sys, time
from spellout.cli.signals import stop_as_on_ctrl_c
from spellout.engine.connection import connect
from spellout.evaluation.plain_copy import plain_copies
from spellout.progress import SILENT
stop_as_on_ctrl_c()
with plain_copies(connect(sys.argv[1]), sys.argv[2], SILENT):
    print("copied", flush=True)
    time.sleep(300)
"""


@pytest.fixture(scope="module")
def expanded(node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    analysis = {"analyzer": {"own": {"type": "standard", "stopwords": ["served"]}}}
    mappings = {"properties": {"body": {"type": "text", "analyzer": "own"}}}
    node.call("PUT", f"/{name}", {"settings": {"analysis": analysis}, "mappings": mappings})
    Cluster(node).run("setup", name, "--expand")
    node.bulk(name, DOCUMENTS, refresh="true")
    yield name
    node.remove(name)


@pytest.fixture
def evaluate(node, tmp_path):
    def run(index, *options, queries=QUERIES):
        file = write_rows(tmp_path / "queries.jsonl", queries)
        return Cluster(node).attempt("evaluate", "--index", index, "--queries", file, *options)

    return run


def copies(node):
    return list(node.call("GET", "/spellout-plain-*/_settings", expand_wildcards="all"))


def test_an_expanded_index_is_compared_with_a_plain_copy(node, expanded, evaluate):
    result = json.loads(evaluate(expanded, "--json", queries=[*QUERIES, {"text": "served"}]).stdout)
    totals = {
        way: (each["no_hits"], each["gained"], each["ndcg"]) for way, each in result["searches"].items()
    }
    assert totals == {
        "without spellout": (2, 0, 0.5),
        "your query, unchanged": (1, 1, 1),
        "search_query": (1, 1, 1),
    }
    assert result["queries"][0]["searches"]["your query, unchanged"]["gained"] == ["patch"]
    assert copies(node) == []


def test_without_expansion_our_own_query_is_compared_and_nothing_is_copied(node, index_name, evaluate):
    node.bulk(index_name, {"early": PATCH_NOTE})
    assert "run `spellout setup` first" in evaluate(index_name).error
    Cluster(node).run("setup", index_name)
    node.bulk(index_name, DOCUMENTS, refresh="true")
    outcome = evaluate(index_name)
    assert "service pack: 1 gained, 0 lost, nDCG +1.00" in outcome.stdout
    assert "1 documents have no meanings yet" in outcome.stderr
    assert "plain copy" not in outcome.stderr


def test_a_template_is_used_and_a_query_that_it_cannot_take_is_left_out(node, expanded, evaluate, tmp_path):
    template = tmp_path / "template.json"
    template.write_text(json.dumps({"query": {"query_string": {"query": "{{query}} -reboot"}}, "size": 1}))
    outcome = evaluate(expanded, "--template", template, "--json", queries=[*QUERIES, {"text": "("}])
    assert json.loads(outcome.stdout)["searches"]["your query, unchanged"]["ndcg"] == 0.5
    assert "1 refused queries are left out" in outcome.stderr
    assert (
        "Every query was refused" in evaluate(expanded, "--template", template, queries=[{"text": "("}]).error
    )
    assert copies(node) == []


def test_no_wildcard_finds_the_copy(node, expanded):
    with plain_copies(connect(node.url), expanded, SILENT) as originals:
        assert copies(node) == list(originals)
        assert not originals.keys() & node.call("GET", "/*/_settings", expand_wildcards="open").keys()


@pytest.mark.one_of_each_kind
@pytest.mark.parametrize(("ending", "left"), [("terminate", 0), ("kill", 1)])
def test_the_copy_of_a_stopped_run_goes_at_once_or_with_the_next_run(node, expanded, evaluate, ending, left):
    command = [sys.executable, "-c", HOLD_A_COPY, node.url, expanded]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout.readline() == b"copied\n"
            assert evaluate(expanded).error is None
            assert len(copies(node)) == 1
        finally:
            getattr(process, ending)()
    assert len(copies(node)) == left
    assert evaluate(expanded).error is None
    assert copies(node) == []
