"""Our fragments against those that the engine gives through the search filter."""

import uuid

import pytest

from spellout import highlight
from tests.support.cluster import Cluster

FILLER = "The canteen serves soup and sandwiches from noon until two, and closes early on each Friday. "
DOCUMENTS = {
    "short": {"title": "Tonight's SP", "body": "Install the latest SP on the server & reboot."},
    "apart": {"body": f"{FILLER}Reset your MFA token. Then log in. {FILLER}{FILLER}Enrol in MFA again."},
    "long": {"body": "These are the key performance indicators for the quarter."},
}


@pytest.fixture(scope="module")
def wiki(node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    text = {"type": "text"}
    node.call("PUT", f"/{name}", {"mappings": {"properties": {"title": text, "body": text}}})
    Cluster(node).run("setup", name, "--expand")
    node.bulk(name, DOCUMENTS, refresh="true")
    yield name
    node.remove(name)


@pytest.mark.parametrize(
    "text", ["reboot service pack", "multi-factor authentication", "token factor", "kpi"]
)
def test_the_fragments_are_the_engines(node, wiki, text):
    query = {"multi_match": {"query": text, "fields": ["title", "body"]}}
    asked = {"query": query, "highlight": {"fields": {"title": {}, "body": {}}}}
    [hit] = node.call("POST", f"/{wiki}/_search", asked)["hits"]["hits"]
    marked = hit["highlight"]
    if node.kind == "opensearch":
        # It marks each word of a phrase by itself.
        marked = {name: [each.replace("</em> <em>", " ") for each in found] for name, found in marked.items()}
    assert highlight(text, hit["_source"], escape=False) == marked
