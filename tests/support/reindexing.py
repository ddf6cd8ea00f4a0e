"""Running `reindex` against a real node while other things happen to it."""

import json
import os
import random
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import replace

from spellout.engine.connection import connect
from spellout.model.decisions import Decision
from spellout.progress import Progress
from spellout.setup.commands import set_up
from tests.support.documents import create, load, stored, write

PATCHING = {"title": "Patching", "body": "Install the latest SP and reboot the server."}
SHARING = {"title": "Sharing", "body": "Upload it to the SP site library and set permissions."}
GOALS = {"title": "Goals", "body": "Review each KPI target."}
PAGES = {"patching": PATCHING, "sharing": SHARING, "goals": GOALS, "lunch": {"body": "Soup at noon."}}
SERVICE_PACK, SHAREPOINT, KPI = ["SP: service pack"], ["SP: SharePoint"], ["KPI: key performance indicator"]
PAIRS = {"patching": SERVICE_PACK, "sharing": SHAREPOINT, "goals": KPI, "lunch": []}
NO_KPI = Decision("KPI", "", "rejected")
# Everything that parsing and serialising again would change.
SPELLED = (
    '{"z": 1.10, "body" : "Review each KPI target.", "small":0.0001,"e":1e3,'
    '"big":123456789012345678901234,"escapes":"\\u00e9 é \\/ \\ud83d","a":[ -0, {"_source":{}} ] }'
)
SPELLED_MAPPINGS = {"dynamic": False, "properties": {"z": {"type": "keyword"}, "body": {"type": "text"}}}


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


def before_writing(engine, *events):
    """The engine, running one event before each bulk request that holds documents, until none is left."""
    waiting = list(events)

    def send(method, target, body, content_type):
        if "_bulk" in target and b'"body"' in body and waiting:
            waiting.pop(0)()
        return engine.send(method, target, body, content_type)

    return replace(engine, send=send)


def lacking_the_filter(node):
    """An engine that asks to keep versions by a name that the write filter does not know."""
    engine = connect(node.url)

    def send(method, target, body, content_type):
        body = body and body.replace(b'"spellout@keep-version', b'"no-spellout@keep-version')
        return engine.send(method, target, body, content_type)

    return replace(engine, send=send)


def before_stored_inference(engine):
    """The engine as a release that does not give inference results back, which Elasticsearch 9.2 does."""
    return replace(engine, version=min(engine.version, (9, 1, 0)))


def put_text(node, index, id, text, **params):
    """Writes a document exactly as it is spelled."""
    headers = {"content-type": "application/json"}
    node.http.put(f"/{index}/_doc/{id}", content=text, headers=headers, params=params).raise_for_status()


def stored_text(node, index, id):
    """The _source as the engine holds it, less our object."""
    text = node.http.get(f"/{index}/_source/{id}").raise_for_status().text
    head, mark, ours = text.rpartition(',"spellout":')
    return head + ours[json.JSONDecoder().raw_decode(ours)[1] :] if mark else text


def versions(node, index):
    return {id: hit["_version"] for id, hit in stored(node, index).items()}


def seq_nos(node, index):
    return {id: hit["_seq_no"] for id, hit in stored(node, index).items()}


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
