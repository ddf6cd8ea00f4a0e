"""One line of evidence for a hit, where `search` shows a longer stretch of text."""

import re
from collections.abc import Iterable
from dataclasses import replace

from spellout.search.hits import Hit

CHARACTERS_BEFORE = 45
CHARACTERS_AFTER = 75

# The end of a sentence, a blank line, the end of a heading, or the start of a list item or table row.
_BREAK = re.compile(r"(?<=[.!?])\s+|\n\s*\n|^#.*\n|\n(?=[-*|#] )", re.MULTILINE)


def with_one_sentence(hit: Hit, texts: Iterable[str]) -> Hit:
    """The snippet becomes the first sentence that has the highlighted words, shortened if it is long."""
    if not hit.highlight:
        return hit
    matched = re.compile(rf"(?<!\w){re.escape(hit.snippet[slice(*hit.highlight)])}(?!\w)")
    for sentence in (" ".join(part.split()) for text in texts for part in _BREAK.split(text)):
        if found := matched.search(sentence):
            before, after = sentence[: found.start()], sentence[found.end() :]
            if len(sentence) > CHARACTERS_BEFORE + CHARACTERS_AFTER:
                if len(before) > CHARACTERS_BEFORE:
                    before = "…" + before[-CHARACTERS_BEFORE:].split(" ", 1)[-1]
                if len(after) > CHARACTERS_AFTER:
                    after = after[:CHARACTERS_AFTER].rsplit(" ", 1)[0] + "…"
            highlight = len(before), len(before) + len(found[0])
            return replace(hit, snippet=before + found[0] + after, highlight=highlight)
    return hit
