"""`spellout.learn`: learning with plain arguments."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike, fspath
from pathlib import Path
from typing import get_args

from spellout.corpus.base import Corpus, FileCorpus, Pair, PairCount, count_in
from spellout.errors import InputError
from spellout.glossary.files import read_glossary
from spellout.learning import learn as learning
from spellout.learning.context_choice import DEFAULT_ENCODER, ContextChoice, ContextKind
from spellout.progress import Progress
from spellout.records import DEFAULT_FIELDS, Document, checked

AnyPath = str | PathLike[str]


def learn(
    documents: AnyPath | Iterable[AnyPath] | Iterable[Document],
    folder: AnyPath,
    *,
    fields: Sequence[str] = DEFAULT_FIELDS,
    section_field: str | None = None,
    thread_field: str | None = None,
    glossary: AnyPath | None = None,
    starter: bool = True,
    public: Iterable[AnyPath] = (),
    language: str | None = None,
    context: ContextKind = "tfidf",
    encoder: AnyPath = DEFAULT_ENCODER,
    force: bool = False,
) -> learning.Summary:
    """Learns from files and folders, or from Documents, and makes the result the current model in `folder`.

    Prints nothing. If it fails, the earlier model stays in place. It fails, unless you `force` it, if the new
    model lacks much of what the earlier one resolves. See docs/python.md.
    """
    for name, value in (("fields", fields), ("public", public)):
        if isinstance(value, str | PathLike):
            raise InputError(f"`{name}` takes a list; write {name}=[{str(value)!r}].")
    if context not in get_args(ContextKind):
        raise InputError(f"There is no context model {context!r}; use {', '.join(get_args(ContextKind))}.")
    settings = learning.Settings(
        fields=tuple(fields),
        section_field=section_field,
        thread_field=thread_field,
        glossary=() if glossary is None else read_glossary(Path(glossary), warnings.warn),
        starter=starter,
        public_files=[Path(path) for path in public],
        language=language,
        context=ContextChoice(context, encoder=fspath(encoder)),
    )
    return learning.learn(_corpus(documents, fields, settings), Path(folder), settings, force=force)


def _corpus(
    given: AnyPath | Iterable[AnyPath] | Iterable[Document],
    fields: Sequence[str],
    settings: learning.Settings,
) -> Corpus:
    if isinstance(given, str | PathLike):
        given = [given]
    rest: Iterator[object] = iter(given)
    first = list(islice(rest, 1))
    items = chain(first, rest)
    if first and isinstance(first[0], str | PathLike):
        paths = [_path(item) for item in items]
        return FileCorpus(paths, fields, None, settings.section_field, settings.thread_field)
    return _GivenCorpus(items, again=() if rest is given else given)


@dataclass(frozen=True)
class _GivenCorpus(Corpus):
    """An iterator has nothing left to count `again`, so its counts are those of the sample, like a pipe's."""

    items: Iterable[object]
    again: Iterable[object]

    def scan(self) -> Iterator[Document]:
        return map(_document, self.items)

    def count(self, pairs: Sequence[Pair], progress: Progress) -> list[PairCount]:
        return count_in(map(_document, self.again), pairs, progress)


def _path(item: object) -> Path:
    if not isinstance(item, str | PathLike):
        raise _wrong_kind(item)
    return Path(item)


def _document(item: object) -> Document:
    if not isinstance(item, Document):
        raise _wrong_kind(item)
    return checked(item)


def _wrong_kind(item: object) -> InputError:
    return InputError(f"The documents include a {type(item).__name__}; give only paths, or only Documents.")
