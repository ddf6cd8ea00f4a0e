"""`spellout.model` changes with all that can change an answer, so that `reindex` finds stale documents."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import spellout
from spellout import Annotator


def test_the_id_changes_with_the_least_confidence(wiki_model):
    ids = [Annotator.load(wiki_model, min_confidence=least).model_id for least in (None, 0.6, 0.9, 1, 1.0)]
    assert ids[0] == ids[1] != ids[2] != ids[3] == ids[4]


def test_the_id_changes_with_a_release_that_changes_a_rule_and_with_no_other(wiki_model, tmp_path):
    release = tmp_path / "spellout"
    shutil.copytree(Path(spellout.__file__).parent, release)

    def id_after_changing(name):
        with (release / name).open("a") as source:
            source.write("ANOTHER_RULE = 1\n")
        program = f"import spellout; print(spellout.Annotator.load({str(wiki_model)!r}).model_id, end='')"
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)

    today = Annotator.load(wiki_model).model_id
    assert id_after_changing("cli/main.py") == today
    assert id_after_changing("text/acronyms.py") != today
