"""The manual gives each command the very role with which the secured clusters' tests run it."""

import pytest

from tests.integration import test_secured_cluster, test_secured_opensearch
from tests.support.manual import code_spans, rows, section

ROLES = {
    "search": "SEARCH",
    "learn": "LEARN",
    "status": "STATUS",
    "index": "INDEX",
    "reindex": "REINDEX",
    "reindex --to": "MOVE",
    "run": "RUN",
    "pause": "PAUSE",
    "resume": "PAUSE",
    "setup": "SETUP",
    "teardown": "TEARDOWN",
}


@pytest.mark.parametrize(
    ("engine", "tested"), [("Elasticsearch", test_secured_cluster), ("OpenSearch", test_secured_opensearch)]
)
def test_the_documented_privileges_are_the_tested_ones(engine, tested):
    text = section("security.md", engine)
    always_cluster, _, always_index = text.partition("|")[0].partition("on the cluster")
    documented = {
        command: ({*code_spans(always_cluster + cluster)}, {*code_spans(always_index + index)})
        for commands, cluster, index in rows(text)
        for command in code_spans(commands)
    }
    assert documented == {command: tuple(map(set, getattr(tested, role))) for command, role in ROLES.items()}
