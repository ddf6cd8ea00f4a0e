"""The tables in a glossary file of any format, as rows with known column names."""

import io
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from spellout.corpus.json_rows import json_file
from spellout.corpus.office import docx_text, workbook_sheets
from spellout.corpus.opening import Row, decode, format_of, opened, read_whole
from spellout.corpus.tables import Line, NoHeaderError, csv_lines, find_table, listing
from spellout.errors import InputError
from spellout.glossary import solr
from spellout.model.decisions.file import unguarded
from spellout.text.alignment import abbreviates
from spellout.text.readable import html, markdown
from spellout.text.readable.edits import edited

# Where a row stands, for messages, and its cells by column.
GlossaryRow = tuple[str, dict[str, str]]
OnSkipped = Callable[[str], None]

# Each column takes the first of its names that the header has and no earlier column took.
COLUMN_NAMES = {
    "acronym": "acronym abbreviation acronymabbreviation abbreviationacronym abbrev abbr initialism "
    "shortform shortname displayname term",
    "meaning": "meaning standsfor whatitstandsfor expansion longform fullform fullname longname "
    "spelledout fullterm term name definition description",
    "state": "state status",
    "description": "description definition info note comment explanation",
    "url": "url weburl link",
    "format": "format",
    "always": "always",
    "section": "section",
    "replaces": "replaces",
}
REMEDY = "name its columns acronym and meaning, or keep only those two"

_HEADER_LINES = 5
_MARKDOWN_RULE = re.compile(r"[ \t:|-]+")
_SYNONYM_FORMATS = (".syn", ".synonyms", ".solr")


def glossary_rows(path: Path, on_skipped: OnSkipped) -> list[GlossaryRow]:
    name = str(path)
    with opened(path) as stream:
        content = read_whole(stream, name)
    ending = format_of(path)
    if ending in _SYNONYM_FORMATS or (ending in (".txt", "") and _has_rules(decode(content, name))):
        found = solr.entries(solr.read_rules(decode(content, name), name, on_skipped), name, on_skipped)
        return [(f"{name}, line {at}", {"acronym": short, "meaning": long}) for at, short, long in found]
    match ending:
        case ".json" | ".jsonl" | ".ndjson":
            return _json_rows(content, name, on_skipped)
        case ".csv" | ".tsv" | ".txt" | "":
            tables = [(name, list(csv_lines(io.BytesIO(content), name, _row_score)))]
        case ".xlsx":
            tables = workbook_sheets(io.BytesIO(content), name)
        case ".md" | ".markdown":
            tables = _markdown_tables(decode(content, name), name)
        case ".html" | ".htm":
            tables = _markdown_tables(html.page_text(decode(content, name))[1], f"{name} (as text)")
        case ".docx":
            tables = _markdown_tables(docx_text(io.BytesIO(content), name)[1], f"{name} (as text)")
        case _:
            raise InputError(
                f"{name} is not a glossary format; save it as CSV, XLSX, JSON or Markdown, "
                "or as .txt if it is a synonym file."
            )
    rows: list[GlossaryRow] = []
    refusals: list[NoHeaderError] = []
    for place, lines in tables:
        try:
            rows += _table_rows(lines, place, on_skipped)
        except NoHeaderError as refusal:
            refusals.append(refusal)
    if refusals and not rows:
        raise refusals[0]
    for sentence in map(str, refusals):
        on_skipped(sentence)
    return rows


def _has_rules(text: str) -> bool:
    """Whether it is a synonym file. A table has a header, or other separators, or quotes; prose has stops."""
    lines = [line for _, line in solr.rule_lines(text)]
    rules = [
        line for line in lines if re.search(",|=>", line) and not re.search(r'[\t;|"]|\w{3}[.?!]( |$)', line)
    ]
    return 2 * len(rules) > len(lines) and not any(
        _columns(line.split(",")) for line in lines[:_HEADER_LINES]
    )


def _columns(header: list[str]) -> dict[str, int]:
    """The position of each known column; empty unless there is both an acronym and a meaning."""
    names = list(map(_bare_name, header))
    found: dict[str, int] = {}
    for column, aliases in COLUMN_NAMES.items():
        positions = (
            names.index(bare) for alias in aliases.split() if (bare := alias.removesuffix("s")) in names
        )
        if (position := next((at for at in positions if at not in found.values()), None)) is not None:
            found[column] = position
    return found if {"acronym", "meaning"} <= found.keys() else {}


def _bare_name(cell: str) -> str:
    return re.sub(r"[(（][^()（）]*[)）]|[\W_]", "", cell[:80].lower()).removesuffix("s")


def _row_score(cells: list[str]) -> int:
    """For choosing the separator: a header counts for more than any number of likely entries."""
    return 1000 if _columns(cells) else _is_entry(cells)


def _is_entry(cells: list[str]) -> bool:
    filled = [cell.strip() for cell in cells if cell.strip()]
    return len(filled) == 2 and _is_short_form(filled[0]) and len(filled[1]) > len(filled[0])


def _is_short_form(cell: str) -> bool:
    return " " not in cell and sum(letter.isupper() or letter.isdigit() for letter in cell) >= 2


def _table_rows(lines: list[Line], name: str, on_skipped: OnSkipped) -> Iterator[GlossaryRow]:
    try:
        table = find_table(iter(lines), name, lambda cells: bool(_columns(cells)), REMEDY)
    except NoHeaderError:
        filled = [(line, cells) for line, cells in lines if sum(bool(cell.strip()) for cell in cells) > 1]
        if 2 * sum(_is_entry(cells) for _, cells in filled) <= len(filled):
            raise
        yield from _headerless_rows(lines, name, on_skipped)
        return
    columns = _columns(table.header)
    names = list(map(_bare_name, table.header))
    for column, at in columns.items():
        if column in ("acronym", "meaning") and names.count(names[at]) > 1:
            raise InputError(
                f"{name} has more than one column named {table.header[at]!r}; give each meaning its own row."
            )
    width = len(table.header)
    for line, cells in table.rows:
        # A spill may have cut the meaning short, unless it is in a later column and the letters all fit.
        if any(cell.strip() for cell in cells[width:]) and (
            columns["meaning"] == width - 1
            or not abbreviates(cells[columns["acronym"]].strip(), cells[columns["meaning"]].strip())
        ):
            on_skipped(_spilled(name, line))
        elif not _columns(cells):
            yield f"{name}, line {line}", {column: unguarded(cells[at]) for column, at in columns.items()}


def _headerless_rows(lines: list[Line], name: str, on_skipped: OnSkipped) -> Iterator[GlossaryRow]:
    first = next(line for line, cells in lines if _is_entry(cells))
    margin = next(
        at for line, cells in lines if line == first for at, cell in enumerate(cells) if cell.strip()
    )
    for line, cells in lines:
        acronym, meaning, *rest = [*cells[margin:], "", ""]
        if not any(cell.strip() for cell in cells):
            continue
        if line < first and not _is_short_form(acronym.replace(" ", "")[:5]):
            on_skipped(f"{name}, line {line}: {listing(cells)} was taken for a heading.")
        elif any(cell.strip() for cell in rest):
            on_skipped(_spilled(name, line))
        else:
            yield f"{name}, line {line}", {"acronym": acronym, "meaning": meaning}


def _spilled(name: str, line: int) -> str:
    return f"{name}, line {line}: the row has a cell too many; put quotes around a meaning with a comma."


def _markdown_tables(text: str, name: str) -> list[tuple[str, list[Line]]]:
    """A table runs from a paragraph's first line with a bar to the next table's header."""
    tables: list[list[Line]] = []
    after_blank = True
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        row = line.strip()
        if "|" in row and not _MARKDOWN_RULE.fullmatch(row):
            cells = [
                _plain(cell.strip())
                for cell in re.split(r"(?<!\\)\|", row.removeprefix("|").removesuffix("|"))
            ]
            # A blank line inside a table is common; what follows goes on with it if it has no header.
            if not tables or (after_blank and not _is_entry(cells[:2])):
                tables.append([])
            tables[-1].append((number, cells))
            after_blank = False
        after_blank = after_blank or not row
    return [(name if len(tables) == 1 else f"{name}, table {at}", rows) for at, rows in enumerate(tables, 1)]


def _plain(cell: str) -> str:
    for step in (html.tags, html.entities, markdown.links_and_emphasis):
        cell, _ = edited(cell, step(cell))
    return cell.replace("\\|", "|").replace("`", "").strip()


def _json_rows(content: bytes, name: str, on_skipped: OnSkipped) -> list[GlossaryRow]:
    items = list(json_file(io.BytesIO(content), name))
    if len(items) == 1 and not _columns(list(items[0][1])):
        items = list(_unwrapped(items[0][1]))
    rows, unknown = [], []
    for place, item in items:
        place = f"{name}, {place}"
        values = list(item.values())
        cells = {column: values[at] for column, at in _columns(list(item)).items()}
        if not cells:
            unknown.append(f"{place} has the keys {listing(item)}; name them acronym and meaning.")
            continue
        for meaning in cells["meaning"] if isinstance(cells["meaning"], list) else [cells["meaning"]]:
            row = (cells | {"meaning": meaning}).items()
            rows.append(
                (place, {key: str(value) if type(value) in (str, int, bool) else "" for key, value in row})
            )
    if unknown and not rows:
        raise InputError(unknown[0])
    for message in unknown:
        on_skipped(message)
    return rows


def _unwrapped(whole: dict[str, Any]) -> Iterator[Row]:
    """One object holds either a list of entries, or a meaning for each acronym."""
    lists = [value for value in whole.values() if isinstance(value, list) and value]
    if entries := [item for items in lists for item in items if isinstance(item, dict)]:
        yield from ((f"item {number}", item) for number, item in enumerate(entries, 1))
    elif 2 * sum(map(_is_short_form, whole)) > len(whole):
        for key, value in whole.items():
            yield (
                f"key {key!r}",
                {"acronym": key} | (value if isinstance(value, dict) else {"meaning": value}),
            )
    else:
        yield "line 1", whole
