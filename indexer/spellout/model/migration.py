"""The one place that knows model formats 1 and 2. Their files stay as they are, and are read as format 3."""

from typing import Any

import numpy as np


def migrate(documents: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Changes a version's JSON documents and arrays, each by the stem of its file, if they are older."""
    words = documents["words"]
    if "word_probability" in words:
        return
    words["word_probability"] = dict.fromkeys(words["ordinary"], 1.0) | dict.fromkeys(
        words.get("forms", ()), 0.0
    )
    # Format 1 has no sections, names no fields and lacks two facts.
    words.setdefault("sections", {})
    documents.setdefault("fields", {})
    nothing = np.zeros_like(arrays["definitions"])
    arrays.setdefault("uses", nothing)
    arrays["similarity"] = arrays.get("company", nothing)
    for scorers in (documents["judge"], documents.get("second_opinion", {}).get("judge", {})):
        for trees in filter(None, (scorer["trees"] for scorer in scorers.values())):
            trees["features"] = ["similarity" if name == "company" else name for name in trees["features"]]
