"""Tells acronyms from ordinary words in capitals: headings, legal notices, and keywords in code."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from spellout.arrays import Mask
from spellout.text.readable import Readable
from spellout.text.texts import Spans, Texts

MAX_TOKEN = 24

# Longer words are known by their shape. Words that are more often acronyms (IT, US, AM, REST) are left out.
SHORT_WORDS = frozenset(
    """
    ABOUT ABOVE ADD AFTER AGAIN AGREE ALL ALLOW ALSO ALTER AN AND ANY APPLY ARE AREA AS ASK AT AWAY BACK BAD
    BASE BE BEEN BEGIN BEING BELOW BEST BIG BOTH BUT BUY BY CALL CAN CARE CASE CAST CHECK CLICK CLOSE CODE
    COME COPY COST COULD COUNT DATA DATE DAY DAYS DENY DESC DO DOES DONE DOOR DOWN DRAFT DROP DUE EACH EDIT
    ELSE EMAIL END ENTER ERROR EVEN EVENT EVER EVERY EXEC EXIT FAIL FALSE FILE FILES FIND FIRE FIRST FIX FOR
    FORM FOUND FREE FROM FULL GET GIVE GO GOALS GOOD GRANT GREAT GROUP GUIDE HAD HAS HAVE HE HELLO HELP HER
    HERE HIGH HIS HOME HOURS HOW IF IN INDEX INNER INPUT INTO IS ISSUE ITEM ITS JOIN JUST KEEP KEY KIND KNOW
    LAST LAW LEAVE LEFT LEGAL LET LEVEL LIKE LIMIT LINE LINK LIST LOCAL LOG LOGIN LONG LOOK LOSS LOST LOW
    MADE MAIL MAIN MAKE MANY MAY ME MODE MORE MOST MOVE MUCH MUST MY NAME NEED NEEDS NEVER NEW NEWS NEXT NO
    NONE NOR NOT NOTE NOTES NOW NULL OF OFF OLD ON ONCE ONE ONLY OPEN OR ORDER OTHER OUR OUT OUTER OVER OWN
    PAGE PART PARTY PAY PLAN POINT POWER PRESS PRICE PRINT QUERY QUICK READ READY REPLY RESET RIGHT RISK
    ROOM RULE RULES RUN SAFE SALE SALES SAME SAVE SCOPE SEE SEND SET SETUP SHALL SHARE SHE SHOW SIGN SITE
    SIZE SO SOME SOON STAFF START STATE STAY STEP STEPS STILL STOP SUCH SURE TABLE TAKE TEAM TERM TERMS TEST
    TEXT THAN THANK THAT THE THEIR THEM THEN THERE THESE THEY THIRD THIS THOSE THREE TIME TIP TITLE TO TODAY
    TOO TOP TOTAL TRUE TRY TURN TWO TYPE UNDER UNION UNTIL UP UPON USE USED USER USERS USING VALID VALUE
    VERY VIEW WAIT WANT WAS WAY WE WEEK WELL WERE WHAT WHEN WHERE WHICH WHILE WHY WILL WITH WORD WORK WORKS
    WORLD WOULD WRITE YEAR YES YET YOU YOUR
    """.split()  # noqa: SIM905
)
_PRONOUNCEABLE = re.compile(r"(?:[^AEIOUY]{0,3}[AEIOUY]{1,3})(?:[^AEIOUY]{1,4}[AEIOUY]{1,3})*[^AEIOUY]{0,4}")
_CONSONANTS = re.compile(r"[B-DF-HJ-NP-TV-XZ0-9&/]+")
_NEXT_WORD = re.compile(r"""[ \t,;:!?*=&'’"“”()-]{1,4}+(\w++)""")
_JOINED = re.compile(r"[ ,:'’-]{1,2}(?:[AI] )?")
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


@lru_cache(maxsize=1 << 14)
def is_shouted_word(token: str) -> bool:
    """Whether a token looks like an ordinary word in capitals."""
    if len(token) <= 5:
        return token in SHORT_WORDS
    return token.isalpha() and token.isupper() and (len(token) > 8 or bool(_PRONOUNCEABLE.fullmatch(token)))


def is_shouted(text: str, spans: Spans, words: Spans) -> Mask:
    """Which spans stand in a run of capitals and could be words. `words` are tokens that look like one."""
    shouted, until = np.zeros(len(spans), np.bool_), 0
    for start, end, _ in words:
        if start < until or not (until := _end_of_shouting(text, end)):
            continue
        first, last = spans.start.searchsorted((start, until)).tolist()
        shouted[first:last] = ~spans[first:last].whose(_cannot_be_word)
        # Those before turn out to have opened the run, as IT in "IT IS NOT".
        for row in reversed(range(first)):
            is_joined = _JOINED.fullmatch(text, spans.end[row], start)
            if shouted[row] or not is_joined or _cannot_be_word(spans.acronym[row]):
                break
            shouted[row], start = True, spans.start[row]
    return shouted


def _end_of_shouting(text: str, word_end: int) -> int:
    """Where the run of capitals after a shouted word ends, or 0 if no second word makes it shouting."""
    end, is_shouting = word_end, False
    while (word := _NEXT_WORD.match(text, end)) and (word[1].isupper() or word[1].isdigit()):
        end = word.end()
        is_shouting = is_shouting or is_shouted_word(word[1][:MAX_TOKEN])
    return end if is_shouting else 0


def _cannot_be_word(acronym: str) -> bool:
    """As VPN in "HOW TO USE THE VPN"."""
    return bool(_CONSONANTS.fullmatch(acronym)) or not acronym.isalpha()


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
