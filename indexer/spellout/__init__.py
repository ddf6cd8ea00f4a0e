"""Index what acronyms mean. The names in `__all__` are the whole public API; see docs/python.md."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spellout.errors import EngineError, InputError, InstallError, ModelError, SpelloutError
    from spellout.inference.annotator import Annotator
    from spellout.learning.api import learn
    from spellout.learning.learn import Summary
    from spellout.records import (
        Annotation,
        Candidate,
        Citation,
        Definition,
        Document,
        Explanation,
        Mention,
        Reading,
        Resolution,
        ResolvedAcronym,
    )
    from spellout.search.highlighting import highlight
    from spellout.search.query import search_query

__all__ = [
    "Annotation",
    "Annotator",
    "Candidate",
    "Citation",
    "Definition",
    "Document",
    "EngineError",
    "Explanation",
    "InputError",
    "InstallError",
    "Mention",
    "ModelError",
    "Reading",
    "Resolution",
    "ResolvedAcronym",
    "SpelloutError",
    "Summary",
    "highlight",
    "learn",
    "search_query",
]

# A name is imported at its first use: learning takes seconds to import, and every command imports this file.
# The first module that lists a name has it, so the records come last.
_NAMES_BY_MODULE = {
    "inference.annotator": ("Annotator",),
    "search.highlighting": ("highlight",),
    "search.query": ("search_query",),
    "errors": ("EngineError", "InputError", "InstallError", "ModelError", "SpelloutError"),
    "learning.api": ("learn",),
    "learning.learn": ("Summary",),
    "records": tuple(__all__),
}

# Hidden from type checkers, which would otherwise accept any misspelled name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _NAMES_BY_MODULE.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
