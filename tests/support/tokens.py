from spellout.text.acronyms import find_tokens
from spellout.text.definitions import find_definitions
from spellout.text.hashed_words import HashedWords
from spellout.text.mentions import NOTHING_KNOWN
from spellout.text.scan import scan_all
from spellout.text.texts import AcronymSpan, Texts


def find_acronyms(text):
    """The whole tokens of a text as it is, with no markup removed."""
    texts = Texts([text])
    offset = texts.starts.item(0)
    return [AcronymSpan(s - offset, e - offset, acronym) for s, e, acronym in find_tokens(texts).spans]


def definitions_in(text):
    texts = Texts([text])
    return find_definitions(texts, HashedWords(texts), find_tokens(texts).spans)[0]


def scan(text, known=NOTHING_KNOWN):
    return next(iter(scan_all([text], known)))
