"""Which phrases count as their acronym spelled out, and the ways in which people type them."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from spellout.inference.inventory import APPROVED, Inventory
from spellout.text.alignment import SMALL_WORDS
from spellout.text.spellings import both_numbers, spelling_of

# Whoever searches for an acronym wants its usual meanings, not each phrase that it ever stood for.
MIN_SHARE, MIN_SHARE_IN_USE = 0.2, 0.05
MIN_DEFINITIONS = 3
# People shorten a phrase if the acronym is in this many documents for each one that has the phrase.
MIN_USES = 0.05
# A pair of words that this many documents write, seldom in capitals and never shortened, is plain language.
MANY_DOCUMENTS = 20
_FUNCTION_WORDS = SMALL_WORDS | {"i", "me", "my", "you", "your", "it", "is", "be", "not", "also", "out"}

MAX_VARIANTS = 3

# Word beginnings that are written closed, hyphenated or open, as the writer likes.
_PREFIXES = "anti|auto|bi|co|cyber|de|inter|intra|macro|meta|micro|multi|non|over|post|pre|re|semi|sub"
_HYPHENATED = re.compile(
    rf"\b(?:{_PREFIXES}|e)-(?=[^\W\d_]{{3}})|(?<=[^\W\d_]{{3}})-(?=(?:on|in|off|out|up|end)\b(?!-))", re.I
)
_CLOSED = re.compile(rf"\b({_PREFIXES})([^\W\d_]{{4,}})", re.I)


def long_forms(inventory: Inventory) -> Iterator[tuple[int, str]]:
    """Each as its sense and its spelling. The approved come first."""
    senses, facts = inventory.lexicon.senses, inventory.lexicon.facts
    shares = np.exp(inventory.features["prior"])
    is_approved = (inventory.states == APPROVED).any(axis=0)
    is_chosen = is_approved | (facts.is_listed > 0)
    is_settled = is_chosen | (facts.definitions >= MIN_DEFINITIONS)
    is_shortened = shares * facts.with_acronym > MIN_USES * facts.with_meaning
    is_plain = (facts.with_meaning >= MANY_DOCUMENTS) & (facts.capitalised_share < 0.5)
    is_in_use = facts.is_in_use
    usual = np.flatnonzero(is_settled | (shares >= np.where(is_in_use, MIN_SHARE_IN_USE, MIN_SHARE))).tolist()
    for n in sorted(usual, key=lambda n: not is_approved[n]):
        for spelling in filter(None, map(spelling_of, (senses[n].meaning, *senses[n].common_variants))):
            words = spelling.split()
            # A lone word counts only where people do shorten it, or every "please" would be indexed as PLS.
            is_interchanged = is_chosen[n] or is_shortened[n] or (is_in_use[n] and len(words) > 1)
            if is_interchanged or _is_term_of_art(words, is_plain[n]):
                yield n, spelling


def _is_term_of_art(words: list[str], is_plain: bool) -> bool:
    """A name, as "single sign-on" is and "on behalf of" is not."""
    content = [word for word in words if word not in _FUNCTION_WORDS]
    return words[0] not in _FUNCTION_WORDS and len(content) >= (3 if is_plain else 2)


def wordings(acronym: str, names: tuple[str, ...]) -> tuple[str, ...]:
    """`names` is a meaning and then its variants. Adds their other spellings, but not case or number."""
    distinct = _distinct(names)[: 1 + MAX_VARIANTS]
    spelled = _distinct([*distinct, *(other for name in distinct for other in _rehyphenated(acronym, name))])
    # Most analysers drop "&" and keep "and", or its place.
    return (*spelled, *(name.replace(" & ", " and ") for name in spelled if " & " in name))


def plural(name: str) -> str:
    head, space, last = name.rpartition(" ")
    return head + space + max(both_numbers(last), key=len)


def _rehyphenated(acronym: str, name: str) -> Iterator[str]:
    yield _HYPHENATED.sub(lambda found: found[0][:-1], name)

    def opened(found: re.Match[str]) -> str:
        """The F of MFA shows that "multifactor" has two parts."""
        initials = (found[1][0] + found[2][0]).upper()
        word_initials = "".join(word[0] for word in name.split()).upper()
        has_two_parts = initials in acronym.upper() and initials not in word_initials
        return f"{found[1]}-{found[2]}" if has_two_parts else found[0]

    yield _CLOSED.sub(opened, name)


def _distinct(names: Iterable[str]) -> tuple[str, ...]:
    forms: dict[frozenset[str], str] = {}
    for name in names:
        forms.setdefault(frozenset(both_numbers(spelling_of(name))), name)
    return tuple(forms.values())
