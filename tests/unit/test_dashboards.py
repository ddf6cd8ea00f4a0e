import email
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from spellout.errors import EngineError, InputError
from spellout.resources import bundled
from tests.support.saved_objects import charts, dashboards, of_type, panels, parse

REAL_EXPORTS = Path(__file__).parents[3] / "shared" / "data" / "dashboards"
EVERY_PANEL = ("wiki-*", "--time-field", "date", "--by", "team", "--split", "SP")
each_program = pytest.mark.parametrize("program", ["kibana", "opensearch"])


@pytest.fixture(autouse=True)
def no_settings(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    for name in ("URL", "MODEL", "API_KEY", "USERNAME", "PASSWORD"):
        monkeypatch.delenv(f"SPELLOUT_{name}", raising=False)


def exported(program, *arguments):
    return parse(dashboards("export", "--for", program, *arguments).stdout)


@each_program
def test_the_shipped_files_are_what_export_writes(program):
    shipped = bundled("es_templates") / "dashboards" / f"{program}.ndjson"
    assert parse(shipped.read_text()) == exported(program), f"run: spellout dashboards export --for {program}"


@each_program
def test_the_list_of_documents_shows_a_field_that_they_hold(program):
    [search] = of_type(exported(program, "wiki", "--by", "team.keyword"), "search")
    assert search["attributes"]["columns"] == ["title", "team", "_id"]


@each_program
def test_a_link_is_labelled_by_what_both_programs_fill_in(program):
    [view] = of_type(exported(program), "index-pattern")
    link = json.loads(view["attributes"]["fieldFormatMap"])["spellout.unresolved"]
    assert link["params"]["labelTemplate"] == "{{value}}"


@each_program
def test_references_resolve(program):
    objects = exported(program, *EVERY_PANEL)
    ids = {(saved["type"], saved["id"]) for saved in objects}
    assert len(ids) == len(objects)
    assert {(to["type"], to["id"]) for saved in objects for to in saved["references"]} <= ids
    [dashboard] = of_type(objects, "dashboard")
    named = {reference["name"].rpartition(":")[2] for reference in dashboard["references"]}
    assert {panel["panelRefName"] for panel in panels(objects) if "panelRefName" in panel} <= named
    for saved in [*of_type(objects, "visualization"), *of_type(objects, "search")]:
        source = json.loads(saved["attributes"]["kibanaSavedObjectMeta"]["searchSourceJSON"])
        assert source["indexRefName"] == saved["references"][0]["name"]


def test_each_lens_chart_draws_all_its_columns_from_a_view_that_the_dashboard_names():
    objects = exported("kibana", *EVERY_PANEL)
    for panel in of_type(panels(objects), "lens"):
        lens = panel["embeddableConfig"]["attributes"]
        [view] = lens["references"]
        assert view | {"name": f"{panel['panelIndex']}:{view['name']}"} in objects[-1]["references"]
        for column in lens["state"]["datasourceStates"]["formBased"]["layers"]["layer"]["columns"]:
            assert f'"{column}"' in json.dumps(lens["state"]["visualization"])


def test_opensearch_dashboards_is_given_every_field_that_a_panel_uses():
    objects = exported("opensearch", *EVERY_PANEL)
    used = {each["field"] for c in charts(objects).values() for level in c.levels for each in level.values()}
    assert used > {"team", "date"}
    for view in of_type(objects, "index-pattern"):
        fields = json.loads(view["attributes"]["fields"])
        assert used <= {field["name"] for field in fields if field["aggregatable"]}


def test_both_programs_ask_the_engine_the_same():
    assert charts(exported("kibana", *EVERY_PANEL)) == charts(exported("opensearch", *EVERY_PANEL))


@each_program
def test_only_the_panels_about_time_leave_out_old_and_undated_documents(program):
    dated = [title for title, chart in charts(exported(program, *EVERY_PANEL)).items() if chart.time_field]
    assert dated == ["Their documents over the chosen period", "New or rising in the chosen period"]


def test_among_all_indices_no_document_counts_as_never_annotated():
    assert charts(exported("kibana", "wiki")).keys() - charts(exported("kibana")).keys() == {
        "Never annotated"
    }


@each_program
def test_unresolved_acronyms_link_to_the_glossary_page(program):
    [view] = of_type(exported(program, "--glossary-url", "https://example.com/a (b)/"), "index-pattern")
    link = json.loads(view["attributes"]["fieldFormatMap"])["spellout.unresolved"]["params"]
    assert link["urlTemplate"] == "https://example.com/a%20%28b%29/#/acronym/{{value}}"
    with pytest.raises(InputError, match="--glossary-url"):
        exported(program, "--glossary-url", "javascript:alert(1)")


@each_program
@pytest.mark.parametrize("arguments", [(), EVERY_PANEL, ("a", "--split", "AB", "--split", "CD")])
def test_panels_fill_the_grid_without_overlap(program, arguments):
    cells = [
        cell
        for grid in (panel["gridData"] for panel in panels(exported(program, *arguments)))
        for cell in itertools.product(
            range(grid["x"], grid["x"] + grid["w"]), range(grid["y"], grid["y"] + grid["h"])
        )
    ]
    assert sorted(cells) == list(itertools.product(range(48), range(len(cells) // 48)))


@each_program
def test_without_a_time_field_nothing_depends_on_time(program):
    text = dashboards("export", "wiki", "--for", program).stdout
    assert not any(word in text for word in ("timeFieldName", "date_histogram", "timeFrom"))


def test_the_model_chooses_the_acronyms_to_split(wiki_model):
    titles = charts(exported("kibana", "--model", wiki_model))
    assert [title for title in titles if title.startswith("What")] == ["What SP means"]


@each_program
def test_names_stay_text(program):
    found = charts(exported(program, '{a}"', "--by", '{by}"\\', "--split", "C++"))
    assert found['Who uses them, by {by}"\\'].levels[0]["terms"]["field"] == '{by}"\\'
    assert found["What C++ means"].levels[0]["terms"]["include"] == r"C\+\+: .*"


def shapes(value, path=""):
    """Each key's path and type, through JSON that is stored in strings, with generated ids left out."""
    if isinstance(value, str) and path.endswith(("JSON", "visState", ".fields")):
        value = json.loads(value)
    yield path, type(value).__name__
    if isinstance(value, list):
        for item in value:
            yield from shapes(item, f"{path}[]")
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from shapes(item, f"{path}.{'*' if path.endswith(('.layers', '.columns')) else key}")


# Keys of features that the real exports happen not to use.
NOT_IN_REAL_EXPORTS = (
    *("params.include", "params.exclude", "params.metric", "labels.rotate", "title.text"),
    *("controlGroupInput.panelsJSON", "panelRefName"),
)


@pytest.mark.skipif(not REAL_EXPORTS.is_dir(), reason="the real exports are not beside the checkout")
@pytest.mark.parametrize(("program", "pattern"), [("kibana", "kibana-*"), ("opensearch", "osd-*")])
def test_keys_types_and_versions_agree_with_real_exports(program, pattern):
    real = [saved for file in REAL_EXPORTS.glob(pattern) for saved in parse(file.read_text())]
    for saved in exported(program, *EVERY_PANEL):
        # Both programs store a search alike, and only one of them has a real one here.
        if (program, saved["type"]) == ("kibana", "search"):
            continue
        alike = of_type(real, saved["type"])
        unknown = set(shapes(saved)) - {shape for other in alike for shape in shapes(other)}
        assert {path for path, _ in unknown if not any(key in path for key in NOT_IN_REAL_EXPORTS)} == set()
        versions = {key: value for key, value in saved.items() if key.lower().endswith("migrationversion")}
        assert versions == {key: alike[0][key] for key in versions} != {}


class SavedObjectsApi(BaseHTTPRequestHandler):
    """Answers as the import API is documented to."""

    def do_GET(self):
        self.answer(200, self.server.status)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        form = email.message_from_bytes(f"Content-Type: {self.headers['content-type']}\n\n".encode() + body)
        [part] = form.get_payload()
        is_file = part.get_param("name", header="content-disposition") == "file"
        if not (
            self.headers[f"{self.server.prefix}-xsrf"] and is_file and part.get_filename().endswith(".ndjson")
        ):
            return self.answer(400, {"message": "Request must contain an xsrf header and a file."})
        self.server.imports.append((self.path, self.headers, parse(part.get_payload())))
        return self.answer(*self.server.outcome)

    def answer(self, status, body):
        self.send_response(status)
        if not self.server.status:
            self.send_header(f"{self.server.prefix}-name", "test")
        self.send_header("location", "/login")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def api():
    with HTTPServer(("127.0.0.1", 0), SavedObjectsApi) as server:
        server.prefix, server.status, server.imports, server.outcome = "kbn", {}, [], (200, {"success": True})
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("behind_proxy", [False, True])
@pytest.mark.parametrize(
    ("program", "prefix", "version"), [("kibana", "kbn", "9.1.0"), ("opensearch", "osd", "3.5.0")]
)
def test_install_detects_the_program_and_imports_its_form(api, program, prefix, version, behind_proxy):
    api.prefix, api.status = prefix, {"version": {"number": version}} if behind_proxy else {}
    result = dashboards("install", *EVERY_PANEL, "--dashboards-url", api.url)
    [(path, _, objects)] = api.imports
    assert path == "/api/saved_objects/_import?overwrite=true"
    assert objects == exported(program, *EVERY_PANEL)
    assert result.stdout == f"{api.url}/app/dashboards#/view/{objects[-1]['id']}\n"


def test_install_takes_a_space_a_tenant_and_credentials_that_it_never_prints(api, monkeypatch):
    monkeypatch.setenv("SPELLOUT_API_KEY", "c2VjcmV0")
    result = dashboards("install", "--dashboards-url", f"{api.url}/s/search/", "--tenant", "global")
    [(path, headers, _)] = api.imports
    assert path.startswith("/s/search/api/")
    assert (headers["authorization"], headers["securitytenant"]) == ("ApiKey c2VjcmV0", "global")
    assert "c2VjcmV0" not in result.output
    assert "/app/dashboards?security_tenant=global#/view/" in result.stdout


def test_the_link_leads_to_the_copy_that_a_second_space_gets(api):
    view, *_, dashboard = exported("kibana")
    results = [
        {"type": saved["type"], "id": saved["id"], "destinationId": f"new-{saved['type']}"}
        for saved in (view, dashboard)
    ]
    api.outcome = 200, {"success": True, "successResults": results}
    printed = dashboards("install", "--dashboards-url", f"{api.url}/s/second").stdout
    assert printed == f"{api.url}/s/second/app/dashboards#/view/new-dashboard\n"


@pytest.mark.parametrize(
    ("outcome", "message"),
    [
        (
            (
                200,
                {
                    "success": False,
                    "errors": [{"type": "dashboard", "id": "x", "error": {"type": "conflict"}}],
                },
            ),
            "dashboard x: conflict",
        ),
        ((422, {"message": "belongs to a more recent version"}), "more recent version"),
        ((200, "<html>"), "did not import"),
        ((401, {}), "SPELLOUT_API_KEY"),
        ((302, {}), "redirects"),
        ((503, {}), "not ready"),
    ],
)
def test_a_failed_import_is_explained(api, outcome, message):
    api.outcome = outcome
    with pytest.raises(EngineError, match=message):
        dashboards("install", "--dashboards-url", api.url)


def test_nothing_is_sent_to_another_kind_of_server(api):
    api.status = {"error": "no handler found"}
    with pytest.raises(EngineError, match="does not answer like Kibana"):
        dashboards("install", "--dashboards-url", api.url)
    assert api.imports == []


def test_a_server_that_is_down_is_named(api):
    api.shutdown()
    api.server_close()
    with pytest.raises(EngineError, match=f"{api.url} did not answer"):
        dashboards("install", "--dashboards-url", api.url)
