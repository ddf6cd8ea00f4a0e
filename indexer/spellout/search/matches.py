"""Why a document matches a query, and where: worked out from its _source, with no model or analyser."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from spellout.indexed.bookkeeping import with_lists
from spellout.search.query_words import EVERYDAY_WORDS, TERM, UNSPACED, QueryWord, spellings
from spellout.text.alignment import abbreviates
from spellout.text.scan import scan_all
from spellout.text.spellings import LINK_WORDS, are_variants, singular

# Of each field.
MAX_CHARACTERS_SEARCHED = 200_000
# A mention with dots, a plural or a version number is at most this much longer than twice its acronym.
_LONGEST_ENDING = 8


@dataclass(frozen=True, slots=True)
class Match:
    """`spelled_out`: the document has only the meaning, which search may then be unable to name (None)."""

    acronym: str
    meaning: str | None
    spelled_out: bool = False


class Place(NamedTuple):
    field: str
    start: int
    end: int


class Reason(NamedTuple):
    match: Match
    places: list[Place]


class Matcher:
    """One query against one document: its `texts` by field, and its `spellout` object."""

    def __init__(
        self, words: Sequence[QueryWord], texts: Mapping[str, str], annotation: Mapping[str, Any]
    ) -> None:
        self._words, self._annotation = words, with_lists(annotation)
        self._texts = {name: text[:MAX_CHARACTERS_SEARCHED] for name, text in texts.items()}
        self._acronyms = {acronym.upper() for word in words for acronym in word.acronyms}
        self._pairs = [pair.partition(": ")[::2] for pair in self._annotation["pairs"]]
        terms = [term for word in words for term in TERM.findall(word.text)]
        telling = [term for term in terms if term.isupper() or term.lower() not in EVERYDAY_WORDS]
        self._terms = set(map(_folded, telling or terms))
        self._name = _name(" ".join(terms))

    def used_acronyms(self) -> Iterator[Reason]:
        """The document's acronyms that the query has, or has the whole meaning of."""
        asked = {each for each in self._annotation["meanings"] if _name(each) in self._name}
        # The other meanings that a document holds are variants, and it does not say whose.
        variants = asked - {meaning for _, meaning in self._pairs}
        for mention in self._annotation.get("mentions", ()):
            acronym, meaning = self._pairs[mention["pair"]]
            if (
                acronym.upper() in self._acronyms
                or meaning in asked
                or any(are_variants(each, meaning) or abbreviates(acronym, each) for each in variants)
            ):
                places = self._mentions(acronym, mention["field"], mention["starts"])
                yield Reason(Match(acronym, meaning), places)

    def spelled_out_acronyms(self, known_meanings: Mapping[str, Sequence[str]]) -> Iterator[Reason]:
        """The query's acronyms that the document spells out. `known_meanings` are theirs elsewhere."""
        unresolved = self._annotation.get("unresolved", ())
        for acronym in self._annotation.get("acronyms", ()):
            if acronym.upper() in self._acronyms and acronym not in unresolved:
                own = [meaning for used, meaning in self._pairs if used == acronym]
                meanings = own or known_meanings.get(acronym, ())
                found = ((meaning, list(self._places(_phrase_pattern(meaning)))) for meaning in meanings)
                meaning, places = next((each for each in found if each[1]), (None, []))
                if not own and not places:
                    meaning, places = self._by_initials(acronym)
                if places or not own:
                    yield Reason(Match(acronym, meaning, spelled_out=not own), places)

    def own_words(self) -> Iterator[Place]:
        """Each word of the query in the text, whatever its case, accents and number."""
        for field, text in self._texts.items():
            for term in TERM.finditer(text):
                if _folded(term[0]) in self._terms:
                    yield Place(field, *term.span())

    def best_of_own_words(self) -> Place | None:
        """The whole query, else the longest of its words that is there."""
        whole = self._places(_phrase_pattern(" ".join(word.text for word in self._words)))
        return next(whole, None) or max(self.own_words(), key=lambda at: at.end - at.start, default=None)

    def _mentions(self, acronym: str, field: str, starts: Iterable[int]) -> list[Place]:
        """None at all where a partial update has changed the text and left the offsets behind."""
        text = self._texts.get(field, "")
        letters = r"\.?".join(map(re.escape, acronym)).replace("&", "&(?:amp;)?")
        written = re.compile(rf"(?i:{letters})(?:\d+|e?s)?(?![A-Za-z])")
        reach = 2 * len(acronym) + _LONGEST_ENDING
        places = [
            Place(field, start, start + found.end())
            for start in starts
            if (found := written.match(unicodedata.normalize("NFKC", text[start : start + reach])))
        ]
        # Only the first few mentions are stored. Later ones mean the same, unless it has two meanings.
        if places and sum(used == acronym for used, _ in self._pairs) == 1:
            places += (at for at in self._tokens.get((field, acronym), ()) if at.start >= places[-1].end)
        return places

    @cached_property
    def _tokens(self) -> dict[tuple[str, str], list[Place]]:
        """By field and acronym. The annotator's own scan, so that "3 PM" is no PM here either."""
        scans = scan_all(self._texts.values())
        spans, fields = scans.acronyms, list(self._texts)
        owners, starts, ends = (column.tolist() for column in scans.original(spans.start, spans.end))
        tokens: dict[tuple[str, str], list[Place]] = {}
        for acronym, owner, start, end in zip(spans.acronym, owners, starts, ends, strict=True):
            tokens.setdefault((fields[owner], acronym), []).append(Place(fields[owner], start, end))
        return tokens

    def _by_initials(self, acronym: str) -> tuple[str | None, list[Place]]:
        """For an acronym that no document uses. Its initials identify a phrase only if there is just one."""
        between = rf"[\s-]+(?:(?:{'|'.join(sorted(LINK_WORDS))})\s+)?"
        places = list(self._places(between.join(rf"{letter}\w+" for letter in acronym if letter.isalpha())))
        phrases = [" ".join(self._texts[at.field][at.start : at.end].lower().split()) for at in places]
        if len(acronym) > 2 and len({frozenset(spellings(phrase)) for phrase in phrases}) == 1:
            return phrases[0], places
        return None, []

    def _places(self, pattern: str) -> Iterator[Place]:
        compiled = re.compile(rf"(?<![^\W{UNSPACED}])(?:{pattern})(?![^\W{UNSPACED}])", re.IGNORECASE)
        for field, text in self._texts.items():
            for found in compiled.finditer(text):
                yield Place(field, *found.span())


def _name(phrase: str) -> str:
    """Its telling words, each between spaces, so that one name is found inside another only word for word."""
    return f" {' '.join(word for word in map(_folded, TERM.findall(phrase)) if word not in LINK_WORDS)} "


def _phrase_pattern(phrase: str) -> str:
    forms = (r"\W{1,3}".join(map(re.escape, form.split())) for form in spellings(phrase))
    return "|".join(forms) or "(?!)"


@lru_cache(maxsize=1 << 16)
def _folded(term: str) -> str:
    letters = unicodedata.normalize("NFKD", term.casefold())
    return singular("".join(letter for letter in letters if not unicodedata.combining(letter)))
