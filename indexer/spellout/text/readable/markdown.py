"""Markdown's links, emphasis and footnote marks, and the links of mail, chat and trackers."""

import re
from collections.abc import Iterator
from typing import Any

import pyromark

from spellout.text.readable.edits import Edit

_ADDRESS = r"(?:https?|mailto):[^\s<>|\[\]]{1,2000}+"
_NOTE = r"(?:(?:[Nn]ote\ |fn\ ?)?\d{1,3}(?:(?:,\ ?|[-–])\d{1,3}){0,5}|[a-z]|[ivx]{2,4}|\w+\ needed)"
_LABEL = r"[^\n<>|\[\]]{1,200}+"
# By first character, since a pattern that starts with a literal is searched for much faster.
_REFERENCE_MARKS = {
    "[": re.compile(
        rf"""\[(?: \^[\w-]{{1,40}}+\]:?                                     # fee[^2]
                 | (?<=[^\s\[\]]\[)\d{{1,3}}\](?!\((?![A-Z]))              # fee[2]
                 | {_NOTE}(?:\]\ ?\[{_NOTE}){{0,4}}\](?=\ \(|\([A-Z]|\))          # fee [2, 3][a] (LF)
                 | (?P<label>{_LABEL})\|{_ADDRESS}\]                        # Jira's [label|address]
                 | \[(?:{_LABEL}\|)?+(?P<page>{_LABEL})\]\]                 # a wiki's [[page|label]]
        )""",
        re.VERBOSE,
    ),
    "<": re.compile(rf"<{_ADDRESS}(?:\|(?P<label>{_LABEL}))?>"),  # Outlook's, and Slack's <address|label>
    "\\": re.compile(r"\\(?=[()\[\]&])"),
}
_SIGNS = {
    "]": re.compile(r"\](?:\(|: *+\S{0,20}?[/#.])"),
    "*": re.compile(r"\*[^\s*][^*]*+(?<=\S)\*"),
    "_": re.compile(r"_(?<!\w_)_?[^\s_](?:[^_\n]++|\n(?!\n)|_(?=[^\W_])){0,40}+_"),
    "~": re.compile(r"~~[^\s~]"),
}
_WRAPPERS = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")


def reference_marks(text: str) -> list[Edit]:
    """Footnote marks, escapes, and the links that are not Markdown's."""
    marks = [
        mark for sign, pattern in _REFERENCE_MARKS.items() if sign in text for mark in pattern.finditer(text)
    ]
    edits: list[Edit] = []
    for mark in sorted(marks, key=re.Match.start):
        start, end = mark.span()
        if edits and start < edits[-1][1]:
            continue
        kept_start, kept_end = mark.span(mark.lastgroup) if mark.lastgroup else (end, end)
        edits += (start, kept_start, ""), (kept_end, end, "")
    return edits


def links_and_emphasis(text: str) -> Iterator[Edit]:
    """Leaves of each what is inside it, unless that is struck out."""
    if not any(sign in text and pattern.search(text) for sign, pattern in _SIGNS.items()):
        return
    # The parser counts bytes, so it gets one for each character.
    source = text.encode("ascii", "replace").decode()
    opened, previous_end, struck_end = None, 0, 0
    event: Any
    for event, place in pyromark.events_with_range(source, options=pyromark.Options.ENABLE_STRIKETHROUGH):
        start, end = place["start"], place["end"]
        if start < struck_end:
            continue
        opens, closes = (event.get("Start"), event.get("End")) if type(event) is dict else (None, None)
        if closes and _is_wrapper(closes):
            yield (previous_end if opened is None else opened), end, ""
        elif opened is not None:
            yield opened, start, ""
        opened = start if opens and _is_wrapper(opens) else None
        previous_end = end
        if opens == "Strikethrough" and source.startswith("~~", start):
            opened, struck_end = None, end
            yield start, end, ""


def _is_wrapper(tag: Any) -> bool:
    return (tag if type(tag) is str else next(iter(tag))) in _WRAPPERS
