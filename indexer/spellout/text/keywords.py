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
_CAPITALS = re.compile(r"[A-Z][A-Z]++")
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
        in_code = {word for start, end in blocks for word in _CAPITALS.findall(originals[number], start, end)}
        if not (doubtful := _KEYWORDS.intersection(acronyms[rows]) | in_code.intersection(acronyms[rows])):
            continue
        seen, offset = readables[number], texts.starts.item(number)
        for row in (row for row in range(rows.start, rows.stop) if acronyms[row] in doubtful):
            acronym, start, end = acronyms[row], spans.start.item(row) - offset, spans.end.item(row) - offset
            place, _ = seen.original(start, end)
            block = bisect_right(blocks, place, key=lambda block: block[0])
            if block and place < blocks[block - 1][1]:
                is_keyword = may_be_word(acronym)
            else:
                is_keyword = acronym in _KEYWORDS and _reads_as_code(seen.text, start, end)
            if is_keyword:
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
