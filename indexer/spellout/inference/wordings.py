"""The ways in which people type a meaning."""

import re
from collections.abc import Iterable, Iterator

from spellout.text.spellings import both_numbers, spelling_of

MAX_VARIANTS = 3

# Word beginnings that are written closed, hyphenated or open, as the writer likes.
_PREFIXES = "anti|auto|bi|co|cyber|de|inter|intra|macro|meta|micro|multi|non|over|post|pre|re|semi|sub"
_HYPHENATED = re.compile(
    rf"\b(?:{_PREFIXES}|e)-(?=[^\W\d_]{{3}})|(?<=[^\W\d_]{{3}})-(?=(?:on|in|off|out|up|end)\b(?!-))", re.I
)
_CLOSED = re.compile(rf"\b({_PREFIXES})([^\W\d_]{{4,}})", re.I)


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
