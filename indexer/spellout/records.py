"""The plain records that go in and out of the annotator."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from spellout.errors import InputError

DEFAULT_FIELDS = ("title", "body")
# A longer field is read up to here, and its document is marked as truncated.
MAX_FIELD_CHARACTERS = 1_000_000
# Between the values of an array, in a field's text.
VALUE_SEPARATOR = "\n\n"

Source = Literal["document", "glossary", "corpus", "public", "proposed"]

_SURROGATE = re.compile("[\ud800-\udfff]")


def well_formed(text: str) -> str:
    """Half of a surrogate pair, which JSON can carry and UTF-8 cannot, reads as U+FFFD. Offsets stay."""
    try:
        if not text.isascii():
            text.encode()
    except UnicodeEncodeError:
        return _SURROGATE.sub("\ufffd", text)
    return text


@dataclass(slots=True)
class Document:
    """An id, and text by field name.

    `section` names its space, channel or publisher, and `thread` its ticket, meeting or parent page.
    `value_lengths` tells the values apart in a field whose text was joined from several.
    """

    id: str
    fields: Mapping[str, str]
    section: str | None = None
    thread: str | None = None
    value_lengths: Mapping[str, Sequence[int]] = field(default_factory=dict, kw_only=True, repr=False)

    def __post_init__(self) -> None:
        """All text comes in here, so no later stage meets a lone surrogate."""

        def mended(value: Any) -> Any:
            return well_formed(value) if isinstance(value, str) else value

        self.id, self.section, self.thread = map(mended, (self.id, self.section, self.thread))
        self.fields = {mended(name): mended(text) for name, text in self.fields.items()}
        self.value_lengths = {mended(name): lengths for name, lengths in self.value_lengths.items()}


def checked(document: Document) -> Document:
    """For documents from a caller's code, where a missing value is often None or NaN."""
    for name, text in document.fields.items():
        if not isinstance(text, str):
            raise InputError(
                f"The field {name!r} of document {document.id!r} is a {type(text).__name__}; "
                "give a string, or leave the field out."
            )
    return document


# Without slots, which would make it three times as slow to write as JSON.
@dataclass
class Mention:
    """One use of an acronym. Offsets count code points in the field's own text.

    `acronym` is the dictionary form: "SLA" where the text says "SLAs". Where spellout abstains,
    `meaning` and `source` are None and `confidence` is that of the candidate it turned down.
    """

    field: str
    start: int
    end: int
    acronym: str
    meaning: str | None
    confidence: float
    source: Source | None


@dataclass(slots=True)
class Definition:
    """An acronym and its meaning, both as the document writes them."""

    acronym: str
    meaning: str


@dataclass(slots=True)
class Annotation:
    """What spellout found in one document. `truncated`: a field was read only up to the size limit."""

    id: str
    mentions: list[Mention] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    truncated: bool = False


@dataclass(slots=True)
class Candidate:
    """One possible meaning, with the features and context words that speak for it."""

    meaning: str
    source: Source
    score: float
    features: dict[str, float]
    shared_words: list[str]
    proposed_by: str | None = None


@dataclass(slots=True)
class Explanation:
    """Why an acronym in a text got its meaning, or none. Candidates come best first."""

    acronym: str
    meaning: str | None
    confidence: float
    source: Source | None
    reason: str
    spans: list[tuple[int, int]]
    candidates: list[Candidate]


@dataclass(frozen=True, slots=True)
class Citation:
    """Where a document defines a meaning."""

    document_id: str
    title: str
    sentence: str


@dataclass(slots=True)
class Reading:
    """One thing that an acronym in a question may mean. `description` and `url` are a curator's."""

    meaning: str
    probability: float
    source: Source
    description: str = ""
    url: str = ""
    proposed_by: str | None = None
    defined_in: Citation | None = None


@dataclass(slots=True)
class ResolvedAcronym:
    """An acronym in a question. If `is_written_out`, the offsets are those of its meaning."""

    acronym: str
    start: int
    end: int
    meaning: str | None
    confidence: float
    candidates: list[Reading]
    is_written_out: bool = False


# Without slots, which the MCP SDK would take for default values.
@dataclass
class Resolution:
    """A question with its acronyms spelled out. Offsets count code points in the question as it was asked."""

    text: str
    acronyms: list[ResolvedAcronym]
