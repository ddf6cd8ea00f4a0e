"""When two ways to write a meaning are the same meaning."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from spellout.text.words import BREAK, split_words

LINK_WORDS = frozenset(
    ["a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "s", "the", "to", "with"]
)

_ENDING = re.compile(
    r"(?<=...)(?:[iy][sz](?:ation|ing|ed|er|e)|at(?:ion|ing|ed|or|e)|ion|ment|ing|ity|i?al|e[dr]|or|e|y)$"
)
_MISSPELLING_LIKENESS = 0.9
_WORD_OVERLAP = 0.8
# Words that end meanings, and that the rules below would maim.
_ODD_PLURALS = {
    **{word: word + "s" for word in ("cache", "niche", "tranche", "cookie", "movie", "calorie")},
    **{word: word + "es" for word in ("alias", "bias", "bonus", "bus", "campus", "gas", "status", "virus")},
    **{
        word: word + "es"
        for word in ("atlas", "canvas", "census", "lens", "surplus", "cargo", "echo", "hero")
    },
    **{
        stem + "is": stem + "es"
        for stem in ("analys", "cris", "diagnos", "hypothes", "synthes", "thes", "ax")
    },
    **{stem + "ex": stem + "ices" for stem in ("ind", "vert", "cod", "ap")},
    **{stem + "ix": stem + "ices" for stem in ("append", "matr", "hel")},
    **{stem + "f": stem + "ves" for stem in ("hal", "shel", "sel", "thie")},
    **{stem + "on": stem + "a" for stem in ("criteri", "phenomen")},
    **{stem + "um": stem + "a" for stem in ("addend", "curricul", "memorand")},
    "child": "children",
    **{word: word for word in ("news", "series", "species")},
}
_ODD_SINGULARS = {form: one for one, many in _ODD_PLURALS.items() for form in (one, many)}


def spelling_of(phrase: str) -> str:
    """A phrase as it is looked for in text: lower-case words with single spaces."""
    return " ".join(split_words(phrase.lower())).strip(f" {BREAK}")


def singular(word: str) -> str:
    if odd := _ODD_SINGULARS.get(word[:1].lower() + word[1:]):
        return word[0] + odd[1:]
    if len(word) < 4 or not word.endswith("s") or word.endswith(("ss", "us", "is", "ics")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "ches", "shes")) else word[:-1]


def both_numbers(spelling: str) -> tuple[str, ...]:
    """A spelling, and the same with its last word in the other number."""
    head, space, last = spelling.rpartition(" ")
    if singular(last) != last:
        return spelling, head + space + singular(last)
    if last in _ODD_PLURALS:
        regular = [spelling + "es"] if last.endswith("x") else []  # indexes beside indices
        return tuple(dict.fromkeys([spelling, head + space + _ODD_PLURALS[last], *regular]))
    if not last.isalpha() or last.endswith(("ing", "ed", "is", "ics")):
        return (spelling,)
    if last.endswith(("s", "x", "ch", "sh")):
        return spelling, spelling + "es"
    return spelling, re.sub(r"(?<=[^aeiou])y$", "ie", spelling) + "s"


@lru_cache(maxsize=65536)
def name_words(phrase: str) -> tuple[str, ...]:
    """The words that carry a name, each in the singular."""
    words = [word for word in split_words(phrase.lower()) if word != BREAK]
    return tuple(singular(word) for word in words if word not in LINK_WORDS) or tuple(words)


def meaning_key(phrase: str) -> str:
    """Equal for phrases that differ only in case, spacing, link words and plurals."""
    return "".join(name_words(phrase))


def are_variants(first: str, second: str) -> bool:
    """Whether two expansions of one acronym differ only by endings, clipping, a slip or a qualifier."""
    if meaning_key(first) == meaning_key(second):
        return True
    shorter, longer = sorted((name_words(first), name_words(second)), key=len)
    if _line_up(shorter, longer) or _line_up(longer, shorter):
        return True
    if len(shorter) == len(longer):
        return False
    if len(shorter) > 1 and shorter in (longer[-len(shorter) :], longer[: len(shorter)]):
        return True
    return word_overlap(first, second) >= _WORD_OVERLAP


def word_overlap(first: str, second: str) -> float:
    """The share of the longer name's words that the other has too."""
    shorter, longer = sorted((name_words(first), name_words(second)), key=len)
    return sum(any(_same_word(word, other) for other in shorter) for word in longer) / max(len(longer), 1)


def _line_up(brief: tuple[str, ...], full: tuple[str, ...]) -> bool:
    """Word for word, where one word of `brief` may be the initials of several: "wireless LAN"."""
    at = 0
    for word in brief:
        if at < len(full) and _same_word(word, full[at]):
            at += 1
        elif len(brief) > 1 and word == "".join(other[0] for other in full[at : at + len(word)]):
            at += len(word)
        else:
            return False
    return at == len(full)


def _same_word(first: str, second: str) -> bool:
    short, long = sorted((first, second), key=len)
    if short == long or (len(short) >= 3 and long.startswith(short)):
        return True
    if short[0] != long[0]:
        return False
    if _ENDING.sub("", short) == _ENDING.sub("", long):
        return True
    return len(short) >= 7 and SequenceMatcher(None, short, long).ratio() >= _MISSPELLING_LIKENESS
