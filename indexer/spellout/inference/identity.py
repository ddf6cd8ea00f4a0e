"""The id that tells whether a stored annotation is stale."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

from spellout.model.decisions import Decision

# The packages whose code and data decide what is indexed for a text.
RULE_PACKAGES = ("text", "model", "inference", "indexed")


def model_id(version: str, decisions: Iterable[Decision], min_confidence: float) -> str:
    """The learned version's id, then a hash of all else that can change an answer."""
    effective = sorted(ascii(replace(d, url="")) for d in decisions if d.state != "draft")
    rest = ascii((_rules_digest(), effective, float(min_confidence)))
    return f"{version}+{hashlib.sha256(rest.encode()).hexdigest()[:6]}"


@cache
def _rules_digest() -> str:
    """Of the files themselves, since a version number is easy to leave unraised."""
    root, digest = Path(__file__).parents[1], hashlib.sha256()
    for package in RULE_PACKAGES:
        for path in sorted((root / package).rglob("[!.]*")):
            if path.suffix in (".py", ".tsv", ".json", ".toml", ".txt"):
                digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()
