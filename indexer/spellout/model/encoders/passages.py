"""The stretch of text that a context model reads."""

import re

_REPEATED_BREAKS = re.compile(r"(?: \.){2,}")


def around(text: str, start: int, end: int, characters: int) -> str:
    """Whole words, about `characters` in all, centred on a range. One side takes what the other lacks."""
    spare = max(0, characters - (end - start))
    left = max(0, min(start - spare // 2, len(text) - spare - (end - start)))
    right = min(len(text), left + spare + end - start)
    if left > 0:
        left = text.find(" ", left - 1, start) + 1 or start
    if right < len(text):
        right = max(end, text.rfind(" ", end, right + 1))
    return text[left:right]


def among_words(before: list[str], own: list[str], after: list[str], characters: int) -> str:
    """The same for text that is already split into words."""
    head, middle, tail = (_REPEATED_BREAKS.sub(" .", " ".join(words)) for words in (before, own, after))
    start = len(head) + 1
    return around(f"{head} {middle} {tail}", start, start + len(middle), characters).strip()


def most_words(characters: int) -> int:
    """Enough words on one side to fill a passage."""
    return characters // 3
