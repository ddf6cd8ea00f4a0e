"""An index to move with `reindex --to`, and ways to step in while that happens."""

from dataclasses import replace

from spellout.engine.connection import connect
from spellout.engine.errors import UnreachableError
from spellout.reindex.job import Job
from spellout.reindex.move import move
from tests.support.reindexing import (
    PAGES,
    unannotated_index,
)


class Wiki:
    """An alias, the index behind it, and a name for the copy."""

    def __init__(self, node, alias, model):
        self.node, self.model = node, model
        self.alias, self.old, self.new = alias, f"{alias}-old", f"{alias}-new"

    def make(self, pages=PAGES, **options):
        unannotated_index(self.node, self.old, pages, **{"aliases": {self.alias: {}}} | options)

    def move(self, engine=None, *, pause_writes=True, **options):
        job = Job(engine or connect(self.node.url), self.model, **options)
        return move(job, self.alias, self.new, pause_writes=pause_writes)

    def settings(self, index):
        return self.node.call("GET", f"/{index}/_settings", flat_settings=True)[index]["settings"]

    @property
    def is_blocked(self):
        return self.settings(self.old).get("index.blocks.write") == "true"

    @property
    def live(self):
        return list(self.node.call("GET", f"/_alias/{self.alias}"))


def fail():
    raise UnreachableError("The line went dead.")


def before_sending(node, part, event):
    """An engine that runs the event before the first request with `part` in its body."""
    engine, waiting = connect(node.url), [event]

    def send(method, target, body, content_type):
        if waiting and part in (body or b""):
            waiting.pop()()
        return engine.send(method, target, body, content_type)

    return replace(engine, send=send)


def before_the_switch(node, event):
    return before_sending(node, b"must_exist", event)
