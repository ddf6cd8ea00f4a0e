"""What cutting a text into lines did to it: the prefixes of quoted mail, and words broken at a line's end."""

import re
from collections.abc import Iterator
from functools import cache

from spellout.text.cues import words
from spellout.text.language import english_dictionary
from spellout.text.readable.edits import Edit

_QUOTED = re.compile(r">(?:(?<![^\n]>)|(?<= >)(?<![^\n ] >))")
_LINE_START = re.compile(r"^(?: {0,3}>[ \t>]*+)?", re.MULTILINE)
_LINE_END_HYPHEN = r"(?<=[^\W\d_].)[ \t]{0,4}+\r?\n[ \t]{0,20}+(?=([^\W\d_]{1,40}+))"
_BREAKS = {hyphen: re.compile(hyphen + _LINE_END_HYPHEN) for hyphen in "-\xad"}
_LETTERS = re.compile(r"[^\W\d_]*")
_HYPHENATED = re.compile(r"-([^\W\d_]++)")
# After these a hyphen stands for the end of a later word, as in "pre- and post-sales".
_CONJUNCTIONS = words("and", "or")
_LONGEST_WORD = 40


def quote_prefixes(text: str) -> Iterator[Edit]:
    """Where the depth of quoting changes, another writer speaks, and a new paragraph starts."""
    if not _QUOTED.search(text):
        return
    depth = 0
    for prefix in _LINE_START.finditer(text):
        depth, previous = prefix[0].count(">"), depth
        if depth or previous:
            yield *prefix.span(), "" if depth == previous else "\n"


def broken_words(text: str) -> Iterator[Edit]:
    """Joins "docu-" and "ment" without the hyphen, and "part-" and "time" with it."""
    breaks = [
        found for hyphen, pattern in _BREAKS.items() if hyphen in text for found in pattern.finditer(text)
    ]
    if not breaks:
        return
    hyphenated = cache(lambda: _hyphenated_pairs(text, {found[1].lower() for found in breaks}))
    for found in sorted(breaks, key=re.Match.start):
        start, end = found.span()
        first, second = _word_before(text, start), found[1]
        if text[start] == "\xad":
            yield start, end, ""
        elif second not in _CONJUNCTIONS or (first + second).lower() in english_dictionary():
            is_own = _is_compound(first, second) or (first.lower(), second.lower()) in hyphenated()
            yield start + is_own, end, ""


def _hyphenated_pairs(text: str, seconds: set[str]) -> set[tuple[str, str]]:
    """The words that the text joins with a hyphen within a line, of those that end in one of `seconds`."""
    hyphens = (found for found in _HYPHENATED.finditer(text) if found[1].lower() in seconds)
    return {(_word_before(text, found.start()).lower(), found[1].lower()) for found in hyphens}


def _word_before(text: str, end: int) -> str:
    backwards = _LETTERS.match(text[max(0, end - _LONGEST_WORD) : end][::-1])
    return backwards[0][::-1] if backwards else ""


def _is_compound(first: str, second: str) -> bool:
    if first.isupper() != second.isupper() or second.istitle() or len(first) == 1:
        return True
    dictionary = english_dictionary()
    if (first + second).lower() in dictionary:
        return False
    # In other languages two halves are seldom both English words, so there they are joined.
    return second.isupper() or (first.lower() in dictionary and second in dictionary)
