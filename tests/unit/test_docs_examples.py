"""What the manual shows is run, or else put to the code that would read it."""

import doctest
import json
import re
import shlex

import pytest
from typer.testing import CliRunner

from spellout import Annotator
from spellout.cli.main import app
from spellout.evaluation.labelled import read_labels
from spellout.evaluation.queries import read_queries
from spellout.model.decisions import read_decisions
from spellout.model.public import read_public
from tests.support import command_reference
from tests.support.manual import PAGES, ROOT, blocks, code_spans, prose, rows, section

DOCS = ROOT / "docs"
WRITTEN = [page for page in PAGES if page != command_reference.PAGE]
COMMANDS = {context.command_path: context.command for context in command_reference.contexts()}


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


def command_lines(script):
    """The arguments of each call of spellout."""
    for line in script.replace("\\\n", " ").splitlines():
        if call := re.search(r"(?:^|[ /])spellout ([a-z].*)", line.partition(" # ")[0]):
            yield shlex.split(re.split(" [>&|]", call[1])[0])


def fault_in(arguments, *, is_whole):
    """A command in a sentence may leave out arguments, and have placeholders for values."""
    path, rest = "spellout", list(arguments)
    while hasattr(COMMANDS[path], "commands") and rest:
        path += f" {rest.pop(0)}"
        if path not in COMMANDS:
            return f"there is no command {path}"
    if is_whole:
        try:
            COMMANDS[path].make_context(path, rest)
        except Exception as error:
            return str(error) or repr(error)
    unknown = {word for word in rest if word.startswith("--")} - options_of(COMMANDS[path])
    return f"{path} has no {min(unknown)}" if unknown else None


def options_of(command):
    return {form for parameter in command.params for form in (*parameter.opts, *parameter.secondary_opts)}


@each_page([page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for code in blocks(page, "python"):
        if code.startswith(">>>"):
            example = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs
        else:
            exec(code, names)


@each_page(WRITTEN)
def test_command_lines_parse(page):
    whole = [line for script in blocks(page, "sh") for line in command_lines(script)]
    spans = [span.removeprefix("spellout ").split() for span in code_spans(prose(page))]
    named = [words for words in spans if f"spellout {words[0]}" in COMMANDS]
    named += [line for span in code_spans(prose(page)) for line in command_lines(span)]
    faults = [fault_in(line, is_whole=True) for line in whole]
    faults += [fault_in(line, is_whole=False) for line in named]
    assert list(filter(None, faults)) == []

    lone_options = {words[0] for words in spans if words[0].startswith("--")}
    assert lone_options <= set().union(*map(options_of, COMMANDS.values()))


@pytest.mark.parametrize("name", ["learning.md", "glossary.md", "how-it-works.md"])
def test_opening_examples_that_need_no_engine_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPELLOUT_MODEL", raising=False)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    results = [CliRunner().invoke(app, line) for line in command_lines(blocks(DOCS / name, "sh")[0])]
    assert [result.output for result in results if result.exit_code] == []
    assert "service pack" in results[1].stdout


@pytest.mark.parametrize(
    "line",
    [
        "spellout lean docs",
        "spellout setup wiki --expnd  # a slip",
        "TOKEN=1 .venv/bin/spellout serve --port many &",
        "spellout glossary add SP > out",
    ],
)
def test_the_check_of_command_lines_finds_faults(line):
    (arguments,) = command_lines(line)
    assert fault_in(arguments, is_whole=True)


@each_page(WRITTEN)
def test_make_targets_exist_and_json_is_valid(page):
    targets = re.findall(r"(?m)^([a-z-]+):", (ROOT / "Makefile").read_text())
    assert set(re.findall(r"(?m)(?:^|`)make ([a-z-]+)", page.read_text("utf-8"))) <= set(targets)
    for code in blocks(page, "json"):
        for value in re.split(r"\n(?=\{)", code):
            json.loads(value)


def test_the_sample_files_are_read(tmp_path):
    def saved(name, page, language, holding):
        (content,) = (code for code in blocks(DOCS / page, language) if holding in code)
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    saved("glossary.csv", "glossary.md", "csv", "acronym")
    assert [(each.always, each.section) for each in read_decisions(tmp_path)] == [(False, ""), (True, "it")]
    (meaning,) = read_public(saved("public.jsonl", "learning.md", "json", "credit"))
    assert meaning.meaning == "service pack"
    (query,) = read_queries(saved("queries.jsonl", "searching.md", "json", "relevant"))
    assert query.relevant == {"doc-7": 2, "doc-9": 1}
    assert read_labels(saved("labels.jsonl", "glossary.md", "json", "meanings"), ("title", "body"))


def test_the_examples_of_detection_hold():
    annotate = Annotator.load().annotate
    table = rows(section("how-it-works.md", "Finding acronyms and definitions"))
    definitions = [example for kind, cell in table if cell.startswith("`") for example in code_spans(cell)]
    assert definitions and [text for text in definitions if not annotate(text).definitions] == []

    examples = {kind: cell.replace("`", "").split(", ") for kind, cell in table}
    for kind in ("Acronyms", "Other forms of one"):
        assert [text for text in examples[kind] if not annotate(f"See the {text} here").mentions] == []
    for kind in ("Words and shouting, passed over", "Look-alikes, passed over", "Code, passed over"):
        assert [text for text in examples[kind] if annotate(f"See {text} here").mentions] == []
