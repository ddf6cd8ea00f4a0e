"""Pages, their titles and links, and their markup as plain text."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

import mwparserfromhell
from mwparserfromhell.parser import ParserError


class WikiPage(NamedTuple):
    """An article, or a redirect to the title in `redirect`."""

    title: str
    text: str
    redirect: str = ""


class Link(NamedTuple):
    title: str
    label: str


CREDIT = "Derived from a MediaWiki site. Wikipedia is written by its contributors and licensed CC BY-SA 4.0."

_LONGEST_PARAGRAPH = 5000
_LINK = re.compile(r"\[\[([^\[\]|{}<>\n]{1,255})(?:\|([^\[\]\n]{0,255}))?\]\]")
_QUALIFIER = re.compile(r" \([^()]*\)$")
_EMPHASIS = re.compile(r"'{2,}")
_FOOTNOTE_OR_COMMENT = re.compile(
    r"<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref>|<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->"
)
# Lines of infoboxes, tables and headings, and those that only place a picture or a category.
_NOT_PROSE = re.compile(r"\s*(?:[|!=}]|\{\||\{\{(?!.*\}\})|\[\[[^\[\]|:]{1,30}:\S|$)")


def normal_title(written: str) -> str:
    """The title that a link leads to: no section, spaces for underscores, and a capital first."""
    title = " ".join(html.unescape(written).partition("#")[0].replace("_", " ").split())
    return title[:1].upper() + title[1:]


def without_qualifier(title: str) -> str:
    """Drops the brackets that tell namesakes apart, as in "Mercury (planet)"."""
    return _QUALIFIER.sub("", title)


def without_footnotes(markup: str) -> str:
    return _FOOTNOTE_OR_COMMENT.sub("", markup)


def links(markup: str) -> Iterator[Link]:
    """Links to articles. A pattern finds them, since parsing every page of a dump would take days."""
    for target, label in _LINK.findall(markup):
        is_in_other_namespace = ":" in target and ": " not in target
        if not is_in_other_namespace and (title := normal_title(target)):
            yield Link(title, _EMPHASIS.sub("", html.unescape(label or target)).strip())


def paragraphs(markup: str) -> list[str]:
    """The markup of each paragraph and list item."""
    return [line[:_LONGEST_PARAGRAPH] for line in markup.split("\n") if not _NOT_PROSE.match(line)]


def plain_text(paragraph: str) -> str:
    try:
        return " ".join(mwparserfromhell.parse(_EMPHASIS.sub("", paragraph)).strip_code().split())
    except (ParserError, RecursionError):
        return ""


def prose(page: WikiPage) -> str:
    """What a reader sees of a page, less its tables, boxes and footnotes."""
    return "\n".join(map(plain_text, paragraphs(without_footnotes(page.text))))
