"""The acronyms and meanings that the words of a query may stand for. No model is needed."""

import re
from dataclasses import dataclass

from spellout.errors import InputError
from spellout.text.acronyms import dictionary_form
from spellout.text.spellings import LINK_WORDS, both_numbers, spelling_of

MAX_WORDS = 32
MAX_CHARACTERS = 1000
MAX_MEANING_WORDS = 8
# A document must hold all words of a short query, three of up to seven, and half of a longer one.
WORDS_REQUIRED = "3<3 7<50%"

_EDGES = "\"'“”‘’()[]{}<>,;:!?"
_ACRONYM_SHAPE = re.compile(r"[\w&/]{2,10}")
# In lower case these are words, though IT, US and WHO are acronyms.
_EVERYDAY_WORD = re.compile(
    "all|am|are|be|but|can|did|do|from|had|has|he|her|his|how|if|is|it|its|may|me|my|new|no|not|or|our|out|so"
    "|up|us|use|was|we|what|when|who|why|will|you|" + "|".join(LINK_WORDS),
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class QueryWord:
    """`acronyms` are to be compared without case; `meanings` are the runs of words that include this one."""

    text: str
    acronyms: tuple[str, ...]
    meanings: tuple[str, ...]


def read_query(text: str) -> list[QueryWord]:
    words = [word for word in text[: MAX_CHARACTERS + 1].split() if any(map(str.isalnum, word))]
    if len(text) > MAX_CHARACTERS or len(words) > MAX_WORDS:
        raise InputError(
            f"A query has at most {MAX_WORDS} words and {MAX_CHARACTERS:,} characters; shorten it."
        )
    runs = {
        range(start, end): spellings(" ".join(words[start:end]))
        for start in range(len(words))
        for end in range(start + 1, min(start + MAX_MEANING_WORDS, len(words)) + 1)
    }
    return [
        QueryWord(
            word,
            _acronyms(word),
            tuple(dict.fromkeys(each for run, forms in runs.items() if place in run for each in forms)),
        )
        for place, word in enumerate(words)
    ]


def spellings(phrase: str) -> tuple[str, ...]:
    """In lower case: as written and with plain spaces, each in the singular and the plural."""
    forms = (phrase.lower().strip(f"{_EDGES}. "), spelling_of(phrase))
    return tuple(dict.fromkeys(each for form in forms if form for each in both_numbers(form)))


def _acronyms(word: str) -> tuple[str, ...]:
    written = word.strip(_EDGES)
    form = dictionary_form(written).rstrip(".")
    if not _ACRONYM_SHAPE.fullmatch(form) or (form[1:].islower() and _EVERYDAY_WORD.fullmatch(form)):
        return ()
    if not form[1:].islower():
        return (form,)
    # Without capitals there is no telling "kpis" from "dns". Short stems are not tried: "ips" is not IP.
    return (form.upper(), form[:-1].upper()) if form.endswith("s") and len(form) > 3 else (form.upper(),)
