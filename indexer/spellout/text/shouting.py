"""Tells ordinary words in capitals (headings, legal notices, SQL) from rows of acronyms."""

import re
from functools import lru_cache

import numpy as np

from spellout.arrays import Mask
from spellout.text.spans import Spans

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
