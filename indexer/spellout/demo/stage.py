"""Sets the demo up. It writes to one model folder and one index, both its own."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from spellout.corpus.base import FileCorpus
from spellout.corpus.files import OnUnreadable
from spellout.demo.annotator import annotator_port, is_served, serving
from spellout.demo.ports import HOST, free_port, is_free
from spellout.engine.connection import Engine, connect, path
from spellout.errors import InputError
from spellout.inference.annotator import Annotator
from spellout.learning.learn import learn
from spellout.local import node
from spellout.local.home import spellout_home
from spellout.progress import Progress
from spellout.reindex.indexing import Loaded, index_documents
from spellout.setup.commands import set_up
from spellout.setup.targets import find_indices

INDEX = "spellout-demo"
MODEL_FOLDER = "demo-model"
# In the index's _meta: the proof that the demo made it, and so may delete it.
MARK = "spellout_demo"


@dataclass(frozen=True)
class Stage:
    """`annotator_port` is where the index's pipeline calls, or None if the index has no pipeline."""

    engine: Engine
    model: Path
    annotator: Annotator
    fields: Sequence[str]
    loaded: Loaded
    annotator_port: int | None

    @property
    def is_expanded(self) -> bool:
        return self.annotator_port is not None


def set_stage(
    paths: Sequence[Path], fields: Sequence[str], *, on_unreadable: OnUnreadable, progress: Progress
) -> Stage:
    """Learns first, so that bad input shows before the engine is downloaded. Leaves the node running."""
    for each in paths:
        if str(each) == "-" or each.is_fifo():
            raise InputError("The demo reads its documents twice, so it cannot take a pipe; name a file.")
    model = spellout_home() / MODEL_FOLDER
    learn(FileCorpus(paths, fields, on_unreadable), model, force=True, progress=progress)
    annotator = Annotator.load(model)
    engine = connect(_start_node(progress))
    _replace_index(engine, fields)
    with ExitStack() as running:
        port = annotator_port(engine)
        # An annotator at the node's address would give the demo's meanings to other indices too.
        if port and is_free(port) and not _others_use_the_pipeline(engine):
            running.enter_context(serving(engine, model, annotator.model_id, port, progress))
        elif not port or is_free(port) or not is_served(engine, annotator.model_id):
            progress.note("The node's annotator is there for other work, so the demo annotates by itself.")
            port = None
        set_up(engine, INDEX, fields, plugin=port is not None, expand=port is not None, progress=progress)
        loaded = index_documents(
            engine,
            INDEX,
            paths,
            model=model,
            keep_last=True,
            on_unreadable=on_unreadable,
            on_failure=lambda id, reason: progress.note(f"Warning: the engine refused {id!r}: {reason!r}"),
            progress=progress,
        )
    return Stage(engine, model, annotator, fields, loaded, port)


def _start_node(progress: Progress) -> str:
    if node.running_url():
        return node.start(progress=progress)
    annotator_url = f"http://{HOST}:{free_port(urlsplit(node.DEFAULT_ANNOTATOR_URL).port or 0)}"
    return node.start(free_port(node.DEFAULT_PORT), annotator_url, progress)


def _replace_index(engine: Engine, fields: Sequence[str]) -> None:
    if earlier := engine.find(path(INDEX, "_mapping")):
        if MARK not in earlier.get(INDEX, {}).get("mappings", {}).get("_meta", {}):
            raise InputError(
                f"The local node has an index {INDEX} that the demo did not make; "
                "delete it, or set SPELLOUT_HOME to a new folder to give the demo a node of its own."
            )
        engine.request("DELETE", path(INDEX))
    # Other keys stay in _source but are not mapped, so that their types cannot clash between documents.
    mappings = {
        "_meta": {MARK: 1},
        "dynamic": False,
        "properties": {name: {"type": "text"} for name in fields},
    }
    engine.request("PUT", path(INDEX), body={"settings": {"number_of_replicas": 0}, "mappings": mappings})


def _others_use_the_pipeline(engine: Engine) -> bool:
    return any(index.own_pipeline for index in find_indices(engine, "*"))
