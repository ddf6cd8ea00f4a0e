"""Files as a release wrote them. They are never regenerated: a new format gets a new folder."""

import json
from pathlib import Path

import pytest

from spellout import Annotator, Document
from spellout.indexed.bookkeeping import marked
from spellout.indexed.fields import index_fields, same_annotation
from spellout.model.decisions import Decision, read_decisions
from spellout.model.public import read_public
from spellout.setup.record import Record

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests/stored/format-1"


def test_a_trained_model_with_a_context_model_gives_the_fields_that_it_gave():
    annotator = Annotator.load(STORED / "model")
    for row in map(json.loads, (STORED / "indexed.jsonl").read_text().splitlines()):
        [fresh], stored = index_fields(annotator, [Document("", {"body": row["body"]})]), row["spellout"]
        assert same_annotation(stored | {"status": marked(stored["status"])}, fresh)
        was, now = ([mention["confidence"] for mention in own["mentions"]] for own in (stored, fresh))
        assert now == pytest.approx(was, abs=0.05)


def test_decisions_open_whole():
    assert set(read_decisions(STORED / "model")) == {
        Decision("XQ", "xenon quill", "approved", "=A pen", "https://example.com/xq"),
        Decision("WZ", "", "rejected"),
        Decision("YH", "yellow hat", "draft"),
    }


def test_public_meanings_open_whole():
    first, *others = read_public(STORED / "public.jsonl")
    assert (first.acronym, first.meaning, first.popularity) == ("QF", "quartz filter", 0.5)
    assert (list(first.context.values()), first.variants, len(others)) == ([1], ("quartz filter unit",), 7)


def test_an_index_that_was_set_up_keeps_its_record_and_its_fields():
    mappings = json.loads((STORED / "mappings.json").read_text())
    assert Record.in_mappings(mappings) == Record(("title", "body"), True, "theirs")
    # An engine refuses to change a field that it has mapped, though it takes new sub-fields.
    today = json.loads((ROOT / "es_templates/mapping.json").read_text())["properties"]
    for name, field in mappings["properties"]["spellout"]["properties"].items():
        assert field | {"fields": None} == today[name] | {"fields": None}
        assert field.get("fields", {}).items() <= today[name].get("fields", {}).items()
