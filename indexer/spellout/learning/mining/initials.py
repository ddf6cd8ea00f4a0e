"""Li et al.'s rule: a phrase whose initials spell an acronym that the same document uses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from spellout.arrays import Ints
from spellout.learning.mining.recurring import LONGEST_SKIPPED_WORD
from spellout.learning.mining.stream import Page, WordStream
from spellout.progress import Progress
from spellout.text.language import Language
from spellout.text.words import BREAK, Place

MAX_ACRONYMS_PER_PAGE = 200
MAX_MATCHES_PER_ACRONYM = 50
_CAMEL_CASE = re.compile(r"(?:[A-Z][a-z]{2,}){2,}")


def phrases_by_initials(
    stream: WordStream, language: Language, progress: Progress
) -> dict[tuple[str, str], Counter[str]]:
    """For each (acronym, spelling), its written forms, each counted once for a holder of both."""
    matcher = _Matcher(stream, language)
    held: dict[tuple[str, str, int], str] = {}
    for page in progress.track(stream.pages, "Finding candidates", len(stream.pages)):
        holder = page.holder
        for acronym, place in matcher.matches(page):
            written = stream.as_written(*place)
            if {acronym, f"{acronym}s"}.isdisjoint(written.split()) and not written.isupper():
                held[acronym, written.lower(), holder] = written
    found: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (acronym, spelling, _), written in held.items():
        found[acronym, spelling][written] += 1
    return found


class _Matcher:
    def __init__(self, stream: WordStream, language: Language) -> None:
        self._stream = stream
        self._initial = np.array(
            [ord(word[0] if word[0].isalpha() else BREAK) for word in stream.lower], "<u4"
        )
        is_stop = stream.is_among(language.stop_words)
        is_short = np.array([len(word) <= LONGEST_SKIPPED_WORD and word != BREAK for word in stream.lower])
        self._is_skipped = is_stop & is_short
        self._cannot_end = self._is_skipped | (is_stop & ~stream.is_capitalised)
        self._humps = {
            number: "".join(filter(str.isupper, word))
            for number, word in enumerate(stream.written)
            if _CAMEL_CASE.fullmatch(word)
        }
        self._has_humps = np.zeros(len(stream.written), np.bool_)
        self._has_humps[list(self._humps)] = True

    def matches(self, page: Page) -> Iterator[tuple[str, Place]]:
        acronyms = [acronym for acronym in page.mentions if acronym.isalpha()][:MAX_ACRONYMS_PER_PAGE]
        if not acronyms:
            return
        numbers = self._stream.numbers[page.start : page.end]
        # "Point of sale" is POS, while "Securities and Exchange Commission" is SEC.
        for positions in (np.arange(len(numbers)), np.flatnonzero(~self._is_skipped[numbers])):
            for acronym, first, last in self._spelled_by(numbers, positions, acronyms):
                if not (self._cannot_end[numbers[first]] or self._cannot_end[numbers[last]]):
                    yield acronym, (page.start + first, page.start + last + 1)
        for position in np.flatnonzero(self._has_humps[numbers]).tolist():
            if (humps := self._humps[numbers[position]]) in page.mentions:
                yield humps, (page.start + position, page.start + position + 1)

    def _spelled_by(
        self, numbers: Ints, positions: Ints, acronyms: list[str]
    ) -> Iterator[tuple[str, int, int]]:
        initials = self._initial[numbers[positions]].tobytes().decode("utf-32-le")
        for acronym in acronyms:
            letters, at = acronym.lower(), -1
            for _ in range(MAX_MATCHES_PER_ACRONYM):
                if (at := initials.find(letters, at + 1)) < 0:
                    break
                yield acronym, int(positions[at]), int(positions[at + len(letters) - 1])
