"""A model in memory."""

from dataclasses import dataclass

from spellout.model.context_model import ContextModel
from spellout.model.lexicon import Lexicon
from spellout.model.scorer import Scorers


@dataclass
class Model:
    lexicon: Lexicon
    scorers: Scorers
    context_model: ContextModel | None = None
    section_field: str | None = None
    thread_field: str | None = None
    # The text fields that it was learned from. None before format 3, and where it was given Documents.
    fields: tuple[str, ...] | None = None
    # The codes of its documents' languages. Empty before format 3.
    languages: tuple[str, ...] = ()
