"""Files as a release wrote them. They are never regenerated: a new format gets a new folder."""

import json
from pathlib import Path

import numpy as np
import pytest

from spellout import Annotator, Document
from spellout.indexed.fields import index_fields
from spellout.model.decisions import Decision, read_decisions
from spellout.model.decisions.history import read_history
from spellout.model.folder import Readable, load, read_evidence, read_readable
from spellout.model.public import read_public
from spellout.setup.mapping import completed
from spellout.setup.pipelines import recorded_targets, with_target
from spellout.setup.record import Record
from spellout.setup.targets import Index

ROOT = Path(__file__).resolve().parents[2]
STORED = ROOT / "tests/stored/format-1"
SECOND = ROOT / "tests/stored/format-2"
THIRD = ROOT / "tests/stored/format-3"


each_model = pytest.mark.parametrize(
    "folder", [STORED, SECOND, THIRD], ids=["with a context model", "with sections", "with a language"]
)


@each_model
def test_a_trained_model_opens_with_every_entry(folder):
    id, model = load(folder / "model")
    version = folder / "model/versions" / id
    senses = json.loads((version / "senses.json").read_text())
    assert json.loads(json.dumps(model.lexicon.senses)) == senses != []
    assert model.lexicon.facts.definitions.tolist() == np.load(version / "definitions.npy").tolist()
    words = json.loads((version / "words.json").read_text())
    assert set(words.get("ordinary", ())) <= model.lexicon.ordinary_words
    assert words.get("forms", {}).items() <= model.lexicon.forms.items()


@each_model
def test_a_trained_model_gives_the_meanings_that_it_gave(folder):
    """Later rules may be more or less sure, so a few answers may come or go. None may turn into another."""
    annotator, pairs = Annotator.load(folder / "model"), []
    for row in map(json.loads, (folder / "indexed.jsonl").read_text().splitlines()):
        [fresh] = index_fields(annotator, [Document("", {"body": row["body"]}, row.get("space"))])
        if row["spellout"]["pairs"]:
            pairs.append((row["spellout"]["pairs"], fresh["pairs"]))
    assert all(now in (was, []) for was, now in pairs)
    assert sum(now == was for was, now in pairs) >= 0.8 * len(pairs) > 0


def test_a_model_of_format_3_keeps_its_fields_languages_and_word_probabilities():
    _, model = load(THIRD / "model")
    assert (model.fields, model.languages, model.section_field) == (("title", "body"), ("en",), "space")
    assert (model.lexicon.forms["qf"], "note" in model.lexicon.ordinary_words) == ("QF", True)
    assert read_evidence(THIRD / "model").acronyms["QF"].sentences


def test_decisions_open_whole():
    assert set(read_decisions(STORED / "model")) == {
        Decision("XQ", "xenon quill", "approved", "=A pen", "https://example.com/xq"),
        Decision("WZ", "", "rejected"),
        Decision("YH", "yellow hat", "draft"),
    }


def test_scoped_decisions_and_their_history_open_whole():
    standing = [
        Decision("XQ", "xenon quill", "approved", "=A pen", always=True),
        Decision("ZB", "zone budget", "rejected", section="plant"),
    ]
    assert read_decisions(SECOND / "model") == standing
    first, second, undo = read_history(SECOND / "model")
    assert (first.by, first.before, first.after) == ("curator", [], standing)
    assert (undo.undoes, undo.before) == (second.number, [Decision("WZ", "", "rejected")])


def test_what_learn_was_told_and_what_it_kept_for_curators_open_whole():
    model = SECOND / "model"
    annotator, usage = Annotator.load(model), read_evidence(model).acronyms["QF"]
    assert (annotator.section_field, annotator.thread_field) == ("space", "ticket")
    assert read_readable(model) == Readable("wiki", {"term": {"open": True}})
    assert (usage.mentions, usage.documents) == (186, 123)
    assert {s.text[s.start : s.end].lower() for s in usage.sentences} == {
        "qf",
        "quartz filter",
        "quota forecast",
    }


def test_public_meanings_open_whole():
    first, *others = read_public(STORED / "public.jsonl")
    assert (first.acronym, first.meaning, first.popularity) == ("QF", "quartz filter", 0.5)
    assert (list(first.context.values()), first.variants, len(others)) == ([1], ("quartz filter unit",), 7)


@pytest.mark.parametrize(
    ("folder", "record"),
    [
        (STORED, Record(("title", "body"), True, "theirs")),
        (SECOND, Record(("title", "body"), True, expand=True, section_field="space", thread_field="ticket")),
    ],
)
def test_an_index_that_was_set_up_keeps_its_record_and_its_fields(folder, record):
    mappings = json.loads((folder / "mappings.json").read_text())
    assert Record.in_mappings(mappings) == record
    # An engine refuses to change a field that it has mapped, though it takes new sub-fields.
    today = json.loads((ROOT / "es_templates/mapping.json").read_text())["properties"]
    # Those of the former expansion stay where they are mapped, and no new index gets them.
    kept = completed(mappings, record.fields)["properties"]
    today |= {name: kept[name] for name in kept.keys() & {"implied", "expansions"}}
    for name, field in mappings["properties"]["spellout"]["properties"].items():
        assert field | {"fields": None} == today[name] | {"fields": None}
        assert field.get("fields", {}).items() <= today[name].get("fields", {}).items()


def test_a_recorded_target_opens_whole_and_is_found_under_its_name():
    stored = json.loads((ROOT / "tests/stored/format-3/target.json").read_text())
    (target,) = recorded_targets(stored)
    assert (target.record, target.checked) == (Record(("title", "body"), True, expand=True), ("logs-*",))
    assert [target.reaches(Index(name)) for name in ("logs-may", "logs-old", "wiki")] == [True, False, False]
    assert with_target(target, stored) == []
