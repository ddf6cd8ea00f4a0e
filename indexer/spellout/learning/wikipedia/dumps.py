"""Streams the articles and redirects of MediaWiki XML dumps."""

import bz2
import gzip
import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError, iterparse

from spellout.errors import InputError
from spellout.learning.wikipedia.wikitext import WikiPage, normal_title

_BATCH_CHARACTERS = 500_000
_BATCH_PAGES = 2000
_DECOMPRESSORS: dict[str, Callable[[BufferedIOBase], AbstractContextManager[BufferedIOBase]]] = {
    ".bz2": bz2.open,
    ".gz": gzip.open,
}
_ARTICLES = "0"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_REMEDY = "give whole pages-articles dumps, as .xml, .bz2 or .gz"


class Batch(NamedTuple):
    pages: list[WikiPage]
    bytes_read: int
    """How much further into its file, as it is on disk, reading has come."""


def dump_language(path: Path) -> str:
    """The language that a dump declares. Reads only its start, so this is also a quick check of the file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; name the dumps in it, as in {path / '*.xml*'}.")
    if not path.is_file():
        problem = "is not a plain file" if path.exists() else "does not exist"
        raise InputError(f"{path} {problem}; {_REMEDY}.")
    with _opened(path) as (xml, _):
        _, root = next(iterparse(xml, ("start",)))
    if _name(root) != "mediawiki":
        raise InputError(f"{path} is not a MediaWiki dump; {_REMEDY}.")
    return str(root.get(_LANGUAGE, "en"))


def read_batches(paths: Sequence[Path], threads: int) -> Iterator[Batch]:
    """Decompresses up to `threads` files at once, and holds one batch for each."""
    waiting = deque(map(_batches, paths))
    with ThreadPoolExecutor(threads) as pool:
        while waiting:
            readers = [waiting.popleft() for _ in range(min(threads, len(waiting)))]
            for reader, batch in zip(
                readers, pool.map(lambda reader: next(reader, None), readers), strict=True
            ):
                if batch is not None:
                    waiting.appendleft(reader)
                    yield batch


def _batches(path: Path) -> Iterator[Batch]:
    pages: list[WikiPage] = []
    characters = reported = 0
    with _opened(path) as (xml, file):
        for page in _pages(xml):
            pages.append(page)
            characters += len(page.text)
            if characters >= _BATCH_CHARACTERS or len(pages) >= _BATCH_PAGES:
                yield Batch(pages, file.tell() - reported)
                pages, characters, reported = [], 0, file.tell()
        yield Batch(pages, file.tell() - reported)


def _pages(xml: BufferedIOBase) -> Iterator[WikiPage]:
    events = iterparse(xml, ("start", "end"))
    _, root = next(events)
    text = ""
    for event, element in events:
        if event == "start":
            continue
        name = _name(element)
        if name == "revision":
            # A dump with history lists revisions oldest first, and may have gigabytes of them in a page.
            text = element.findtext("{*}text", "")
            element.clear()
        elif name == "page":
            if element.findtext("{*}ns") == _ARTICLES:
                title, redirect = normal_title(element.findtext("{*}title", "")), element.find("{*}redirect")
                target = "" if redirect is None else normal_title(redirect.get("title", ""))
                yield WikiPage(title, "" if target else text, target)
            text = ""
            root.clear()


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


@contextmanager
def _opened(path: Path) -> Iterator[tuple[BufferedIOBase, BufferedIOBase]]:
    """The XML, and the file under it."""
    try:
        with path.open("rb") as file, _DECOMPRESSORS.get(path.suffix.lower(), nullcontext)(file) as xml:
            yield xml, file
    except (OSError, EOFError, zlib.error, ParseError) as error:
        raise InputError(f"Cannot read {path} as a dump ({error}); {_REMEDY}.") from error
