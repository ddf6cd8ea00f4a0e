"""Runs commands against a node in this process, and looks at what they left in it."""

from dataclasses import dataclass, replace

import pytest
from typer.testing import CliRunner

from spellout.cli.main import app
from spellout.engine.connection import connect
from spellout.errors import SpelloutError
from spellout.setup.pipelines import is_emptied

PATCH_NOTE = {"title": "Tonight", "body": "Install the latest SP on the server and reboot."}
SITE_NOTE = {"title": "Files", "body": "Upload it to the SP document library on the team site."}
# A filter on an answer drops what is empty.
BARE = {"description": "", "processors": []}


def retouched(node, step, change):
    """An engine whose answers to requests with `step` in their path go through `change`, in place."""
    engine = connect(node.url)

    def send(method, target, body, content_type):
        status, answer = engine.send(method, target, body, content_type)
        if step in target and status < 300:
            change(answer)
        return status, answer

    return replace(engine, send=send)


@dataclass
class Outcome:
    stdout: str
    stderr: str
    error: str | None


class Cluster:
    def __init__(self, node):
        self.node = node
        self.address = ["--url", node.url]

    def attempt(self, *arguments):
        result = CliRunner().invoke(app, [*map(str, arguments), *self.address])
        if result.exception and not isinstance(result.exception, SpelloutError):
            raise AssertionError(result.output) from result.exception
        return Outcome(result.stdout, result.stderr, result.exception and str(result.exception))

    def run(self, *arguments):
        outcome = self.attempt(*arguments)
        assert outcome.error is None, outcome.error
        return outcome

    def needs(self, module):
        (about,) = self.node.call("GET", "/_nodes/_local/plugins")["nodes"].values()
        if module not in {each["name"] for each in about["modules"]}:
            pytest.skip(f"this build has no {module} module")

    def write(self, index, source=PATCH_NOTE, **params):
        """Writes by plain HTTP, and gives the _source as it was stored."""
        written = self.node.call("POST", f"/{index}/_doc", source, refresh="true", **params)
        return self.node.call("GET", f"/{written['_index']}/_doc/{written['_id']}")["_source"]

    def pairs(self, index, source=PATCH_NOTE, **params):
        return self.write(index, source, **params).get("spellout", {}).get("pairs")

    def ids(self, index, query):
        found = self.node.call("POST", f"/{index}/_search", {"query": query, "size": 100})
        return [hit["_id"] for hit in found["hits"]["hits"]]

    def final_pipeline(self, index):
        (about,) = self.node.call("GET", f"/{index}/_settings").values()
        return about["settings"]["index"].get("final_pipeline")

    def stored(self, name):
        """The pipelines, templates and search template whose names include this one, without their dates.

        Pipelines that `teardown` has emptied do not count.
        """
        kinds = ("_ingest/pipeline", "_index_template", "_template", "_component_template")
        paths = [*(f"/{kind}/*{name}*" for kind in kinds), f"/_scripts/spellout@{name}"]
        undated = {"filter_path": "-**.created_date*,-**.modified_date*"}
        answers = [self.node.http.get(path, params=undated) for path in paths]
        pipelines, *rest = (answer.json() if answer.is_success else {} for answer in answers)
        in_use = {key: each for key, each in pipelines.items() if not is_emptied(BARE | each)}
        return [found for found in (in_use, *rest) if name in str(found)]
