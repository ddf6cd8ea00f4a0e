"""`learn`, `rollback`, `annotate` and `explain`, through the entry point but in this process."""

import io
import json
import re
import sys
from typing import NamedTuple

import pytest

from spellout import Annotator
from spellout.cli.main import main
from spellout.corpus import json_rows
from spellout.errors import InputError
from spellout.model import folder
from tests.support.wiki import WIKI, write_rows

PATCHING = "Install the latest SP and reboot."
SITES = "Upload it to the SP document library."


class Outcome(NamedTuple):
    # Python prints a status that is text, and exits with 1.
    status: int | str
    stdout: str
    stderr: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def meanings(self):
        return [mention["meaning"] for row in self.rows for mention in row["mentions"]]


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("SPELLOUT_MODEL", raising=False)
    write_rows(tmp_path / "wiki.jsonl", WIKI)
    write_rows(tmp_path / "new.jsonl", [{"id": 7, "body": PATCHING}, {"id": "8", "title": SITES}])
    (tmp_path / "bad.jsonl").write_text('{"id": "1", "body": "An SLA."}\n{"id": "2", "body": \n')

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spellout", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit:
            main()
        return Outcome(exit.value.code, *capsys.readouterr())

    return run


def test_ten_documents_give_a_working_model_and_a_note_that_it_is_thin(run):
    learned = run("learn", "wiki.jsonl")
    assert learned.status == 0
    assert "from 10 documents" in learned.stdout
    assert "this model is thin" in learned.stderr
    assert run("annotate", "new.jsonl").meanings == ["service pack", "SharePoint"]


def test_the_fields_of_the_model_are_the_default(run, tmp_path):
    write_rows(tmp_path / "pages.jsonl", [{"id": row["id"], "content": row["body"]} for row in WIKI])
    write_rows(tmp_path / "page.jsonl", [{"content": PATCHING, "body": SITES}])
    run("learn", "pages.jsonl", "--fields", "content")
    assert run("learn", "pages.jsonl").status == 0
    assert run("annotate", "page.jsonl").meanings == ["service pack"]


@pytest.mark.parametrize("file", ["senses.json", "term_weights.npy"])
def test_a_full_disk_is_named(run, tmp_path, monkeypatch, file):
    write_model = folder.write_model

    def write_to_a_full_disk(model, draft):
        (draft / file).symlink_to("/dev/full")
        write_model(model, draft)

    monkeypatch.setattr(folder, "write_model", write_to_a_full_disk)
    assert f"The disk is full ({tmp_path / 'spellout-model'})" in run("learn", "wiki.jsonl").status


@pytest.mark.parametrize("before", [b"", b'{"body": "An SLA."}\n'])
def test_a_line_past_the_limit_is_refused_unread(monkeypatch, before):
    monkeypatch.setattr(json_rows, "MAX_LINE_BYTES", 2**20)
    stream = io.BytesIO(before + b'{"body": "' + b"x" * 2**23 + b'"}')
    with pytest.raises(InputError, match=f"line {1 + bool(before)}: longer than the limit of 1 MiB"):
        list(json_rows.json_lines_file(stream, "huge.jsonl"))
    assert stream.tell() < 2**21


def test_the_shape_of_a_line(run, wiki_model, monkeypatch):
    monkeypatch.setenv("SPELLOUT_MODEL", str(wiki_model))
    first = run("annotate", "new.jsonl").rows[0]
    assert 0.5 <= first["mentions"][0].pop("confidence") <= 1
    mention = {"field": "body", "start": 19, "end": 21, "acronym": "SP", "meaning": "service pack"}
    assert first == {
        "id": "7",
        "mentions": [mention | {"source": "corpus"}],
        "definitions": [],
        "truncated": False,
    }


def test_annotate_needs_no_model_and_reads_the_named_fields(run, tmp_path):
    row = {"body": "DNS", "page": {"text": "A xenon quill (XQ) has no CEO."}}
    outcome = run("annotate", write_rows(tmp_path / "own.jsonl", [row]), "--fields", "page.text")
    assert outcome.meanings == ["xenon quill", "chief executive officer"]


def test_min_confidence_decides_where_it_abstains(run, wiki_model, tmp_path):
    rows = write_rows(tmp_path / "bare.jsonl", [{"body": "What about the SP?"}])

    def mention(least):
        [row] = run("annotate", rows, "--model", wiki_model, "--min-confidence", least).rows
        return row["mentions"][0]

    guess = mention(0)
    assert guess["meaning"] is not None
    assert mention(guess["confidence"]) == guess
    assert mention(guess["confidence"] + 0.001) == guess | {"meaning": None, "source": None}


def test_explain_shows_the_answer_its_rivals_and_the_evidence(run, wiki_model):
    answer, header, best, *rivals = run("explain", SITES, "--model", wiki_model).stdout.splitlines()
    assert answer.startswith("SP: SharePoint (confidence ")
    assert header.split()[0] == "candidate"
    assert best.split()[0] == "SharePoint"
    assert "library" in best
    assert any("service pack" in line for line in rivals)
    [[explanation]] = run("explain", f"\udcff{SITES}", "--json", "--model", wiki_model).rows
    assert (explanation["meaning"], explanation["spans"]) == ("SharePoint", [[18, 20]])
    assert run("explain", "Nothing here.", "--json", "--model", wiki_model).rows == [[]]


def test_rollback_brings_back_the_earlier_answers(run, model):
    before = run("annotate", "new.jsonl", "--model", model).stdout
    assert run("learn", "new.jsonl", "--no-public", "--force", "--model", model).status == 0
    assert run("annotate", "new.jsonl", "--model", model).meanings == [None, None]
    assert run("rollback", "--model", model).status == 0
    assert run("annotate", "new.jsonl", "--model", model).stdout == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("learn wiki.jsonl bad.jsonl --model model", "bad.jsonl, line 2"),
        ("learn absent.jsonl --model model", "absent.jsonl does not exist"),
        ("learn wiki.jsonl --fields text --model model", "no text in text"),
        ("learn wiki.jsonl --glossary absent.csv --model model", "absent.csv does not exist"),
        ("learn wiki.jsonl --public wiki.jsonl --model model", "not a file of public meanings"),
        ("learn wiki.jsonl --language klingon --model model", "no language 'klingon'"),
        ("learn wiki.jsonl --language= --model model", "no language ''"),
        ("learn wiki.jsonl --model wiki.jsonl", "wiki.jsonl is a file"),
        ("learn --model model", "either DOCS or --index"),
        ("rollback --model model", "no earlier model"),
        ("annotate bad.jsonl --model model", "bad.jsonl, line 2"),
        ("annotate absent.jsonl", "absent.jsonl does not exist"),
        ("annotate new.jsonl --model absent", "no model in absent"),
        ("annotate new.jsonl --fields ,", "names no field"),
        ("annotate new.jsonl --min-confidence 80", "from 0 to 1"),
        ("explain SP --model wiki.jsonl", "no model in wiki.jsonl"),
    ],
)
def test_a_failure_is_one_sentence_and_leaves_the_model(run, model, command, cause):
    before = Annotator.load(model).model_id
    status = run(*command.split()).status
    assert re.fullmatch(r"Error: .+; .+\.", status)
    assert cause in status
    assert Annotator.load(model).model_id == before


def test_annotate_goes_on_past_a_bad_file_in_a_folder_and_then_fails(run, wiki_model):
    outcome = run("annotate", ".", "--model", wiki_model)
    assert [row["id"] for row in outcome.rows] == ["1", "7", "8", *(row["id"] for row in WIKI)]
    assert "bad.jsonl, line 2" in outcome.stderr
    assert outcome.status.startswith("Error: 1 file could not be read")


def test_help_cuts_no_summary_short_and_the_version_is_shown(run):
    assert not re.search(r"(?m)\w\.\.\.$", run("--help").stdout)
    assert re.fullmatch(r"spellout \d+\.\d+\S*\n", run("--version").stdout)


def test_section_and_thread_fields_are_kept_until_they_are_given_again(run, tmp_path):
    write_rows(tmp_path / "wiki.jsonl", [row | {"space": "it"} for row in WIKI])

    def fields_after(*options):
        outcome, annotator = run("learn", "wiki.jsonl", *options), Annotator.load("spellout-model")
        return annotator.section_field, annotator.thread_field, "check --thread-field" in outcome.stderr

    assert fields_after("--section-field", "space", "--thread-field", "typo") == ("space", "typo", True)
    assert fields_after("--thread-field", "") == ("space", None, False)
