"""Invented corpora, and shorthands for learning from them."""

import random
from itertools import product

import spellout
from spellout import Document
from spellout.corpus.base import FileCorpus
from spellout.learning.learn import Settings, mine_corpus
from spellout.model.folder import load
from spellout.progress import SILENT
from tests.support.wiki import write_rows

RIVALS = {
    "QF": ("quartz filter", "quota forecast"),
    "ZB": ("zinc bracket", "zone budget"),
    "VK": ("valve kit", "vendor kiosk"),
    "JW": ("joint washer", "junior workshop"),
    "KG": ("knurled grip", "kickoff gathering"),
    "YH": ("yarn holder", "yearly holiday"),
    "GQ": ("gasket queue", "grant questionnaire"),
    "WZ": ("welding zone", "wellness zine"),
}
_draw = random.Random(0)
_words = ["".join(letters) for letters in product("bdlmnprt", "aeiou", "lmnrt", "aou")]
_draw.shuffle(_words)
TOPICS = {meaning: [_words.pop() for _ in range(10)] for pair in RIVALS.values() for meaning in pair}
COMMON_WORDS = _words[:60]


def sentence(draw, meaning, subject):
    words = draw.sample(TOPICS[meaning], 3) + draw.sample(COMMON_WORDS, 5)
    draw.shuffle(words)
    return f"{' '.join(words[:4]).capitalize()} the {subject} of {' '.join(words[4:])}."


def company_rows(count=640):
    """Enough definitions to train on. Some are wrong for their page, so that the judges see failures."""
    draw = random.Random(1)
    rows = []
    for number in range(count):
        acronym, meanings = draw.choice(list(RIVALS.items()))
        meaning = draw.choice(meanings)
        topic = draw.choice(meanings) if number % 5 == 0 else meaning
        first = f"{meaning} ({acronym})" if number % 8 else acronym
        body = " ".join(sentence(draw, topic, subject) for subject in (first, acronym))
        rows.append({"id": str(number), "body": body})
    return rows


def documents(texts):
    return [Document(str(number), {"body": text}) for number, text in enumerate(texts)]


def filler(count):
    """Pages about nothing, against which two things on one page stand out from chance."""
    return [f"Lunch on day {number} is soup." for number in range(count)]


def learned(folder, texts, **options):
    """The lexicon of the saved model, by default without the starter glossary."""
    spellout.learn(documents(texts), folder / "model", **{"starter": False, **options})
    return load(folder / "model")[1].lexicon


def mined(folder, rows, **settings):
    corpus = FileCorpus([write_rows(folder / "rows.jsonl", rows)], thread_field=settings.get("thread_field"))
    return mine_corpus(corpus, Settings(**{"starter": False, **settings}), SILENT)[1]


def meanings_of(lexicon, acronym):
    return {sense.meaning for sense in lexicon.senses if sense.acronym == acronym}


def meaning_in(annotator, text):
    [mention] = annotator.annotate(text).mentions
    return mention.meaning
