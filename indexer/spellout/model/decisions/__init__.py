"""What people decided about acronyms: one sorted CSV at the top of the model folder, and its history."""

from spellout.model.decisions.decision import Decision, State
from spellout.model.decisions.file import DECISIONS_FILE, read_decisions
from spellout.model.decisions.store import record_decisions

__all__ = ["DECISIONS_FILE", "Decision", "State", "read_decisions", "record_decisions"]
