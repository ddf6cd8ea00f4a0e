"""Elasticsearch with logins, a private authority, and an annotator behind TLS and a token."""

import base64
import ssl

import pytest
import trustme

from tests.support.cluster import PATCH_NOTE, Cluster
from tests.support.expanding import check_document_rules
from tests.support.keeping import keep_through_a_rollover, unannotated_alias
from tests.support.nodes import ADMIN, Node
from tests.support.service import Service, wait_until
from tests.support.wiki import WIKI, write_rows

pytestmark = pytest.mark.one_of_each_kind

AUTHORITY = trustme.CA()
TOKEN = "a-token-for-this-test"

# As in docs/security.md: (cluster privileges, index privileges).
SEARCH = LEARN = (["monitor"], ["read", "view_index_metadata"])
INDEX = (["monitor"], ["index", "view_index_metadata", "maintenance", "read"])
STATUS = (["monitor", "read_pipeline"], ["read", "view_index_metadata"])
SETUP = (["monitor", "manage_pipeline", "manage_index_templates", "read_security"], ["manage", "read"])
TEARDOWN = (SETUP[0][:-1], ["manage", "read", "write"])
PAUSE = (["monitor", "manage_pipeline"], ["view_index_metadata"])
REINDEX = (["monitor", "read_pipeline"], ["read", "write", "view_index_metadata", "maintenance", "monitor"])
RUN = MOVE = (["monitor", "read_pipeline"], ["read", "write", "manage"])


@pytest.fixture(scope="module")
def secured(distribution, wiki_model):
    if distribution.kind != "elasticsearch":
        pytest.skip("test_secured_opensearch.py covers it")
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    AUTHORITY.configure_trust(trust)
    with (
        AUTHORITY.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.tempfile() as pem,
        Service(wiki_model, "--tls-cert", pem, "--tls-key", pem, token=TOKEN, verify=trust) as annotator,
    ):
        settings = {
            "spellout.annotator.url": annotator.url,
            "spellout.annotator.ca_file": "ca.pem",
            "spellout.annotator.timeout": "60s",
            # For field- and document-level security.
            "xpack.license.self_generated.type": "trial",
        }
        files = {"ca.pem": AUTHORITY.cert_pem.bytes()}
        with Node(
            distribution, settings, token=TOKEN, config_files=files, secured=True, authority=AUTHORITY
        ) as node:
            yield node


@pytest.fixture
def cluster(secured, monkeypatch):
    with AUTHORITY.cert_pem.tempfile() as file:
        monkeypatch.setenv("SPELLOUT_CA_CERTS", file)
        yield Cluster(secured)


@pytest.fixture
def use_key(secured, monkeypatch):
    keys = []

    def use(privileges, *other_indices, **limits):
        role = {
            "cluster": privileges[0],
            "indices": [{"names": ["wiki*"], "privileges": privileges[1], **limits}, *other_indices],
        }
        key = secured.call("POST", "/_security/api_key", {"name": "test", "role_descriptors": {"only": role}})
        monkeypatch.setenv("SPELLOUT_API_KEY", key["encoded"])
        keys.append(key["id"])
        return key["encoded"]

    yield use
    # A key that hides a field would stop the next test's setup.
    if keys:
        secured.call("DELETE", "/_security/api_key", {"ids": keys})


def test_basic_authentication(cluster, monkeypatch):
    assert "SPELLOUT_API_KEY" in cluster.attempt("status").error
    monkeypatch.setenv("SPELLOUT_USERNAME", ADMIN[0])
    monkeypatch.setenv("SPELLOUT_PASSWORD", "not-the-password")
    refusal = cluster.attempt("status").error
    assert "does not accept the credentials" in refusal
    assert "not-the-password" not in refusal
    monkeypatch.setenv("SPELLOUT_PASSWORD", ADMIN[1])
    printed = cluster.run("status").stdout
    assert "Annotator  up" in printed
    assert ADMIN[1] not in printed and TOKEN not in printed


def test_the_node_is_not_trusted_without_its_authority(cluster, use_key, monkeypatch):
    use_key(STATUS)
    monkeypatch.delenv("SPELLOUT_CA_CERTS")
    assert "set SPELLOUT_CA_CERTS" in cluster.attempt("status").error


def test_a_cloud_id_leads_to_the_node(cluster, secured, use_key, monkeypatch):
    use_key(STATUS)
    # The host is the deployment's id, a dot, and the domain.
    place = f"0.0.1:{secured.http.base_url.port}$127$kibana"
    monkeypatch.setenv("SPELLOUT_CLOUD_ID", f"test:{base64.b64encode(place.encode()).decode()}")
    cluster.address = []
    assert f"at {secured.url}\n" in cluster.run("status").stdout


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["plugin", "hosted"])
def test_each_command_works_with_its_documented_privileges(
    cluster, secured, use_key, wiki_model, tmp_path, flags
):
    alias, model = f"wiki{len(flags)}", ["--model", wiki_model]
    secured.call("PUT", f"/{alias}-000001", {"aliases": {alias: {"is_write_index": True}}})
    secured.bulk(alias, {WIKI[0]["id"]: WIKI[0]})

    def run(privileges, *arguments):
        use_key(privileges)
        return cluster.run(*arguments).stdout

    run(SETUP, "setup", alias, *flags)
    run(INDEX, "index", alias, write_rows(tmp_path / "rows.jsonl", WIKI[1:]), *model)
    assert "wrote 1." in run(REINDEX, "reindex", alias, *model)
    assert f"{len(WIKI)} ok" in run(STATUS, "status", alias)
    assert "Learned" in run(LEARN, "learn", "--index", alias, "--all-readable", "--model", tmp_path / "model")
    if not flags:
        assert "Pause" in run(PAUSE, "pause", alias)
        assert "Resume" in run(PAUSE, "resume", alias)
    assert "Moved" in run(MOVE, "reindex", alias, "--to", f"{alias}-000002", "--pause-writes", *model)
    assert "SP = service pack" in run(SEARCH, "search", alias, "service pack")

    key = use_key(SEARCH)
    refusal = cluster.attempt("teardown", alias).error
    assert refusal.startswith("These credentials may not ") and key not in refusal
    secured.call("DELETE", f"/{alias}-000001")
    use_key(SETUP)
    assert "--keep-fields" in cluster.attempt("teardown", alias).error
    run(SETUP, "teardown", alias, "--keep-fields")
    assert f"out of {len(WIKI)} documents" in run(TEARDOWN, "teardown", alias)
    assert cluster.stored(alias) == []


@pytest.mark.parametrize("flags", [[], ["--no-plugin"]], ids=["plugin", "hosted"])
def test_run_works_with_its_documented_privileges(cluster, secured, use_key, wiki_model, tmp_path, flags):
    alias = unannotated_alias(secured, f"wiki-kept{len(flags)}")
    use_key(SETUP)
    cluster.run("setup", alias, *flags)
    use_key(RUN, {"names": ["spellout-keepers"], "privileges": RUN[1]})
    keep_through_a_rollover(secured, alias, tmp_path / "model", served=None if flags else wiki_model)


def test_comparing_searches_needs_only_the_rights_of_search(cluster, secured, use_key, tmp_path):
    use_key(SETUP)
    cluster.run("setup", "wiki-compared", "--expand")
    secured.bulk("wiki-compared", {"1": PATCH_NOTE}, refresh="true")
    use_key(SEARCH)
    queries = write_rows(tmp_path / "queries.jsonl", [{"text": "service pack", "relevant": ["1"]}])
    assert "nDCG" in cluster.run("evaluate", "--index", "wiki-compared", "--queries", queries).stdout


@pytest.mark.parametrize(
    "limit",
    [{"field_security": {"grant": ["*"], "except": ["salary"]}}, {"query": {"term": {"salary": 1}}}],
    ids=["fields", "documents"],
)
def test_credentials_that_see_only_part_of_an_index_cannot_reindex_it(
    cluster, secured, use_key, wiki_model, limit
):
    secured.remove("wiki-pay")
    secured.call("PUT", "/wiki-pay-1", {"aliases": {"wiki-pay": {}}})
    sources = {str(n): PATCH_NOTE | {"salary": n} for n in (1, 2)}
    secured.bulk("wiki-pay", sources, refresh="true")
    use_key(SETUP)
    cluster.run("setup", "wiki-pay-1")

    use_key(MOVE, **limit)
    for options in ([], ["--to", "wiki-pay-2", "--pause-writes"]):
        refusal = cluster.attempt("reindex", "wiki-pay", "--model", wiki_model, *options).error
        assert "field or document level security" in refusal
    assert secured.http.get("/wiki-pay-2").status_code == 404
    assert secured.sources("wiki-pay", sources) == sources
    # Or the plugin would annotate the next index of this name, and leave nothing to refuse.
    use_key(SETUP)
    cluster.run("teardown", "wiki-pay-1", "--keep-fields")


def test_teardown_keeps_a_pipeline_that_an_index_beyond_its_credentials_uses(cluster, secured, use_key):
    use_key(SETUP)
    cluster.run("setup", "wiki-shared")
    pipeline = cluster.final_pipeline("wiki-shared")
    secured.call("PUT", "/payroll.2024", {"settings": {"final_pipeline": pipeline, "hidden": True}})

    cluster.run("teardown", "wiki-shared", "--keep-fields")

    assert cluster.final_pipeline("wiki-shared") is None
    assert cluster.pairs("payroll.2024") == ["SP: service pack"]
    secured.call("DELETE", "/payroll.2024")


def test_teardown_keeps_a_pipeline_when_it_cannot_look_for_other_users(cluster, secured, use_key):
    use_key(SETUP)
    cluster.run("setup", "wiki-blind")
    pipeline = cluster.final_pipeline("wiki-blind")

    use_key((["cluster:monitor/main", "cluster:monitor/nodes/info", *SETUP[0][1:]], SETUP[1]))

    assert f"Kept the pipeline {pipeline}" in cluster.run("teardown", "wiki-blind", "--keep-fields").stderr
    assert pipeline in secured.call("GET", "/_ingest/pipeline")


def test_setup_refuses_while_a_role_would_see_hidden_text_through_our_fields(cluster, secured, use_key):
    def deny(*hidden):
        rule = {
            "names": ["wiki-hid*"],
            "privileges": ["read"],
            "field_security": {"grant": ["*"], "except": hidden},
        }
        secured.call("PUT", "/_security/role/support", {"indices": [rule]})

    use_key(SETUP)
    deny("body*")
    assert "the role support is denied body" in cluster.attempt("setup", "wiki-hidden").error
    assert cluster.stored("wiki-hidden") == []
    cluster.run("setup", "wiki-hidden", "--fields", "title")
    cluster.run("setup", "wiki-elsewhere")
    deny("body*", "spellout.*")
    cluster.run("setup", "wiki-hidden", "--fields", "title,body")
    secured.call("DELETE", "/_security/role/support")

    cluster.write("wiki-hidden")
    use_key(SEARCH, field_security={"grant": ["*"], "except": ["body*", "spellout.*"]})
    assert cluster.run("search", "wiki-hidden", "service pack").stdout == ""
    use_key(SEARCH, field_security={"grant": ["*"], "except": ["body*"]})
    use_key(SETUP)
    assert "the API key test is denied body" in cluster.attempt("setup", "wiki-hidden").error


def test_a_query_does_not_let_learn_spread_a_hidden_field(cluster, secured, use_key, tmp_path):
    secured.bulk("wiki-veiled", {row["id"]: row for row in WIKI}, refresh="true")
    hiding = {"grant": ["*"], "except": ["body"]}
    rule = {"names": ["wiki-veiled"], "privileges": ["read"], "field_security": hiding}
    secured.call("PUT", "/_security/role/titles", {"indices": [rule]})
    use_key(SETUP)
    learning = ["learn", "--index", "wiki-veiled", "--query", '{"match_all": {}}', "--model", tmp_path / "m"]
    refusal = cluster.attempt(*learning).error
    secured.call("DELETE", "/_security/role/titles")
    assert "the role titles may not read body" in refusal


def test_setup_that_may_not_read_the_roles_asks_for_the_privilege_or_a_flag(cluster, use_key):
    use_key((SETUP[0][:-1], SETUP[1]))
    refusal = cluster.attempt("setup", "wiki-unchecked").error
    assert "read_security" in refusal and "--skip-role-check" in refusal
    cluster.run("setup", "wiki-unchecked", "--skip-role-check")


def test_only_who_may_store_templates_can_have_new_indices_covered(cluster, secured, use_key):
    use_key((["monitor", "manage_pipeline"], SETUP[1]))
    assert "will not be covered" in cluster.run("setup", "wiki-daily-*", "--skip-role-check").stderr
    assert secured.http.get("/_ingest/pipeline/spellout@target@wiki-daily*").status_code == 404

    use_key(SETUP)
    cluster.run("setup", "wiki-daily-*")
    writer = {"authorization": f"ApiKey {use_key(([], ['create_doc', 'auto_configure']))}"}
    answer = secured.http.put("/wiki-daily-1/_create/1", json=PATCH_NOTE, headers=writer, auth=None)
    assert answer.status_code == 201
    wait_until(lambda: "spellout" in secured.sources("wiki-daily-1", ["1"])["1"])


def test_a_new_index_under_a_name_whose_roles_were_not_checked_stays_plain(cluster, secured, use_key):
    hiding = {"grant": ["*"], "except": ["body"]}
    rule = {"names": ["wiki-archive"], "privileges": ["read"], "field_security": hiding}
    secured.call("PUT", "/_security/role/archivist", {"indices": [rule]})
    secured.call("PUT", "/wiki-live-000001", {"aliases": {"wiki-live": {"is_write_index": True}}})
    use_key(SETUP)
    cluster.run("setup", "wiki-live")
    secured.call("DELETE", "/_security/role/archivist")

    secured.call("PUT", "/wiki-archive", {"aliases": {"wiki-live": {}}})
    secured.call("POST", "/wiki-live/_rollover")

    wait_until(lambda: cluster.final_pipeline("wiki-live-000002"))
    assert cluster.final_pipeline("wiki-archive") is None
    use_key(STATUS)
    assert "wiki-archive cannot be covered" in cluster.run("status", "wiki-live").stdout


def test_a_document_rule_is_never_widened(cluster, secured, use_key):
    def log_in_with(rule):
        return {"headers": {"authorization": f"ApiKey {use_key(SEARCH, query=rule)}"}, "auth": None}

    use_key(SETUP)
    check_document_rules(secured, "wiki-ruled", log_in_with)
