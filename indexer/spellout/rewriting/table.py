"""The search table: each form that people type, with what may be swapped in for it.

The plugin reads the same table and must find the same spans. So the rules here are few, and all that takes
knowledge of a language or a corpus is worked out beforehand, by `inference.search_table`.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

FORMAT = 1
MAX_WORDS = 12
# A beginning that more forms share says nothing yet.
MAX_COMPLETIONS = 8
# No span reaches across this character.
BARRIER = "\0"

# Thai, Lao, Chinese, Japanese and Korean, where no space need part an acronym from its neighbours.
_UNSPACED = "\u0e00-\u0eff\u2e80-\ud7ff"
_LETTER = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f])"
# As the engines' standard tokenizer has it: "api.example.com" and "SP_HOME" are one word each.
WORD = re.compile(rf"(?=\w)[{_UNSPACED}]|{_LETTER}++(?:['’.]{_LETTER}++)*+|&")
_IGNORED = re.compile("[\u0300-\u036f'’.]")


@dataclass(frozen=True, slots=True)
class Swap:
    """Another form of what was typed.

    It counts only in documents that have one of `pairs`, if there are any. Its score is multiplied by
    `boost`, and by `beside_typed` too in a document that also has the typed form.
    """

    text: str
    boost: float
    pairs: tuple[str, ...] = ()
    beside_typed: float = 1.0
    # The glossary entry that it comes from. The plugin is not told.
    acronym: str = field(default="", compare=False)
    meaning: str = field(default="", compare=False)

    def to_json(self) -> dict[str, Any]:
        pairs = {"pairs": list(self.pairs)} if self.pairs else {}
        beside_typed = {"beside_typed": self.beside_typed} if self.beside_typed != 1 else {}
        return {"text": self.text, "boost": self.boost, **pairs, **beside_typed}


class Span(NamedTuple):
    """A form in a text. Its best swap comes first."""

    start: int
    end: int
    swaps: Sequence[Swap]


class Table:
    """The keys of `forms` are made by `key_of`, or by `kept_key_of` for a form whose case counts."""

    def __init__(self, model: str, forms: Mapping[str, Sequence[Swap]]) -> None:
        self.model, self.forms = model, forms

    def to_json(self) -> dict[str, Any]:
        forms = {key: [swap.to_json() for swap in self.forms[key]] for key in self._keys}
        return {"format": FORMAT, "model": self.model, "forms": forms}

    def find(self, text: str, *, is_prefix: bool = False) -> list[Span]:
        """From left to right, the longest first; they may overlap. `is_prefix`: the end may be half typed."""
        found = list(WORD.finditer(text))
        words, spans = [_plain(word[0]) for word in found], []
        for first, word in enumerate(found):
            for last in reversed(range(first, min(first + MAX_WORDS, len(words)))):
                run, end = words[first : last + 1], found[last].end()
                if BARRIER in text[word.start() : end]:
                    continue
                swaps = self.forms.get(" ".join(run)) or self.forms.get(_key(run))
                if not swaps and is_prefix and first < last == len(words) - 1:
                    swaps = self._completions(run)
                if swaps:
                    spans.append(Span(word.start(), end, swaps))
        return spans

    def _completions(self, words: Sequence[str]) -> list[Swap]:
        prefix = " ".join([*map(_stem, words[:-1]), words[-1].lower()])
        first = bisect_left(self._keys, prefix)
        keys = [key for key in self._keys[first : first + MAX_COMPLETIONS + 1] if key.startswith(prefix)]
        if len(keys) > MAX_COMPLETIONS:
            return []
        return list(dict.fromkeys(swap for key in keys for swap in self.forms[key]))

    @cached_property
    def _keys(self) -> list[str]:
        return sorted(self.forms)


def key_of(form: str) -> str:
    """Equal for forms that differ in case, accents, punctuation or, if they have several words, plurals."""
    return _key([_plain(word) for word in WORD.findall(form)])


def kept_key_of(form: str) -> str:
    return " ".join(map(_plain, WORD.findall(form)))


def _key(words: Sequence[str]) -> str:
    # One word keeps its s, or HTTPS would be HTTP.
    return words[0].lower() if len(words) == 1 else " ".join(map(_stem, words))


def _plain(word: str) -> str:
    return "and" if word == "&" else _IGNORED.sub("", unicodedata.normalize("NFKD", word))


def _stem(word: str) -> str:
    word = word.lower()
    return word[:-1] if len(word) > 3 and word.endswith("s") else word
