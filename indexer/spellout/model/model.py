"""A model in memory."""

from dataclasses import dataclass

from spellout.model.context_model import ContextModel
from spellout.model.lexicon import Lexicon
from spellout.model.scorer import Scorers
from spellout.records import Source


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
    # The name of the language model that gave the proposed meanings.
    proposed_by: str | None = None

    def proposer_of(self, source: Source) -> str | None:
        return self.proposed_by if source == "proposed" else None
