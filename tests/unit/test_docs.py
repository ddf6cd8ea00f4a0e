import re
import shutil
from urllib.parse import unquote

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.keeper.state import State
from spellout.service.live_model import LiveModel
from spellout.service.metrics import Metrics
from tests.support import command_reference
from tests.support.manual import PAGES, ROOT, code_spans, prose, rows, section

COMMANDS = {context.command_path: context.command for context in command_reference.contexts()}


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?![a-z]+:)([^)\s]+)", re.sub("`[^`\n]*`", "", prose(page))):
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and target.suffix == ".md" and anchor not in anchors(target)):
            yield link


def test_the_command_reference_is_current():
    is_current = command_reference.PAGE.read_text(encoding="utf-8") == command_reference.page()
    assert is_current, "run `python -m tests.support.command_reference`"


def test_help_lists_every_command_once_and_the_main_path_first():
    listed = re.findall(r"(?m)^  ([a-z]+)  ", CliRunner().invoke(app, ["--help"]).stdout)
    assert listed[:2] == ["setup", "run"]
    assert sorted(listed) == sorted(COMMANDS["spellout"].commands)


def test_every_command_option_and_argument_has_help():
    lacking = [path for path, command in COMMANDS.items() if not command.help]
    lacking += [
        f"{path} {parameter.opts[0]}"
        for path, command in COMMANDS.items()
        for parameter in command.params
        if not (parameter.help or parameter.hidden)
    ]
    assert lacking == []


@pytest.mark.parametrize(
    "usage",
    [
        "demo docs",
        "learn docs --index --fields --glossary --no-public --context --query --model --url",
        "annotate docs --min-confidence --workers --model",
        "explain text --json --model",
        "serve --port --model",
        "run index --port --learn-every --query --all-readable --model --url",
        "local.start --port --annotator",
        "local.stop",
        "plugin.build --engine-home",
        "setup index --fields --no-plugin --dry-run --url",
        "pause index --url",
        "resume index --url",
        "teardown index --url",
        "index index docs --model --url",
        "reindex index --to --watch --verify --slice --dry-run --model --url",
        "search index query --exact --json --url",
        "status index --json --check --model --url",
        "glossary.list --json --model",
        "glossary.import file --model",
        "glossary.export --model",
        "glossary.approve --model",
        "glossary.reject --model",
        "public.build dumps",
        "public.fetch acronyms",
        "dashboards.export",
        "dashboards.install",
        "evaluate",
    ],
)
def test_the_interface_that_scripts_rely_on_is_there(usage):
    name, *parameters = usage.split()
    command = COMMANDS[f"spellout {name.replace('.', ' ')}"]
    assert set(parameters) <= {form for parameter in command.params for form in parameter.opts}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    assert list(broken_links(page)) == []


def test_the_link_check_finds_missing_pages_and_headings(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# The `top`\n[a](#the-top) [b](page.md#end) [c](gone.md) [d](https://example.com/e.md)")
    assert list(broken_links(page)) == ["page.md#end", "gone.md"]


def test_the_pages_that_the_source_names_exist():
    files = [ROOT / "Makefile", *(ROOT / "docker").iterdir(), *(ROOT / "plugin").rglob("*.java")]
    files += [path for folder in ("indexer", "benchmarks") for path in (ROOT / folder).rglob("*.py")]
    named = {name for path in files for name in re.findall(r"docs/[\w-]+\.md", path.read_text("utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []


@pytest.mark.parametrize("name", ["development.md", "how-it-works.md"])
def test_the_source_that_the_pages_name_exists(name):
    spans = code_spans(prose(ROOT / "docs" / name))
    paths = [span for span in spans if re.fullmatch(r"\.?\w+/[\w./]*", span)]
    homes = (ROOT, ROOT / "indexer/spellout")
    assert paths and [path for path in paths if not any((home / path).exists() for home in homes)] == []


def test_the_documented_metrics_and_alerts_are_the_real_ones(wiki_model, tmp_path):
    folder = shutil.copytree(wiki_model, tmp_path / "model")
    State("wiki", table_confirmed=1).save(folder)
    exposed = Metrics(LiveModel(folder, True, target="wiki")).exposition().decode()
    metrics = {name for name in re.findall(r"# TYPE (\w+)", exposed) if not name.endswith("_created")}
    alerts = re.findall(r"alert: (\w+)", (ROOT / "deploy/alerts.yaml").read_text())
    documented = {row[0].strip("`") for row in rows(section("operations.md", "Metrics and alerts"))}
    assert documented == {*metrics, *alerts}


def test_the_stored_formats_name_every_file_of_a_model_folder():
    stored = ROOT / "tests/stored"
    folders = [*stored.glob("*/model"), stored / "format-3/kept", stored / "format-3/answers"]
    names = {re.sub(r"keeper-\w+", "keeper-*", path.name) for each in folders for path in each.glob("[!.]*")}
    text = section("operations.md", "Stored formats")
    assert "answers.json" in names and [name for name in names if name not in text] == []
