"""Changing one member of a JSON object, and no other byte."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout.engine.verbatim import Verbatim, items, parse_answer

SPACE = st.sampled_from(["", " ", "\n\t"])
VALUES = st.sampled_from(
    [
        *("1.10", "0.0001", "1e3", "-0", "123456789012345678901234", "null", "[ ]", '"\\u00e9\\/é\\ud83d"'),
        *('"a,b}"', '{"spellout": 1, "_source": {"a": [1 , 2]}}', '"\\"_source\\":{"'),
    ]
)
KEYS = st.sampled_from(['"z"', '"\\u0061"', '","', '"_source"', '"spellout.x"', '"\\ud800"', '""'])


@st.composite
def objects(draw):
    members = [
        f"{draw(SPACE)}{key}{draw(SPACE)}:{draw(SPACE)}{draw(VALUES)}{draw(SPACE)}"
        for key in draw(st.lists(KEYS, unique=True))
    ]
    return "{" + (",".join(members) or draw(SPACE)) + "}"


@settings(derandomize=True, deadline=None)
@given(objects())
def test_adding_replacing_and_removing_a_member_gives_the_same_text_back(text):
    added = Verbatim.at(text).with_member("spellout", {"old": 1}).with_member("spellout", ["é\ud83d"])

    assert json.loads(added.text.encode()) == added == json.loads(text) | {"spellout": ["é\ud83d"]}
    assert added.without("spellout").text == text


@settings(derandomize=True, deadline=None)
@given(objects())
def test_any_member_can_be_removed(text):
    source = Verbatim.at(text)
    for key in source:
        rest = [member for member in source.items() if member[0] != key]
        assert list(json.loads(source.without(key).text).items()) == rest


@settings(derandomize=True, deadline=None)
@given(st.lists(objects(), max_size=3))
def test_answers_and_arrays_keep_the_text_of_each_object(texts):
    answer = "[" + ",".join(f'{{"_id": "\\"_source\\":{{", "_source": {text}}}' for text in texts) + "]"

    assert parse_answer(answer) == json.loads(answer)
    assert [hit["_source"].text for hit in parse_answer(answer)] == texts
    assert list(items(f" [ {' , '.join(texts)} ] ")) == texts


def test_an_answer_that_is_not_json_is_refused():
    for answer in ("NaN", '{"_source": {"a": 1', "<html>"):
        with pytest.raises(ValueError):
            parse_answer(answer)
