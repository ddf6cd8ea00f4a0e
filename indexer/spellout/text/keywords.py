"""Words in capitals that belong to code, such as SQL's SET, whatever the same letters mean in prose."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence

from spellout.text.readable import Readable
from spellout.text.shouting import SHORT_WORDS, is_shouted_word
from spellout.text.spans import Spans
from spellout.text.texts import Texts

# By first character. One word in backticks is as often a name as a keyword, so a statement needs a space.
_MARKED = {
    "`": re.compile(r"`(?:``.*?(?:```|\Z)|[^`\n]*+`)", re.DOTALL),
    "~": re.compile(r"~~~(?<![^\n]~~~)\w*\r?\n.*?(?:\n~~~|\Z)", re.DOTALL),
    "{": re.compile(r"\{(code|noformat)\b[^{}]*+\}.*?(?:\{\1\}|\Z)", re.DOTALL),
    "<": re.compile(r"<(pre|code)\b[^<>]*+>(?:[^<]++|<(?!/?\1\b))*+</\1>"),
}
_METHODS = ("GET", "POST", "PUT", "PATCH", "HEAD")
_KEYWORDS = SHORT_WORDS.union(_METHODS)
_REACH = 80
_SENTENCE_END = re.compile(r"[.!?]\s|\n\s*\n")
_OPERATOR = re.compile(r"=| \* |;\s*$", re.MULTILINE)
_CAPITALS = re.compile(r"\b[A-Z]{2,24}\b")
_ADDRESS = re.compile(r" (?:/\w|https?://)")


def find_keywords(
    originals: Sequence[str],
    readables: Sequence[Readable],
    texts: Texts,
    spans: Spans,
    may_be_word: Callable[[str], bool],
) -> Iterator[int]:
    """Their rows in `spans`. Markup says what is code, or else the operators and other keywords near by."""
    acronyms = spans.acronym.tolist()
    for number, rows in enumerate(texts.ranges(spans.start)):
        blocks = _marked_code(originals[number]) if rows.start < rows.stop else []
        if not blocks and _KEYWORDS.isdisjoint(acronyms[rows]):
            continue
        seen, offset = readables[number], texts.starts.item(number)
        for row, (start, end, acronym) in enumerate(spans[rows], rows.start):
            if acronym in _KEYWORDS and _reads_as_code(seen.text, start - offset, end - offset):
                yield row
            elif blocks:
                place, _ = seen.original(start - offset, end - offset)
                block = bisect_right(blocks, place, key=lambda block: block[0])
                if block and place < blocks[block - 1][1] and may_be_word(acronym):
                    yield row


def _marked_code(text: str) -> list[tuple[int, int]]:
    """In order. Of one block inside another, the outer."""
    found = (block for sign, pattern in _MARKED.items() if sign in text for block in pattern.finditer(text))
    blocks: list[tuple[int, int]] = []
    for start, end in sorted(block.span() for block in found if " " in block[0] or "\n" in block[0]):
        if not blocks or start >= blocks[-1][1]:
            blocks.append((start, end))
    return blocks


def _reads_as_code(text: str, start: int, end: int) -> bool:
    if text[start:end] in _METHODS and _ADDRESS.match(text, end):
        return True
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    statement = f"{before} {_SENTENCE_END.split(text[end : end + _REACH])[0]}"
    others = set(_CAPITALS.findall(statement)) - {text[start:end]}
    return bool(_OPERATOR.search(statement)) and any(map(is_shouted_word, others))
