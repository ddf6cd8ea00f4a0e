"""Short messages have little context of their own: sections supply some, and training expects little."""

import random

import pytest

import spellout
from spellout import Annotator, Document
from spellout.learning.crossfit import cross_fit
from spellout.learning.examples import collect_examples, read_examples
from spellout.progress import SILENT
from tests.support.wiki import write_rows
from tests.unit.core.corpora import RIVALS, TOPICS, company_rows, documents, learned, meaning_in, mined

MEANT = {"plant": "quartz filter", "sales": "quota forecast"}


@pytest.fixture(scope="module")
def by_section(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sections")
    rows = [
        {"id": f"{space}{day}", "space": space, "body": f"On day {day} we discuss the {meaning} (QF)."}
        for space, meaning in MEANT.items()
        for day in range(8)
    ]
    spellout.learn(
        write_rows(folder / "rows.jsonl", rows), folder / "model", starter=False, section_field="space"
    )
    return Annotator.load(folder / "model")


@pytest.mark.parametrize("section", [*MEANT, "unseen", None])
def test_a_section_shifts_the_prior(by_section, section):
    [annotation] = by_section.annotate_documents([Document("", {"body": "We discuss the QF."}, section)])
    assert annotation.mentions[0].meaning == MEANT.get(section)
    assert by_section.explain("We discuss the QF.", section=section)[0].meaning == MEANT.get(section)


def test_a_documents_own_words_still_beat_its_section(by_section):
    text = "The quota forecast is late, so we discuss the QF as a quota forecast."
    assert by_section.explain(text, section="plant")[0].meaning != "quartz filter"


def test_an_example_sees_nothing_of_its_own_thread(tmp_path):
    thread = [
        {"id": f"t{n}", "ticket": "7", "body": f"Polish the quince flask (QF) {n} times."} for n in range(9)
    ]
    result = mined(tmp_path, [*company_rows(80), *thread], thread_field="ticket")
    training = cross_fit(result, collect_examples(result), SILENT)
    own = [n for n, example in enumerate(training.examples) if example.meaning == "quince flask"]
    assert len(own) >= len(thread)
    assert not any(training.is_right[training.candidates.question == n].any() for n in own)


def test_some_examples_are_as_short_as_a_query(tmp_path):
    result = mined(tmp_path, company_rows(80))
    words = read_examples(collect_examples(result), result)
    assert min(words.bounds[1:] - words.bounds[:-1]) <= 6
    assert set(words.question) == set(words.document)


def test_a_trained_model_answers_from_a_word_or_two(trained):
    draw = random.Random(4)
    cases = [(a, meaning) for a, meanings in RIVALS.items() for meaning in meanings]
    given = [meaning_in(trained, "{} {} {}".format(a, *draw.sample(TOPICS[m], 2))) for a, m in cases]
    assert all(answer in (meaning, None) for answer, (_, meaning) in zip(given, cases, strict=True))
    assert given.count(None) <= 2


@pytest.fixture(scope="module")
def chat(tmp_path_factory):
    folder = tmp_path_factory.mktemp("chat")
    pages = [
        "File a zone budget (ZB) each spring. Two ZBs were late.",
        "Every zone budget (ZB) names its owner. Sign the ZB, and both ZBs of last year.",
        "The team access badge (TAB) opens the door. Wear the TAB.",
        "Return your team access badge (TAB) when you leave.",
        "The quick graphics toolkit (QGT) draws. QGT is fast.",
        *(f"Run qgt on file {number}." for number in range(20)),
    ]
    spellout.learn(documents(pages), folder, starter=False)
    return Annotator.load(folder)


@pytest.mark.parametrize("written", ["zb", "zbs"])
def test_lower_case_is_resolved_where_the_corpus_shows_an_acronym(chat, written):
    text = f"who can sign the {written} this spring?"
    [mention] = chat.annotate(text).mentions
    assert (text[mention.start : mention.end], mention.acronym, mention.meaning) == (
        written,
        "ZB",
        "zone budget",
    )


@pytest.mark.parametrize("text", ["open a new tab by the door", "run qgt again", "see example.com/zb/owner"])
def test_words_commands_and_addresses_in_lower_case_are_left_alone(chat, text):
    assert chat.annotate(text).mentions == []


def test_lower_case_that_keeps_other_company_than_its_capitals_is_another_word(tmp_path):
    draw = random.Random(0)

    def uses(topic, subject):
        return [
            " ".join([*draw.sample(TOPICS[topic], 4), subject, *draw.sample(TOPICS[topic], 4)])
            for _ in range(10)
        ]

    pages = ["A quartz filter (QF).", "A zinc bracket (ZB)."]
    pages += [*uses("quartz filter", "QF"), *uses("quartz filter", "qf")]
    pages += [*uses("zinc bracket", "ZB"), *uses("quartz filter", "zb")]
    assert learned(tmp_path, pages).forms == {"qf": "QF"}
