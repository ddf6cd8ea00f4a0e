import random
from concurrent.futures import ThreadPoolExecutor
from unicodedata import normalize

import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spellout import Annotator, Definition, Document, InputError, Mention
from spellout.indexed.fields import index_fields
from spellout.records import MAX_FIELD_CHARACTERS
from tests.unit.core.corpora import RIVALS, TOPICS, documents, meaning_in, sentence

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
NOISE = ["😀", "👩‍👩‍👧", "\ud800", "\udfff", "\r\n", "\0", "e\u0301", "İ", "ß", "漢", "\ufeff", "\xa0"]
PIECES = [
    *NOISE,
    *("QF", "QFs", "Q.F.", "QF2", "ZB", "HTTP", "GUIDS", "XQZV", "NOTE", "R&D", "(", ")", ".", ":", "-"),
    *("quartz filter", "quartz filter (QF)", "QF (quota forecast)", "xenon quill (XQ)", "XQ", "(QF)"),
    *TOPICS["quartz filter"][:3],
    *TOPICS["zone budget"][:3],
]
pieces = st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", ""])).map("".join)
texts = st.lists(pieces, max_size=25).map("".join)


@pytest.fixture(scope="module")
def no_model():
    return Annotator.load()


@seeded
@given(texts, texts)
def test_offsets_cover_the_acronym_in_the_fields_own_text(trained, title, body):
    document = Document("7", {"title": title, "body": body})
    [annotation] = trained.annotate_documents([document])
    for mention in annotation.mentions:
        written = document.fields[mention.field][mention.start : mention.end]
        letters = normalize("NFC", written).replace(".", "")
        assert letters.upper() in (mention.acronym.upper(), mention.acronym.upper() + "S")
        assert 0 <= mention.confidence <= 1
        assert (mention.meaning is None) == (mention.source is None)
    for definition in annotation.definitions:
        assert definition.meaning in title or definition.meaning in body
    assert orjson.loads(orjson.dumps([annotation, index_fields(trained, [document])]))[0]["id"] == "7"


@seeded
@given(st.lists(st.sampled_from(NOISE)).map("".join))
def test_offsets_count_code_points(trained, noise):
    [mention] = (m for m in trained.annotate(f"{noise} the QF {noise}").mentions if m.acronym == "QF")
    assert (mention.start, mention.end) == (len(noise) + 5, len(noise) + 7)


@seeded
@given(texts, texts)
def test_the_order_of_fields_changes_nothing(trained, title, body):
    pair = [Document("", {"title": title, "body": body}), Document("", {"body": body, "title": title})]
    first, second = (
        sorted(annotation.mentions, key=lambda mention: mention.field)
        for annotation in trained.annotate_documents(pair)
    )
    assert first == second
    first, second = index_fields(trained, pair)
    assert first == second


@seeded
@given(st.lists(texts, max_size=6))
def test_a_document_gets_the_same_answer_in_any_batch(trained, bodies):
    together = [annotation.mentions for annotation in trained.annotate_documents(documents(bodies))]
    assert together == [trained.annotate(body).mentions for body in bodies]


def test_large_batches_and_threads_change_no_answer(trained):
    draw = random.Random(3)
    bodies = [sentence(draw, draw.choice(list(TOPICS)), draw.choice(list(RIVALS))) for _ in range(300)]
    together = [annotation.mentions for annotation in trained.annotate_documents(documents(bodies))]
    with ThreadPoolExecutor(4) as threads:
        assert together == [annotation.mentions for annotation in threads.map(trained.annotate, bodies)]


@seeded
@given(texts)
def test_explain_gives_the_answers_of_annotate(trained, text):
    explanations = trained.explain(text)
    explained = [
        Mention("body", *span, e.acronym, e.meaning, e.confidence, e.source)
        for e in explanations
        for span in e.spans
    ]
    assert sorted(explained, key=lambda mention: mention.start) == trained.annotate(text).mentions
    assert all(e.candidates[0].meaning == e.meaning for e in explanations if e.source in ("corpus", "public"))


def test_without_a_model_definitions_and_the_starter_glossary_answer(no_model):
    annotation = no_model.annotate("Xenon quill vaults (XQVs) speak HTTP. NOTE that an XQV is no ZZQX.")
    assert [(m.acronym, m.meaning and m.meaning.lower(), m.source) for m in annotation.mentions] == [
        ("XQV", "xenon quill vault", "document"),
        ("HTTP", "hypertext transfer protocol", "public"),
        ("XQV", "xenon quill vault", "document"),
        ("ZZQX", None, None),
    ]
    assert annotation.definitions == [Definition("XQVs", "Xenon quill vaults")]


def test_a_definition_outranks_the_context_in_every_field(trained):
    draw = random.Random(0)
    body = " ".join(sentence(draw, "quartz filter", subject) for subject in ("QF", "rest"))
    assert meaning_in(trained, body) == "quartz filter"
    [annotation] = trained.annotate_documents([Document("", {"body": body, "title": "quince flask (QF)"})])
    assert [mention.meaning for mention in annotation.mentions] == ["quince flask"] * 2


def test_a_mention_follows_the_last_definition_before_it(no_model):
    text = "An XQ first. A xenon quill (XQ) writes. The XQ leaks. A xylem quota (XQ) limits. The XQ is met."
    meanings = [mention.meaning for mention in no_model.annotate(text).mentions]
    assert meanings == ["xenon quill"] * 3 + ["xylem quota"] * 2


def test_an_overlong_field_is_read_up_to_the_limit(no_model):
    text = "Use HTTP here.".ljust(MAX_FIELD_CHARACTERS)
    assert not no_model.annotate(text).truncated
    annotation = no_model.annotate(text + " and DNS")
    assert annotation.truncated
    assert [mention.acronym for mention in annotation.mentions] == ["HTTP"]


def test_documents_are_read_as_they_are_needed(no_model):
    source = (Document(str(number), {"body": "Use HTTP."}) for number in range(100_000))
    assert next(no_model.annotate_documents(source)).id == "0"
    assert int(next(source).id) < 2000


def test_a_field_that_is_not_text_is_named(no_model):
    with pytest.raises(InputError, match="'title' of document '7' is a NoneType"):
        list(no_model.annotate_documents([Document("7", {"title": None})]))


@pytest.mark.parametrize("least", [-0.1, 80, float("nan")])
def test_an_impossible_confidence_is_refused(least):
    with pytest.raises(InputError, match="from 0 to 1"):
        Annotator.load(min_confidence=least)
