"""The title of a Markdown page."""

import re

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*(?:#{1,6}[ \t](.*)|(\S.*)\n=+[ \t]*$)", re.MULTILINE)
_TITLE_WINDOW = 4000


def markdown_title(text: str) -> str:
    """From the front matter or a heading that opens the page; "" if there is neither."""
    top = "\n".join(text[:_TITLE_WINDOW].splitlines())
    if front := _FRONT_MATTER.match(top):
        if named := _FRONT_MATTER_TITLE.search(front[1]):
            return named[1].strip().strip("\"'")
        top = top[front.end() :]
    heading = _OPENING_HEADING.match(top)
    return (heading[1] or heading[2] or "").strip() if heading else ""
