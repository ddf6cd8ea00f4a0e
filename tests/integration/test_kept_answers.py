"""A language model's kept answers outlast the refreshes of `spellout run`, which never calls it."""

import shutil
from pathlib import Path

from spellout import Annotator, Document, learn
from spellout.engine.connection import connect
from spellout.model.refreshes import read_refreshes
from spellout.setup.commands import set_up
from tests.support.documents import load
from tests.support.service import Service, wait_until

ANSWERS = Path(__file__).parents[1] / "stored/format-3/answers"
USE = "Book the forklift in the VKR before you load a pallet."


def test_a_refresh_keeps_the_proposals(node, index_name, tmp_path):
    model = shutil.copytree(ANSWERS, tmp_path / "model")
    learn([Document("old", {"body": USE})], model)
    set_up(connect(node.url), index_name, ["title", "body"], plugin=False)
    load(node, index_name, {"old": {"body": USE}, "new": {"body": "The zonal queue board (ZQB) meets."}})
    options = "--url", node.url, "--all-readable", "--learn-every", "1s"
    with Service(model, index_name, *options, command="run"):
        wait_until(lambda: len(read_refreshes(model)) > 1, 300, pause=1)
    assert read_refreshes(model)[-2].new == [["ZQB", "zonal queue board"]]
    (mention,) = Annotator.load(model).annotate(USE).mentions
    assert (mention.meaning, mention.source) == ("Vehicle Key Register", "proposed")
