"""Running `reindex` against a real node while other things happen to it."""

import os
import random
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

from spellout.engine.connection import connect
from spellout.progress import Progress
from spellout.setup.commands import set_up
from tests.support.documents import create, load, stored, write

PATCHING = {"title": "Patching", "body": "Install the latest SP and reboot the server."}
SHARING = {"title": "Sharing", "body": "Upload it to the SP site library and set permissions."}
GOALS = {"title": "Goals", "body": "Review each KPI target."}
PAGES = {"patching": PATCHING, "sharing": SHARING, "goals": GOALS, "lunch": {"body": "Soup at noon."}}
SERVICE_PACK, SHAREPOINT, KPI = ["SP: service pack"], ["SP: SharePoint"], ["KPI: key performance indicator"]
PAIRS = {"patching": SERVICE_PACK, "sharing": SHAREPOINT, "goals": KPI, "lunch": []}


class Notes(Progress):
    def __init__(self):
        self.notes = []

    def note(self, message):
        self.notes.append(message)


def unannotated_index(node, index, pages=PAGES, *, plugin=False, **options):
    """An index that had its documents before it was set up."""
    create(node, index, **options)
    load(node, index, pages)
    set_up(connect(node.url), index, plugin=plugin)


def pairs(node, index):
    """By id; None for a document with no annotation."""
    return {id: hit["_source"].get("spellout", {}).get("pairs") for id, hit in stored(node, index).items()}


def own_fields(node, index):
    hits = stored(node, index).items()
    return {
        id: {key: value for key, value in hit["_source"].items() if key != "spellout"} for id, hit in hits
    }


def interrupted(node, step, *events):
    """An engine that runs one event before each request that has `step` in its path, until none is left."""
    engine, waiting = connect(node.url), list(events)

    def send(method, target, body, content_type):
        if step in target and waiting:
            waiting.pop(0)()
        return engine.send(method, target, body, content_type)

    return replace(engine, send=send)


@contextmanager
def started(node, model, *arguments):
    """The command as a process, killed on the way out if it still runs."""
    command = [sys.executable, "-m", "spellout", "reindex", *arguments, "--url", node.url, "--model", model]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SPELLOUT_")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def run(node, model, *arguments):
    with started(node, model, *arguments) as process:
        output = process.communicate(timeout=600)
        return subprocess.CompletedProcess(process.args, process.returncode, *output)


class Writer(threading.Thread):
    """Edits, adds and deletes at random. `expected` follows the writes that the engine acknowledged."""

    def __init__(self, node, index, pages):
        super().__init__()
        self.node, self.index, self.expected = node, index, dict(pages)
        self.edits = self.deletions = 0
        self.errors = set()
        self._done = threading.Event()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self._done.set()
        self.join()

    def run(self):
        chance, count = random.Random(1), len(self.expected)
        while not self._done.wait(0.05):
            ids = [str(number) for number in chance.sample(range(count + count // 10), 10)]
            edits = {id: chance.choice([SHARING, GOALS]) | {"edit": self.edits} for id in ids[:7]}
            lines = [line for id, source in edits.items() for line in ({"index": {"_id": id}}, source)]
            for result in write(self.node, self.index, *lines, *({"delete": {"_id": id}} for id in ids[7:])):
                if "error" in result:
                    self.errors.add(result["error"]["type"])
                elif result["_id"] in edits:
                    self.expected[result["_id"]] = edits[result["_id"]]
                    self.edits += 1
                elif self.expected.pop(result["_id"], None):
                    self.deletions += 1

    @property
    def expected_pairs(self):
        by_title = {"Patching": SERVICE_PACK, "Sharing": SHAREPOINT, "Goals": KPI}
        return {id: by_title[source["title"]] for id, source in self.expected.items()}
