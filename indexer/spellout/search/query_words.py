"""The words of a query, and the acronyms and meanings that they may stand for. No model is needed."""

import re
from dataclasses import dataclass
from itertools import islice

from spellout.text.acronyms import dictionary_form
from spellout.text.spellings import LINK_WORDS, both_numbers, spelling_of

MAX_TERMS = 256
MAX_CHARACTERS = 10_000
# In lower case these are words, though IT, US and WHO are acronyms.
EVERYDAY_WORDS = LINK_WORDS.union(
    """all am are be but can did do from had has he her his how if is it its may me my new no not or our
    out so up us use was we what when who why will you""".split()  # noqa: SIM905
)

# Chinese, Japanese, Korean, Thai and its neighbours: an analyser may make a term of every character.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\ud7ff\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
# Loose accents, and the vowel signs of India's scripts, which \w leaves out.
_MARKS = "\u0300-\u036f\u0900-\u0963\u0981-\u0df3"
TERM = re.compile(rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[{_MARKS}])+")
_WORD = re.compile(rf"[{UNSPACED}]+|[^\s{UNSPACED}]+")
_EDGES = "\"'“”‘’()[]{}<>,;:!?（），：；！？"
_ACRONYM_SHAPE = re.compile(rf"[^\W{UNSPACED}][\w&/-]{{1,9}}")


@dataclass(frozen=True, slots=True)
class QueryWord:
    """`acronyms` are to be compared without case. `is_acronym`: it is written as one, in capitals."""

    text: str
    acronyms: tuple[str, ...]
    is_acronym: bool


def beginning(text: str, terms: int = MAX_TERMS) -> str:
    """As much of the text as an analyser will make about that many terms of."""
    text = text[:MAX_CHARACTERS]
    beyond = next(islice(TERM.finditer(text), terms, None), None)
    return text[: beyond.start()] if beyond else text


def read_query(text: str) -> list[QueryWord]:
    return [_read_word(word) for word in _WORD.findall(beginning(text)) if any(map(str.isalnum, word))]


def spellings(phrase: str) -> tuple[str, ...]:
    """In lower case: as written and with plain spaces, each in the singular and the plural."""
    forms = (phrase.lower().strip(f"{_EDGES}. "), spelling_of(phrase))
    return tuple(dict.fromkeys(each for form in forms if form for each in both_numbers(form)))


def _read_word(word: str) -> QueryWord:
    written = word.strip(_EDGES)
    form = dictionary_form(written if written.count(".") > 1 else written.rstrip(".")).rstrip(".")
    has_capitals = any(map(str.isupper, form[1:])) or (form[:1].isupper() and not form[1:].islower())
    if not _ACRONYM_SHAPE.fullmatch(form) or (not has_capitals and form.lower() in EVERYDAY_WORDS):
        return QueryWord(word, (), is_acronym=False)
    if has_capitals:
        return QueryWord(word, (form,), is_acronym=True)
    # Without capitals there is no telling "kpis" from "dns". Short stems are not tried: "ips" is not IP.
    stems = (form, form[:-1]) if form.endswith("s") and len(form) > 3 else (form,)
    return QueryWord(word, tuple(map(str.upper, stems)), is_acronym=False)
