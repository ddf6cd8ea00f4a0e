"""HTML and XML. Blocks become paragraphs, and table rows become Markdown's."""

import re
from collections import Counter
from collections.abc import Container, Iterator
from html import unescape
from html.entities import html5
from html.parser import HTMLParser

from spellout.text.readable.edits import Edit, edited

# What is struck out counts as unseen: its writer took it back.
_UNSEEN = ("script", "style", "template", "noscript", "svg", "nav", "del", "s", "strike")
_STRUCK = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
_BLOCKS = frozenset(
    """address article aside blockquote caption details div dl dt fieldset figcaption figure footer form h1 h2
    h3 h4 h5 h6 header hr li main ol option p pre section summary table title ul""".split()  # noqa: SIM905
)
_INLINE = frozenset(
    """a abbr acronym b bdi big cite code del dfn em font i ins kbd mark nobr q s samp small span strike
    strong sub sup time tt u var wbr""".split()  # noqa: SIM905
)
# In these a line end is a space. Elsewhere it may be Markdown's or plain text's, and stays.
_FLOWING = frozenset(("body", "dl", "h1", "h2", "h3", "h4", "h5", "h6", "ol", "p", "table", "ul"))
_NEED_NO_END = ("br", "dd", "dt", "hr", "li", "p", "td", "th", "tr", "wbr")

_ANGLE_BRACKET = re.compile(
    r"""<(?: (?P<name>/?[A-Za-z][\w:.-]*+)
             (?P<attributes>(?:\s*+[^\s<>"'=/]++(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s<>"']++))?+)*+\s*+/?)>
           | (?P<remark> !--(?:(?!<!--|-->).)*+-->
                       | (?:!(?i:doctype)|\?xml)[^<>]*+> | !\[(?:end)?if\b[^<>\]]*+\]> )
        )?""",
    re.VERBOSE | re.DOTALL,
)
_SURE_SIGN = re.compile(rf"<(?:[/!?]|[^<>=]*+(?:=|(?<=/)>)|(?:{'|'.join(_NEED_NO_END)})>)", re.IGNORECASE)
_UNSEEN_TAGS = {name: re.compile(rf"<(/?){name}\b", re.IGNORECASE) for name in _UNSEEN}
_END_TAG = re.compile(r"</([\w:.-]+)")
_CDATA = re.compile(r"<!\[CDATA\[|\]\]>")
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9A-Fa-f]{1,6}|(\w{2,32}));")
_SPACING = re.compile(r"\s\s+|[\t\r\n]")
_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def cdata(text: str) -> Iterator[Edit]:
    """Only the marks go, since feeds keep HTML between them."""
    if "<![CDATA[" in text:
        yield from ((*mark.span(), "") for mark in _CDATA.finditer(text))


def tags(text: str) -> list[Edit]:
    """In a field, "<server name>" is text: a tag needs an end tag or an attribute with a value."""
    if not _SURE_SIGN.search(text):
        return []
    return _Parser(text, {name.lower() for name in _END_TAG.findall(text)}).edits


def entities(text: str) -> Iterator[Edit]:
    for entity in _ENTITY.finditer(text):
        if entity[1] is None or f"{entity[1]};" in html5:
            yield *entity.span(), unescape(entity[0])


def page_text(html: str) -> tuple[str, str]:
    """The title and the body of a text that is known to be HTML."""
    html = edited(html, cdata(html))[0]
    page = _Parser(html, None)
    return " ".join(unescape(page.title).split()), unescape(edited(html, page.edits)[0]).strip()


class _Parser(HTMLParser):
    """Replaces each gap between two pieces of visible text with what a reader would see there."""

    def __init__(self, text: str, ended: Container[str] | None) -> None:
        """`ended` has the names of the text's end tags; None if the text is known to be a page."""
        super().__init__()
        self.edits: list[Edit] = []
        self.title = ""
        self._text, self._ended = text, ended
        self._has_tags = self._is_page = ended is None
        # The parser sees only the brackets of whole tags, as it takes quadratic time over the others.
        shown = _ANGLE_BRACKET.sub(self._shown, text)
        if not self._has_tags:
            return
        self._line_starts = [0, 0, *(line_end.end() for line_end in re.finditer("\n", text))]
        self._open: Counter[str] = Counter()
        self._unseen, self._flowing = 0, int(self._is_page)
        self._in_row, self._abbreviated = False, ""
        # The element that a style strikes out: its name, and how many of that name are open with it.
        self._struck: tuple[str, int] | None = None
        # The gap so far: its start, its own white space, its tags' separators, and whether one was XML's.
        self._gap_start, self._space, self._separator, self._parts_words = 0, "", "", False
        self.feed(shown.replace("&", "?"))
        self.close()
        self._end_gap(len(text))

    def _shown(self, bracket: re.Match[str]) -> str:
        name, attributes = (bracket["name"] or "").lower(), bracket["attributes"]
        is_tag = name and (
            self._ended is None
            or name.lstrip("/") in self._ended
            or "=" in attributes
            or attributes.endswith("/")
            or (name in _NEED_NO_END and not attributes)
        )
        if (is_tag and not self._is_only_named(name, bracket)) or bracket["remark"]:
            self._has_tags = True
            return bracket[0]
        return bracket[0].replace("<", "?")

    def _is_only_named(self, name: str, bracket: re.Match[str]) -> bool:
        """Text about HTML writes `<script>`. As a tag, that would hide all up to some later end tag."""
        if self._is_page:
            return False
        if bracket.start() and self._text[bracket.start() - 1] == "`":
            return True
        if name not in _UNSEEN or bracket["attributes"].endswith("/"):
            return False
        following = _UNSEEN_TAGS[name].search(self._text, bracket.end())
        return not (following and following[1])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._ended is None or tag in self._ended:
            self._count(tag, 1)
            if attrs and not self._struck and _STRUCK.search(dict(attrs).get("style") or ""):
                self._struck = tag, self._open[tag]
        if tag in ("td", "th"):
            self._separator += " | " if self._in_row else "\n| "
            self._in_row = True
        elif tag == "dd":
            self._separator += ": "
        elif tag in ("abbr", "acronym"):
            self._abbreviated = self._as_written(dict(attrs).get("title") or "")
        else:
            self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        if self._struck == (tag, self._open[tag]):
            self._struck = None
        if self._open[tag]:
            self._count(tag, -1)
        if tag in ("abbr", "acronym") and self._abbreviated and not self._unseen:
            self.edits.append((self._gap_start, self._gap_start, f" ({self._abbreviated})"))
            self._abbreviated = ""
        elif tag not in ("br", "dt", "dd", "td", "th"):
            self._part(tag)

    def handle_data(self, data: str) -> None:
        if self._unseen or self._struck:
            return
        start = self._position()
        data = self._text[start : start + len(data)]
        if self._is_page and self._open["title"]:
            self.title += data
            return
        flows, visible = self._flowing and not self._open["pre"], data.strip()
        indent = len(data) - len(data.lstrip())
        self._add_space(data[:indent], flows)
        if not visible or (self._open["sup"] and visible.isalpha() and len(visible) <= 2):
            return
        start += indent
        self._end_gap(start)
        self._gap_start = start + len(visible)
        if self._open["sup"] and visible.isdigit():
            self.edits.append((start, self._gap_start, visible.translate(_SUPERSCRIPTS)))
        elif flows:
            self.edits += (
                (*gap.span(), " ") for gap in _SPACING.finditer(self._text, start, self._gap_start)
            )
        self._add_space(data[indent + len(visible) :], flows)

    def _position(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line] + column

    def _as_written(self, value: str) -> str:
        """An attribute's value with the ampersands that the parser was not shown."""
        tag = self.get_starttag_text() or ""
        start = self._position() + tag.rfind(value)
        return " ".join(self._text[start : start + len(value)].split())

    def _count(self, tag: str, step: int) -> None:
        self._open[tag] += step
        self._unseen += step * (tag in _UNSEEN)
        self._flowing += step * (tag in _FLOWING)

    def _part(self, tag: str) -> None:
        if tag in ("tr", "table") and self._in_row:
            self._separator += " |"
            self._in_row = False
        if tag != "br" and tag not in _BLOCKS:
            self._parts_words |= tag not in _INLINE
        elif self._in_row:
            self._space = " "
        elif not self._separator.endswith(("\n\n", ": ")):
            self._separator = self._separator + "\n" if tag == "br" else self._separator.rstrip("\n") + "\n\n"

    def _add_space(self, space: str, flows: int) -> None:
        if space:
            self._space = " " if flows else self._space + space

    def _end_gap(self, end: int) -> None:
        seen = self._separator.replace("\n\n\n", "\n\n").replace("  ", " ") or self._space
        if not seen and self._parts_words and self._text[end : end + 1].isalnum():
            seen = "" if self._text[self._gap_start - 1] in "([\"'“‘" else "\n"
        if end > self._gap_start:
            self.edits.append((self._gap_start, end, seen))
        self._space, self._separator, self._parts_words = "", "", False
