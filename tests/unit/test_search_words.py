"""How a query is read, and how a hit is explained, without an engine."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.cli.console import ConsoleProgress, harmless
from spellout.errors import InputError
from spellout.search.hits import read_hit
from spellout.search.matches import Match
from spellout.search.query import search_query
from spellout.search.query_words import read_query

seeded = settings(derandomize=True, max_examples=100, deadline=None)


def explain(query, body, annotation, known=None):
    found = {"_id": "1", "_index": "wiki", "_score": 1.0, "_source": {"body": body, "spellout": annotation}}
    return read_hit(found, ["title", "body"], read_query(query), known or {}, exact=False)


def using(starts):
    mentions = [{"pair": n, "field": "body", "starts": [start]} for n, start in enumerate(starts.values())]
    return {"pairs": list(starts), "mentions": mentions}


@pytest.mark.parametrize(
    ("word", "acronyms"),
    [
        ("SLAs", ("SLA",)),
        ("(SLA's),", ("SLA",)),
        ("slas", ("SLAS", "SLA")),
        ("r&d", ("R&D",)),
        ("R&D.", ("R&D",)),
        ("SaaS", ("SaaS",)),
        ("DNS", ("DNS",)),
        ("IT", ("IT",)),
        ("it", ()),
        ("Who", ()),
    ],
)
def test_the_acronyms_that_a_word_may_be(word, acronyms):
    assert read_query(word)[0].acronyms == acronyms


def test_an_acronym_is_read_out_of_text_without_spaces():
    assert [word.acronyms for word in read_query("MFAを再設定")] == [("MFA",), ()]


def test_only_the_beginning_of_a_huge_query_is_read():
    assert search_query("word " * 10_000_000) == search_query("word " * 256)


def test_one_name_in_place_of_a_list_of_fields_is_refused():
    with pytest.raises(InputError, match="list of names"):
        search_query("soup", "body")


def test_only_the_acronym_that_matched_is_shown():
    annotation = {
        "meanings": ["service pack", "operating system"],
        **using({"OS: operating system": 0, "SP: service pack": 7}),
    }
    hit = explain("service pack", "OS and\nSPs", annotation)
    assert (hit.matches, hit.snippet, hit.highlight) == ([Match("SP", "service pack")], "OS and SPs", (7, 10))


def test_a_variant_is_shown_with_its_meaning():
    meanings = ["certificate authority", "certification authority"]
    annotation = {"meanings": meanings, **using({f"CA: {meanings[0]}": 0})}
    assert explain(meanings[1], "CA", annotation).matches == [Match("CA", meanings[0])]


def test_offsets_that_a_partial_update_left_behind_mark_nothing():
    annotation = {"meanings": ["service pack"], **using({"SP: service pack": 0})}
    assert explain("service pack", "other text", annotation).highlight is None


@pytest.mark.parametrize(
    ("body", "known", "meaning"),
    [
        ("The return on investment is high.", {}, "return on investment"),
        ("Run our imports to see the return on investment.", {}, None),
        (
            "Run our imports to see the return on investment.",
            {"ROI": ["return on investment"]},
            "return on investment",
        ),
    ],
)
def test_a_spelled_out_meaning_is_named_only_when_it_is_certain(body, known, meaning):
    assert explain("ROI", body, {"acronyms": ["ROI"]}, known).matches == [Match("ROI", meaning, True)]


@seeded
@given(st.text(max_size=60), st.text(max_size=400))
def test_any_query_and_text_give_a_query_and_a_short_one_line_snippet(query, body):
    json.dumps(search_query(query).to_dict())
    hit = explain(query, body, {})
    assert "\n" not in hit.snippet
    assert len(hit.snippet) < 300
    assert hit.highlight is None or 0 <= hit.highlight[0] <= hit.highlight[1] <= len(hit.snippet)


@seeded
@given(st.text(st.characters(max_codepoint=0xFF) | st.characters(categories=["Cs"])))
def test_printed_text_keeps_its_length_and_loses_its_controls(text):
    shown = harmless(text)
    assert len(shown) == len(text)
    assert all(byte >= 0x20 and byte != 0x7F for byte in shown.encode())


def test_a_note_that_quotes_a_document_cannot_steer_the_terminal(capsys):
    ConsoleProgress().note("Failed: \x1b[2J")
    assert capsys.readouterr().err == "Failed: \ufffd[2J\n"
