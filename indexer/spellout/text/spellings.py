"""When two ways to write a meaning are the same meaning.

A wording is a phrase as somebody wrote it, and its spelling is the form in which it is looked for in text.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from operator import ne

from spellout.text import cues
from spellout.text.words import BREAK, fold, split_words

# The function words that join the words of a name, in every language. "Without" changes what it means.
LINK_WORDS = cues.words("small") - {"without"}
# Link words of Portuguese and Dutch that carry an English name: a virtual DOS machine, a delivery van.
_ALSO_NOUNS = {"dos", "van"}

# Distances: a word with another ending, clipped, misspelt or as initials; a word more, or exchanged for a
# related one; a word exchanged for any other.
SLIGHT, WHOLE_WORD, OTHER_WORD = 0.1, 1, 2

_ENDING = re.compile(
    r"(?<=...)(?:[iy][sz](?:ation|ing|ed|er|e)|at(?:ion|ing|ive|ed|or|e)"
    r"|ion|ment|ing|ility|(?<=b)le|ity|i?al|um|e[dr]|or|(?<=en)[cs]e|e|y)$"
)
_DOTTED = re.compile(r"\b(\w) ?\. ?(?=\w\b)")
_MOST_WORDS = 24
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


def is_link_word(word: str) -> bool:
    return word in LINK_WORDS or (not word.isascii() and word.islower() and fold(word) in LINK_WORDS)


@lru_cache(maxsize=65536)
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
    is_consonant_y = spelling[-1] == "y" and spelling[-2:-1] not in "aeiou"
    return spelling, spelling[:-1] + "ies" if is_consonant_y else spelling + "s"


@lru_cache(maxsize=65536)
def name_words(phrase: str) -> tuple[str, ...]:
    """The words that carry a name, each in the singular."""
    words = [word for word in split_words(phrase.lower()) if word != BREAK]
    return tuple(singular(w) for w in words if w in _ALSO_NOUNS or not is_link_word(w)) or tuple(words)


def meaning_key(phrase: str) -> str:
    """Equal for phrases that differ only in case, spacing, link words and plurals."""
    return "".join(name_words(phrase))


def distance(first: str, second: str, stem: Callable[[str], str] = singular) -> float:
    """The cost of turning one wording into the other. Case, spacing, link words and inflection are free."""
    if meaning_key(first) == meaning_key(second):
        return 0
    ours, theirs = (
        [word for word in split_words(_DOTTED.sub(r"\1", fold(phrase))) if word != BREAK][:_MOST_WORDS]
        for phrase in (first, second)
    )
    # Most rivals have no two words that even begin alike.
    if {word[:2] for word in ours}.isdisjoint(word[:2] for word in theirs):
        return WHOLE_WORD * (len(ours) + len(theirs))
    # A name of one word is not clipped: India is not Indiana.
    is_phrase = min(len(ours), len(theirs)) > 1
    written = (word for phrase in (first, second) if not phrase.isupper() for word in split_words(phrase))
    readings = partial(
        _readings, stem, is_phrase, {fold(w) for w in written if len(w) > 1 and w[-1].isupper()}
    )

    @cache
    def rest(i: int, j: int) -> float:
        costs = [] if ours[i:] or theirs[j:] else [0.0]
        if ours[i:]:
            costs.append(rest(i + 1, j) + WHOLE_WORD * (ours[i] not in LINK_WORDS))
            costs += (rest(i + 1, j + n) + cost for n, cost in readings(ours[i], theirs[j:]))
        if theirs[j:]:
            costs.append(rest(i, j + 1) + WHOLE_WORD * (theirs[j] not in LINK_WORDS))
            costs += (rest(i + n, j + 1) + cost for n, cost in readings(theirs[j], ours[i:]))
        return min(costs)

    return rest(0, 0)


def are_variants(first: str, second: str) -> bool:
    """Whether two wordings have the same words, give or take endings, clipping and misspelling."""
    return distance(first, second) < WHOLE_WORD


def is_misspelling(first: str, second: str) -> bool:
    """Two letters swapped, or one left out. One in another's place counts only in a long word."""
    short, long = sorted((first, second), key=len)
    if len(long) - len(short) > 1 or len(short) < 6 or short[0] != long[0]:
        return False
    same = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    if len(short) < len(long):
        return short[same:] == long[same + 1 :]
    is_swapped = (
        short[same : same + 2] == long[same : same + 2][::-1] and short[same + 2 :] == long[same + 2 :]
    )
    return is_swapped or (len(short) >= 10 and short[same + 1 :] == long[same + 1 :])


def _readings(
    stem: Callable[[str], str], is_phrase: bool, acronyms: set[str], word: str, others: list[str]
) -> Iterator[tuple[int, float]]:
    """Each number of the first `others` that the word can stand for, with the cost."""
    if not others or word[0] != others[0][0]:
        return
    for count in range(1, min(len(others), len(word)) + 1):
        run = others[:count]
        short, long = sorted((stem(word), stem("".join(run))), key=len)
        initials = ("".join(w[0] for w in run), "".join(w[0] for w in run if w not in LINK_WORDS))
        if short == long:
            yield count, 0
        elif count > 1:
            if is_phrase and word in initials and word not in LINK_WORDS:
                yield count, SLIGHT
        elif (
            (is_phrase and len(short) >= 3 and long.startswith(short) and word not in LINK_WORDS)
            or _ENDING.sub("", short) == _ENDING.sub("", long)
            or (len(short) > 6 and is_misspelling(short, long))
        ):
            yield count, SLIGHT
        # An acronym may open with the other word, as AWS does with "Amazon".
        elif (word in acronyms) != (run[0] in acronyms) or (
            len(short) == len(long) > 3 and sum(map(ne, short, long)) == 1
        ):
            yield count, WHOLE_WORD
