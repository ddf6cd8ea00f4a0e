"""The wording of cues.toml, as sets of words and as parts of regular expressions."""

import re
import tomllib
from pathlib import Path

from spellout.text.words import ALPHABETIC

_LANGUAGES: dict[str, dict[str, list[str]]] = tomllib.loads(
    Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
)
_FEW_WORDS = r"[^\W\d]++(?:\s[^\W\d]++){0,6}?"


def words(*kinds: str, language: str | None = None) -> frozenset[str]:
    """Those of one language, or of all."""
    chosen = (cues for code, cues in _LANGUAGES.items() if language in (None, code))
    return frozenset(word for cues in chosen for kind in kinds for word in cues.get(kind, ()))


def any_of(*kinds: str) -> str:
    """Matches the longest of the words, with a first capital or without, and what parts it from the next."""
    endings: dict[str, list[str]] = {}
    for word in sorted(words(*kinds), key=lambda word: (-len(word), word)):
        rest = re.escape(word[1:]).replace(r"\ ", r"\s").replace(r"\*", _FEW_WORDS)
        endings.setdefault(word[0], []).append(rest)
    # Grouped by first letter, so that few are tried at any place.
    choices = "|".join(f"[{first}{first.upper()}](?:{'|'.join(rest)})" for first, rest in endings.items())
    return rf"(?:(?:{choices})(?:[,:、]?(?: ?[-–—])?\s|[:、]|(?<=[^.{ALPHABETIC}]),?|(?![^)])))"
