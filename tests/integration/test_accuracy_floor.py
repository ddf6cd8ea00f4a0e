"""Accuracy on public corpora, where their labelled copies and the scoring script lie beside the checkout.

SPELLOUT_SHARED names another folder that holds data/gitlab, data/german and tools/score.py.
"""

import json
import os
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

NAMED = os.environ.get("SPELLOUT_SHARED")
SHARED = Path(NAMED or Path(__file__).resolve().parents[3] / "shared")


@pytest.fixture(autouse=True)
def _skip_only_where_there_is_no_folder():
    """One that was named, or that is there and cannot be read, fails the tests."""
    try:
        SHARED.lstat()
    except FileNotFoundError:
        if NAMED:
            raise
        pytest.skip(f"THE ACCURACY FLOOR WAS NOT CHECKED: there is no {SHARED}; set SPELLOUT_SHARED.")


@cache
def scores(corpus):
    command = shlex.quote(str(Path(sys.executable).with_name("spellout")))
    # The floors are those of the default settings.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SPELLOUT_")}
    scoring = [sys.executable, SHARED / "tools" / "score.py", SHARED / "data" / corpus, "--spellout", command]
    return json.loads(subprocess.check_output(scoring, env=environment))


@pytest.mark.parametrize(
    ("corpus", "cases", "measure", "floor"),
    [
        ("gitlab", "probes", "f1", 0.91),
        ("gitlab", "ambiguous", "f1", 0.86),
        ("gitlab", "natural", "f1", 0.88),
        ("gitlab", "natural", "precision", 0.94),
        ("german", "probes", "f1", 0.79),
        ("german", "natural", "f1", 0.86),
        ("german", "natural", "precision", 0.94),
    ],
)
def test_accuracy_is_no_lower_than_the_floor(corpus, cases, measure, floor):
    assert scores(corpus)[cases][measure] >= floor
