"""The public API is a promise. A pin here may grow, but nothing in it may go or change."""

import dataclasses
import inspect
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import pytest

import spellout
from spellout import Annotator, Document, InputError
from spellout.learning import learn as learning
from spellout.model.folder import load
from tests.support.wiki import WIKI, write_rows
from tests.unit.core.corpora import documents, filler, meanings_of

ROOT = Path(__file__).resolve().parents[3]
PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
RECORDS = {
    "Document": "id fields section thread",
    "Annotation": "id mentions definitions truncated",
    "Mention": "field start end acronym meaning confidence source",
    "Definition": "acronym meaning",
    "Explanation": "acronym meaning confidence source reason spans candidates",
    "Candidate": "meaning source score features shared_words proposed_by",
    "Resolution": "text acronyms",
    "ResolvedAcronym": "acronym start end meaning confidence candidates is_written_out",
    "Reading": "meaning probability source description url proposed_by defined_in",
    "Citation": "document_id title sentence",
    "Summary": "model_id documents acronyms meanings is_thin",
}
ERRORS = ["SpelloutError", "InputError", "ModelError", "EngineError", "InstallError"]


def call_of(function):
    parameters = inspect.signature(function).parameters.values()
    return str(inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters]))


def test_the_public_names():
    functions = ["highlight", "learn", "search_query"]
    assert spellout.__all__ == dir(spellout) == sorted([*RECORDS, *ERRORS, "Annotator", *functions])
    assert all(re.search(rf"`{name}\b", PAGE) for name in spellout.__all__)
    assert all(issubclass(getattr(spellout, name), spellout.SpelloutError) for name in ERRORS)
    assert not hasattr(spellout, "Resolver")


@pytest.mark.parametrize(("name", "fields"), RECORDS.items())
def test_the_fields_of_each_record(name, fields):
    public = [field.name for field in dataclasses.fields(getattr(spellout, name)) if field.repr]
    assert public == fields.split()
    assert f"| `{name}` | `{fields.replace(' ', '`, `')}` |" in PAGE


def test_the_signatures():
    members = {name: getattr(Annotator, name) for name in dir(Annotator) if not name.startswith("_")}
    for name in ("model_id", "fields", "section_field", "thread_field", "search_table", "resolver"):
        assert isinstance(members.pop(name), property | cached_property)
    assert {name: call_of(member) for name, member in members.items()} == {
        "load": "(folder=None, *, min_confidence=None)",
        "annotate": "(self, text)",
        "annotate_documents": "(self, documents)",
        "explain": "(self, text, *, section=None)",
        "resolve": "(self, text, *, section=None, cite=False)",
        "rewrite": "(self, query, *, fields=None)",
        "spell_out_chunks": "(self, text, split, *, title='', section=None)",
        "spell_out": "(self, text)",
        "spell_out_documents": "(self, documents)",
        "with_decisions": "(self, decisions)",
    }
    assert call_of(spellout.learn) == (
        "(documents, folder, *, fields=('title', 'body'), section_field=None, thread_field=None, "
        "glossary=None, starter=True, public=(), language=None, context='tfidf', "
        "encoder='Xenova/all-MiniLM-L6-v2', force=False)"
    )
    assert (
        call_of(spellout.search_query) == "(text, fields=('title', 'body'), *, exact=False, nested_in=None)"
    )


def test_heavy_libraries_load_only_when_they_are_needed(wiki_model):
    script = """
import sys, spellout, spellout.cli.main
heavy = {"numpy", "scipy", "lightgbm", "spacy", "elasticsearch", "opensearchpy", "httpx", "rich", "asyncio"}
print(sorted(heavy.intersection(sys.modules)))
spellout.Annotator.load(sys.argv[1]).explain("Install the SP.")
print(sorted(heavy.intersection(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", script, wiki_model], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["[]", "['numpy']"], done.stderr


def test_files_and_documents_give_the_same_model_in_silence(tmp_path, capsys):
    rows = write_rows(tmp_path / "wiki.jsonl", WIKI)
    pages = (Document(row["id"], {"title": row["title"], "body": row["body"]}) for row in reversed(WIKI))
    ids = {spellout.learn(source, tmp_path / "model").model_id for source in (str(rows), pages)}
    assert len(ids) == 1
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("kind", [list, iter])
def test_a_sample_does_not_make_chance_look_like_evidence(tmp_path, monkeypatch, kind):
    """Every page has the phrase, so it says nothing about the acronym, however few pages are sampled."""
    settings = learning.Settings
    monkeypatch.setattr(learning, "Settings", lambda **given: settings(**given, sample_megabytes=0.005))
    pages = [f"{page} The zinc bracket rack is full, like the ZBR." for page in filler(300)]
    spellout.learn(kind(documents([*pages, "A quartz filter (QF)."])), tmp_path, starter=False)
    lexicon = load(tmp_path)[1].lexicon
    assert not lexicon.facts.is_attested[lexicon.senses_of.get("ZBR", [])].any()
    assert meanings_of(lexicon, "QF") == {"quartz filter"}


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([], {}, "no text to learn from"),
        ([{"body": "text"}], {}, "include a dict"),
        (["docs", Document("1", {})], {}, "include a Document"),
        ([Document("1", {"body": float("nan")})], {}, "'body' of document '1' is a float"),
        ("absent.jsonl", {}, "does not exist"),
        ("docs", {"fields": "body"}, r"write fields=\['body'\]"),
        ("docs", {"context": "bert"}, "use tfidf, doc2vec, transformer"),
        ("docs", {"language": "klingon"}, "no language 'klingon'"),
    ],
)
def test_a_wrong_argument_is_named_and_nothing_is_written(tmp_path, source, options, message):
    with pytest.raises(InputError, match=message):
        spellout.learn(source, tmp_path / "model", **options)
    assert not (tmp_path / "model").exists()
