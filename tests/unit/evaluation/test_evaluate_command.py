import json
import sys
from pathlib import Path

import pytest

from spellout.cli.main import main
from spellout.evaluation import evaluate
from spellout.evaluation.results import METHODS
from tests.support.wiki import WIKI, write_rows

REPORT = Path("spellout-evaluation.html")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives what was printed. A failure is a SystemExit with its message."""
    monkeypatch.chdir(tmp_path)
    write_rows(tmp_path / "wiki.jsonl", WIKI)
    (tmp_path / "empty.jsonl").touch()

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["spellout", "evaluate", *map(str, arguments)])
        try:
            main()
        except SystemExit as stop:
            if stop.code:
                raise
        return capsys.readouterr()

    return run


def test_with_no_labels_it_scores_every_method_and_writes_only_the_report(run, company_file, tmp_path):
    before = set(tmp_path.iterdir())
    found = json.loads(run(company_file, "--no-public", "--hold-out", 0.2, "--json").out)
    assert list(found["methods"]) == list(METHODS)
    assert found["documents_learned"] + found["documents_asked"] == 800
    f1 = {name: scores["all"]["f1"] for name, scores in found["methods"].items()}
    assert f1["spellout"] > max(f1["most defined"], f1["synonyms"]) + 0.1
    at = {each["min_confidence"]: each for each in found["thresholds"]}
    own = found["methods"]["spellout"]["all"]
    shown = at[found["min_confidence"]]
    assert (shown["answered"], shown["precision"]) == (own["answered"], own["precision"])
    assert at[0.5]["coverage"] > at[0.95]["coverage"]
    assert found["recommendation"]["sentence"] in REPORT.read_text(encoding="utf-8")
    assert set(tmp_path.iterdir()) - before == {tmp_path / REPORT}
    assert REPORT.read_text(encoding="utf-8").count("<svg") == 3


def test_a_thin_corpus_with_labels_gets_what_can_be_had_and_notes_on_the_rest(run, monkeypatch):
    monkeypatch.setattr(evaluate, "find_spec", lambda name: None)
    case = {"text": "The SLA promises a response.", "start": 4, "end": 7, "acronym": "SLA"}
    labels = [case | {"meanings": [meaning]} for meaning in ("service level agreement", "sea lane area")]
    printed = run("wiki.jsonl", "--labelled", write_rows(Path("labels.jsonl"), labels))
    assert printed.out.splitlines()[3].split()[:4] == ["spellout", "0.500", "0.500", "0.500"]
    assert "fair sample" in printed.out
    assert printed.out.splitlines()[-1].startswith("Try it on a copy")
    for note in ("figures are rough", "Li et al.'s methods are left out", "gensim"):
        assert note in printed.err
    assert "sea lane area" in REPORT.read_text(encoding="utf-8")


def test_the_headline_is_the_recommendation_and_only_acronyms_can_go_unanswered(run, monkeypatch):
    monkeypatch.setattr(evaluate, "find_spec", lambda name: None)
    monkeypatch.setattr(evaluate, "THRESHOLDS", (0.5, 0.7))
    acronym = {"text": "The SLA promises a response.", "start": 4, "end": 7, "acronym": "SLA"}
    shouted = {"text": "The NOTE is on the door.", "start": 4, "end": 8, "acronym": "NOTE", "meanings": []}
    labels = write_rows(Path("labels.jsonl"), [acronym | {"meanings": ["service level agreement"]}, shouted])
    found = json.loads(run("wiki.jsonl", "--labelled", labels, "--json").out)
    assert found["min_confidence"] == found["recommendation"]["min_confidence"] == 0.7
    assert [each["coverage"] for each in found["thresholds"]] == [1, 1]
    report = REPORT.read_text(encoding="utf-8")
    assert "--min-confidence 0.7</code>, as recommended" in report
    assert "whole 95% interval of precision is 90% or more" in report


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("", "DOCS or --index"),
        ("wiki.jsonl", "Too few definitions"),
        ("empty.jsonl", "no text to learn from"),
        ("wiki.jsonl --hold-out 1", "between 0 and 1"),
        ("wiki.jsonl --min-confidence 2", "from 0 to 1"),
        ("wiki.jsonl --hold-out 0.5 --labelled empty.jsonl", "nothing is held out"),
        ("wiki.jsonl --labelled empty.jsonl", "no labelled case"),
        ("wiki.jsonl --report wiki.jsonl", "ends in .html"),
        ("wiki.jsonl --report gone/report.html", "does not exist"),
    ],
)
def test_bad_input_gives_a_sentence_and_no_report(run, arguments, complaint):
    with pytest.raises(SystemExit, match=f"^Error: .*{complaint}"):
        run(*arguments.split())
    assert not REPORT.exists()
