"""Capitals that their place shows to be no acronym: times, numerals, months, places and units."""

import re
from collections.abc import Callable
from itertools import takewhile
from typing import Literal

from spellout.text.cues import words
from spellout.text.language import is_english_word

_LOOK_BACK = 48
_HOUR = re.compile(
    r"(?<![\w.,-])(?:[01]?\d|2[0-3])(?:[:.]\d\d){0,2}(?:\.\d+)? ?\Z|\d[-–][01]?\d(?::\d\d)? ?\Z"
)
_DAY = re.compile(r"(?<![\w.,])(?:[0-2]?\d|3[01])[ /-]?\Z")
_DAY_OR_YEAR = re.compile(r"\.?,?[ /-](?:\d\d?|(?:19|20)\d\d|['’]\d\d)(?!\w|[.,]\d)")
_NUMBER = re.compile(
    r"""(?:\b(?P<lead>[^\W\dA-Z]+)\ )?(?<![\w.,])
        (?: (?P<time>\d\d?(?:[:h]\d\d){1,2}(?:\ ?[AaPp]\.?[Mm]\.?|\ Uhr)?
                   | \d\d?(?:\.\d\d)?\ ?(?:[AaPp]\.?[Mm]\.?|Uhr|h|noon))
          | (?P<amount>(?!(?:19[5-9]|20[1-3])\d\b)\d+(?:[.,]\d+)*) ) (?P<gap>[ -]?)\Z""",
    re.VERBOSE,
)
_UNIT_NAME = re.compile(r"(?:\A\S*[^\Wisu]s| time)\Z| per ", re.IGNORECASE)
_NUMBER_FOLLOWS = re.compile(r" ?#?\d{4}")
_WORDS_AFTER = re.compile(r"(?: [^\W\d_]+){1,2}")
_FUNCTION_WORDS = words("small", "clause") | {"each", "plus", "maximum", "minimum"}
_ONES = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X")
_NUMERALS = ["X" * tens + ones for tens in range(4) for ones in _ONES]
_COUNTED = re.compile(r"(\S?\s?)([^\W\d]+) (?:[IVX]+(?:,| and| or| to|, and|, or) )*\Z")
_PARTS = words("parts")
# The postal codes of the states and provinces of the United States, Canada and Australia.
_REGIONS = """
    AK AL AR AZ CA CO CT DC DE FL GA HI IA ID IL IN KS KY LA MA MD ME MI MN MO MS MT NC ND NE NH NJ NM NV NY
    OH OK OR PA PR RI SC SD TN TX UT VA VT WA WI WV WY AB BC MB NB NL NS ON PE QC SK ACT NSW NT QLD SA TAS VIC
    """.split()  # noqa: SIM905
_TOWN = re.compile(r"(?:\b([a-z]+) )?((?:[A-Z][a-z]+\.?[ -]){0,2}[A-Z][a-z]+)(,?) \Z")
_POSTCODE = re.compile(r" {1,2}(?:\d{4,5}|[A-Z]\d[A-Z])\b|, USA?\b")
_LIST_GOES_ON = re.compile(r",| (?:and|or) | [A-Z]")
_PLACE_WORDS = ("in", "at", "to", "from", "near", "of")
_TOWN_ENDINGS = (" Bay", " Beach", " City", " Falls", " Park", " Springs")
_OF_A_PLACE = re.compile(r" (?:[Rr]esiden|[Ss]tate (?:law|tax)|[Ss]ales tax|[Zz]ip code|driver['’]s)")


def is_look_alike(text: str, start: int, end: int, acronym: str) -> bool:
    test = LOOK_ALIKES.get(acronym)
    if test is None or text[end - 1] == "s":
        return False
    return test(text[max(0, start - _LOOK_BACK) : start], acronym, text[end : end + 12])


def after_number(text: str, start: int, end: int, *, is_unit: bool) -> Literal["unit", "either"] | None:
    """Whether a token measures the number before it: "8 MB" does, "8 MB files" may, and "3 MRs" does not.

    More must show it of letters that are not known as a unit: no word names the number or follows the token.
    """
    number = _NUMBER.search(text, max(0, start - _LOOK_BACK), start)
    if not number or (text[end - 1] == "s" and not is_unit) or _NUMBER_FOLLOWS.match(text, end):
        return None
    words_after = found[0].split() if (found := _WORDS_AFTER.match(text, end)) else []
    following = [*takewhile(lambda word: word not in _FUNCTION_WORDS, words_after)]
    if not is_unit:
        is_bare = not following and number["lead"] is not None and number["lead"] not in _PARTS
        return "unit" if is_bare else None
    is_plural = any(word.endswith("s") and not word.endswith("ss") for word in following)
    may_count = following and number["gap"] == " " and (is_plural or number["amount"] == "1")
    return "either" if may_count and not number["time"] else "unit"


def names_unit(text: str, start: int, end: int) -> bool:
    """Whether a long form reads as a unit does: one plural word, a rate, a time zone, or after a number."""
    return bool(_UNIT_NAME.search(text[start:end]) or text[max(0, start - 2) : start].rstrip().isdigit())


def _is_time(before: str, acronym: str, after: str) -> bool:
    return bool(_HOUR.search(before[-20:]))


def _is_month(before: str, acronym: str, after: str) -> bool:
    return bool(_DAY_OR_YEAR.match(after) or _DAY.search(before[-4:]))


def _is_numeral(before: str, acronym: str, after: str) -> bool:
    """It counts a part, ends a name (World War II) or marks an item of a list."""
    if counted := _COUNTED.search(before):
        is_in_sentence = counted[1][:1].isalpha() and counted[1][1:] == " "
        return counted[2].lower() in _PARTS or (is_in_sentence and counted[2].istitle())
    return after.startswith((". ", ") ")) and not before.rpartition("\n")[2].strip(" (#")


def _is_region(before: str, acronym: str, after: str) -> bool:
    """A town stands before it, or what places have after it. "Root CA" and "Order ID 48210" are no towns."""
    if _OF_A_PLACE.match(after):
        return True
    may_be_town = before.endswith(", ") or before[:-1].rpartition(" ")[2].istitle()
    if not may_be_town or not (town := _TOWN.search(before)):
        return False
    lead, name, comma = town.groups()
    if acronym == "DC" and name.endswith("Washington"):
        return True
    if _POSTCODE.match(after):
        return bool(comma) or (acronym != "ID" and after[1:6].isdigit())
    if comma:
        return bool(lead) and (lead in _PLACE_WORDS or not _LIST_GOES_ON.match(after))
    is_placed = lead in _PLACE_WORDS[:-1] and acronym != "ID"
    return is_placed and (name.endswith(_TOWN_ENDINGS) or not is_english_word(name.split()[-1].lower()))


LOOK_ALIKES: dict[str, Callable[[str, str, str], bool]] = {
    **dict.fromkeys(("AM", "PM"), _is_time),
    **dict.fromkeys(words("months"), _is_month),
    **dict.fromkeys(_NUMERALS, _is_numeral),
    **dict.fromkeys(_REGIONS, _is_region),
}
