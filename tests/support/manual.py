"""The manual's pages, and the code in them."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```")


def read(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def prose(page):
    return _BLOCK.sub("", page.read_text(encoding="utf-8"))


def blocks(page, language):
    return [code for kind, code in _BLOCK.findall(page.read_text(encoding="utf-8")) if kind == language]


def code_spans(text):
    return [" ".join(span.split()) for span in re.findall("`([^`]+)`", text)]


def section(name, heading):
    return re.search(rf"(?ms)^#+ {heading}\n(.*?)(?=^#|\Z)", read(name))[1]


def rows(text):
    """The cells of each table row, without the headers."""
    lines = re.findall(r"(?m)^\|(?!-)(.*)\|$(?!\n\|-)", text)
    return [[cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line)] for line in lines]
