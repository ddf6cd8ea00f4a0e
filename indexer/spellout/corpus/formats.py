"""Which reader a file gets, by the ending of its name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from spellout.corpus.json_rows import first_line, json_file, json_lines_file, json_rows, starts_json
from spellout.corpus.opening import Row, decode, format_of, read_text, read_whole

# Formats with one document a file, whose id is the file's path.
PAGE_FORMATS = (".txt", ".md", ".markdown", ".html", ".htm", ".eml", ".docx", ".pdf")
ROW_FORMATS = (".jsonl", ".ndjson", ".json", ".csv", ".tsv", ".xlsx", ".mbox")
FORMATS = ROW_FORMATS + PAGE_FORMATS
# Plainly documents, unlike images or code: passing over them in silence would leave a gap that nobody sees.
UNREAD_FORMATS = (".doc", ".odt", ".rtf", ".xls", ".ods", ".ppt", ".pptx", ".odp", ".msg")

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_FRONT_MATTER_TITLE = re.compile(r"^title:(.*)", re.MULTILINE)
_OPENING_HEADING = re.compile(r"\s*(?:#{1,6}[ \t](.*)|(\S.*)\n=+[ \t]*$)", re.MULTILINE)
_TITLE_WINDOW = 4000


def file_rows(stream: IO[bytes], path: Path, fields: Sequence[str]) -> Iterator[Row]:
    """Readers are imported when they are needed, which keeps commands quick to start."""
    name = str(path)
    match format_of(path):
        case ".jsonl" | ".ndjson":
            return json_lines_file(stream, name)
        case ".json":
            return json_file(stream, name)
        case ".csv" | ".tsv" | ".xlsx" as ending:
            from spellout.corpus.table_rows import csv_rows, workbook_rows

            return (workbook_rows if ending == ".xlsx" else csv_rows)(stream, name, fields)
        case ".mbox":
            from spellout.corpus.mail import mbox_rows

            return mbox_rows(stream, name)
        case ".eml":
            from spellout.corpus.mail import eml_row

            return iter([(1, eml_row(stream, name))])
        case ending:
            title, body = _title_and_body(stream, name, ending)
            stem = printable(path.name)[: path.name.lower().rindex(ending) - len(path.name)]
            return iter([(1, {"title": title or stem, "body": body})])


def stream_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """A pipe has no name to go by: it holds JSON if it starts like JSON, and else one plain text."""
    head = first_line(stream)
    if starts_json(head):
        yield from json_rows(head, stream, name)
    elif (body := decode(head + read_whole(stream, name), name)).strip():
        yield 1, {"body": body}


def printable(name: str) -> str:
    """A file's name may hold bytes that are not text."""
    return name.encode("utf-8", "backslashreplace").decode()


def _title_and_body(stream: IO[bytes], name: str, ending: str) -> tuple[str, str]:
    if ending in (".docx", ".pdf"):
        from spellout.corpus.office import docx_text, pdf_text

        return (docx_text if ending == ".docx" else pdf_text)(stream, name)
    from spellout.text.readable.html import page_text

    # One character for one, so offsets hold. Definitions on lines of their own need a line feed.
    text = re.sub(r"\r(?!\n)", "\n", read_text(stream, name))
    if ending in (".html", ".htm"):
        return page_text(text)
    return "" if ending == ".txt" else _markdown_title(text), text


def _markdown_title(text: str) -> str:
    """From the front matter or a heading that opens the page; "" if there is neither."""
    top = "\n".join(text[:_TITLE_WINDOW].splitlines())
    if front := _FRONT_MATTER.match(top):
        if named := _FRONT_MATTER_TITLE.search(front[1]):
            return named[1].strip().strip("\"'")
        top = top[front.end() :]
    heading = _OPENING_HEADING.match(top)
    return (heading[1] or heading[2] or "").strip() if heading else ""
