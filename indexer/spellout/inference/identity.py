"""The id that tells whether a stored annotation is stale."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace

from spellout.model.decisions import Decision

# Raise it with any change to what is indexed for a text, so that `reindex` finds the stale documents.
# tests/unit/core/test_model_id.py fails until you do.
RULES_VERSION = 1


def model_id(version: str, decisions: Iterable[Decision], min_confidence: float) -> str:
    """The learned version's id, then a hash of all else that can change an answer."""
    effective = sorted(ascii(replace(d, url="")) for d in decisions if d.state != "draft")
    rest = ascii((RULES_VERSION, effective, float(min_confidence)))
    return f"{version}+{hashlib.sha256(rest.encode()).hexdigest()[:6]}"
