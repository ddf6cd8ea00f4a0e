"""The hash that ties an annotation to the text that it saw. The plugin computes the same one."""

import hashlib

from spellout.records import MAX_FIELD_CHARACTERS, Document

# One more than is read, which tells an over-long field from one that just fits.
MAX_SEEN = MAX_FIELD_CHARACTERS + 1


def digest(document: Document) -> str:
    """Covers each field, the section and the thread."""
    parts = [(name, text[:MAX_SEEN]) for name, text in sorted(document.fields.items())]
    labels = (("\0section", document.section), ("\0thread", document.thread))
    parts += [(name, text) for name, text in labels if text]
    joined = "".join(f"{name}\0{len(text)}\0{text}" for name, text in parts)
    return hashlib.sha256(joined.encode()).hexdigest()[:12]
