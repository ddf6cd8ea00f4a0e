"""OpenSearch with its security plugin, of which only the release for 2.19 can be downloaded."""

import json

import pytest

from tests.support import engines
from tests.support.cluster import PATCH_NOTE, SITE_NOTE, Cluster
from tests.support.documents import script
from tests.support.expanding import check_document_rules, match
from tests.support.keeping import keep_through_a_rollover, unannotated_alias
from tests.support.opensearch_security import API, PASSWORD, add_user, secured_opensearch
from tests.support.service import wait_until
from tests.support.wiki import WIKI, write_rows

ENGINE = "opensearch-2.19"
pytestmark = pytest.mark.skipif(ENGINE not in engines.chosen_engines(), reason=f"This takes {ENGINE}")

# As in docs/security.md: (cluster permissions, index permissions).
EVERY = (["cluster:monitor/main", "indices:data/read/scroll*"], ["read", "indices:admin/get"])
PIPELINES, NODES = "cluster:admin/ingest/pipeline/", "cluster:monitor/nodes/info"
TEMPLATES = ["cluster_manage_index_templates", "cluster:admin/script/*", "cluster:monitor/state"]


def role(cluster, index):
    return [*EVERY[0], *cluster], [*EVERY[1], *index]


SEARCH = LEARN = role([], [])
MAPPINGS, SIMULATE = "indices:admin/mappings/get", [NODES, f"{PIPELINES}get", f"{PIPELINES}simulate"]
TASKS = "cluster:monitor/tasks/lists"
STATUS = role([*SIMULATE, "indices:admin/*template/get", "cluster_composite_ops_ro"], [MAPPINGS])
INDEX = role(
    [*SIMULATE, "cluster_composite_ops"], [MAPPINGS, "write", "indices:admin/refresh*", "indices_monitor"]
)
REINDEX = [*INDEX[0], TASKS], INDEX[1]
MOVE = role(INDEX[0], ["write", "manage"])
RUN = role(REINDEX[0], ["write", "manage"])
PAUSE = role([NODES, "cluster_manage_pipelines"], [])
SETUP = role([NODES, "cluster_manage_pipelines", *TEMPLATES], ["manage"])
TEARDOWN = role([*SETUP[0], "cluster_composite_ops", TASKS], ["write", "manage"])


@pytest.fixture(scope="module")
def secured(annotator_service):
    settings = {"spellout.annotator.url": annotator_service.url, "spellout.annotator.timeout": "60s"}
    with secured_opensearch(engines.fetch(ENGINE), settings) as node:
        yield node


@pytest.fixture
def cluster(secured):
    yield Cluster(secured)
    secured.http.delete(f"{API}/roles/user")


@pytest.fixture
def log_in(secured, monkeypatch):
    def log_in(permissions, **limits):
        other_roles = ["security_rest_api_access"] if permissions is SETUP else []
        add_user(secured, "user", *permissions, other_roles=other_roles, **limits)
        monkeypatch.setenv("SPELLOUT_USERNAME", "user")
        monkeypatch.setenv("SPELLOUT_PASSWORD", PASSWORD)

    return log_in


@pytest.mark.parametrize("flags", [["--expand"], ["--no-plugin"]], ids=["plugin", "hosted"])
def test_each_command_works_with_its_documented_role(cluster, secured, log_in, wiki_model, tmp_path, flags):
    alias, model = f"wiki-{flags[0].strip('-')}", ["--model", wiki_model]
    secured.call("PUT", f"/{alias}-000001", {"aliases": {alias: {"is_write_index": True}}})
    secured.bulk(alias, {WIKI[0]["id"]: WIKI[0]})

    def run(permissions, *arguments):
        log_in(permissions)
        return cluster.run(*arguments).stdout

    run(SETUP, "setup", alias, *flags)
    run(INDEX, "index", alias, write_rows(tmp_path / "rows.jsonl", WIKI[1:]), *model)
    assert "wrote 1." in run(REINDEX, "reindex", alias, *model)
    assert f"{len(WIKI)} ok" in run(STATUS, "status", alias)
    assert "Learned" in run(LEARN, "learn", "--index", alias, "--all-readable", "--model", tmp_path / "model")
    if "--no-plugin" not in flags:
        assert "Pause" in run(PAUSE, "pause", alias)
        assert "Resume" in run(PAUSE, "resume", alias)
    assert "Moved" in run(MOVE, "reindex", alias, "--to", f"{alias}-000002", "--pause-writes", *model)
    assert "SP = service pack" in run(SEARCH, "search", alias, "service pack")
    assert "no permissions for" in cluster.attempt("teardown", alias).error
    secured.call("DELETE", f"/{alias}-000001")
    assert f"out of {len(WIKI)} documents" in run(TEARDOWN, "teardown", alias)
    assert cluster.stored(alias) == []


@pytest.mark.parametrize("flags", [["--expand"], ["--no-plugin"]], ids=["plugin", "hosted"])
def test_run_works_with_its_documented_role(cluster, secured, log_in, wiki_model, tmp_path, flags):
    alias = unannotated_alias(secured, f"wiki-kept{flags[0][1:]}")
    log_in(SETUP)
    cluster.run("setup", alias, *flags)
    log_in(RUN, other_indices=[{"index_patterns": ["spellout-keepers"], "allowed_actions": RUN[1]}])
    keep_through_a_rollover(secured, alias, tmp_path / "model", wiki_model if "--expand" in flags else None)


def test_comparing_searches_needs_only_the_rights_of_search(cluster, secured, log_in, tmp_path):
    log_in(SETUP)
    cluster.run("setup", "wiki-compared", "--expand")
    secured.bulk("wiki-compared", {"1": PATCH_NOTE}, refresh="true")
    log_in(SEARCH)
    queries = write_rows(tmp_path / "queries.jsonl", [{"text": "service pack", "relevant": ["1"]}])
    assert "nDCG" in cluster.run("evaluate", "--index", "wiki-compared", "--queries", queries).stdout


def test_the_role_of_reindex_sees_running_tasks(secured):
    add_user(secured, "user", *REINDEX)
    assert secured.http.get("/_tasks", params={"detailed": True}, auth=("user", PASSWORD)).json()["nodes"]


def test_a_writer_needs_nothing_new_for_its_partial_updates_to_be_annotated(cluster, secured, log_in):
    log_in(SETUP)
    cluster.run("setup", "wiki-edited")
    secured.bulk("wiki-edited", {"1": PATCH_NOTE})
    add_user(secured, "user", ["indices:data/write/bulk"], ["write"])
    lines = json.dumps({"update": {"_id": "1"}}) + "\n" + json.dumps({"doc": SITE_NOTE}) + "\n"
    headers = {"content-type": "application/x-ndjson"}
    answer = secured.http.post("/wiki-edited/_bulk", content=lines, headers=headers, auth=("user", PASSWORD))
    assert not answer.json()["errors"]
    wait_until(lambda: secured.sources("wiki-edited", ["1"])["1"]["spellout"]["pairs"] == ["SP: SharePoint"])


def test_a_single_scripted_update_does_not_wait_for_the_annotator(
    cluster, secured, log_in, annotator_service
):
    """The header that tells of the update must get past security, to the write that it ends in."""
    log_in(SETUP)
    cluster.run("setup", "wiki-scripted")
    secured.bulk("wiki-scripted", {"1": PATCH_NOTE})
    with annotator_service.frozen():
        assert secured.http.post("/wiki-scripted/_update/1", json=script(SITE_NOTE), timeout=30).is_success
    wait_until(lambda: secured.sources("wiki-scripted", "1")["1"]["spellout"]["pairs"] == ["SP: SharePoint"])


@pytest.mark.parametrize(
    "limit", [{"fls": ["~salary"]}, {"dls": '{"term": {"salary": 1}}'}], ids=["fields", "documents"]
)
def test_a_user_who_sees_only_part_of_an_index_cannot_reindex_it(cluster, secured, log_in, wiki_model, limit):
    secured.remove("wiki-pay")
    secured.call("PUT", "/wiki-pay-1", {"aliases": {"wiki-pay": {}}})
    sources = {str(n): PATCH_NOTE | {"salary": n} for n in (1, 2)}
    secured.bulk("wiki-pay", sources, refresh="true")
    log_in(SETUP)
    cluster.run("setup", "wiki-pay-1")
    log_in(MOVE, **limit)
    for options in ([], ["--to", "wiki-pay-2", "--pause-writes"]):
        assert "FLS or DLS" in cluster.attempt("reindex", "wiki-pay", "--model", wiki_model, *options).error
    assert secured.sources("wiki-pay", sources) == sources
    # Or the plugin would annotate the next index of this name, and leave nothing to refuse.
    log_in(SETUP)
    cluster.run("teardown", "wiki-pay-1", "--keep-fields")


@pytest.mark.parametrize(
    "limit", [{"fls": ["~body"]}, {"fls": ["title", "spellout*"]}, {"masked_fields": ["body"]}]
)
def test_setup_refuses_while_a_role_would_see_hidden_text(cluster, secured, log_in, limit):
    log_in(SETUP)
    add_user(secured, "support", *SEARCH, **limit)
    assert "the role support is denied body" in cluster.attempt("setup", "wiki-hidden").error
    add_user(secured, "support", *SEARCH, fls=["~body", "~spellout*"])
    cluster.run("setup", "wiki-hidden")
    cluster.write("wiki-hidden")
    found = secured.http.get("/wiki-hidden/_search", auth=("support", PASSWORD)).text
    assert PATCH_NOTE["title"] in found and "service pack" not in found
    secured.call("DELETE", f"{API}/roles/support")


def test_setup_that_may_not_read_the_roles_says_so(cluster, log_in):
    log_in(TEARDOWN)
    assert "restapi.roles_enabled" in cluster.attempt("setup", "wiki-unchecked").error
    cluster.run("setup", "wiki-unchecked", "--skip-role-check")


def test_only_who_may_store_templates_can_have_new_indices_covered(cluster, secured, log_in):
    log_in(role([NODES, "cluster_manage_pipelines"], ["manage"]))
    assert "will not be covered" in cluster.run("setup", "wiki-daily-*", "--skip-role-check").stderr
    assert secured.http.get("/_ingest/pipeline/spellout@target@wiki-daily*").status_code == 404

    log_in(SETUP)
    cluster.run("setup", "wiki-daily-*")
    add_user(secured, "user", ["indices:data/write/bulk"], ["write", "create_index"])
    assert secured.http.put("/wiki-daily-1/_doc/1", json=PATCH_NOTE, auth=("user", PASSWORD)).is_success
    wait_until(lambda: "spellout" in secured.sources("wiki-daily-1", ["1"])["1"])


def test_a_document_rule_is_never_widened(cluster, secured, log_in):
    def log_in_with(rule):
        add_user(secured, "user", *SEARCH, dls=json.dumps(rule))
        return {"auth": ("user", PASSWORD)}

    # A rule with a lookup is merged into the query before the search filter sees it.
    secured.bulk("readers", {"user": {"pages": ["kpi", "scorecard"]}}, refresh="true")
    lookup = {"terms": {"_id": {"index": "readers", "id": "user", "path": "pages"}}}
    log_in(SETUP)
    check_document_rules(
        secured, "wiki-ruled", log_in_with, {"bool": {"must": [lookup, match("body", "KPI")]}}
    )
