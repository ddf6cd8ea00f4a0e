"""The documents to measure on, as files that each side of a comparison reads alike."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from benchmarks import servers
from benchmarks.commands import BenchmarkError, Cost, spellout
from spellout.cli.console import ConsoleProgress
from spellout.corpus.files import read_documents
from spellout.records import Document

SAMPLE_MEGABYTES = 20
QUICK_MEGABYTES = 2
# Ends at white space where there is any. What is left of a document is dropped if it is under half a passage.
_PASSAGE = re.compile(r".{500,1024}(?=\s|\Z)|.{1024}", re.DOTALL)

progress = ConsoleProgress()


@dataclass(frozen=True)
class Documents:
    """A JSON Lines file. `megabytes` counts its text in UTF-8, and not the JSON around it."""

    name: str
    path: Path
    count: int
    megabytes: float

    @classmethod
    def write(cls, name: str, folder: Path, documents: Iterable[Document]) -> "Documents":
        path, count, size = folder / f"{name.replace(' ', '-')}.jsonl", 0, 0
        with path.open("wb") as file:
            for document in documents:
                fields = {name: text.encode() for name, text in document.fields.items()}
                row = {"id": str(count)} | {name: text.decode() for name, text in fields.items()}
                file.write(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE))
                count, size = count + 1, size + sum(map(len, fields.values()))
        if not size:
            raise BenchmarkError(f"DATA yields no {name}; give documents with more text in title and body.")
        return cls(name, path, count, size / 1e6)

    def __iter__(self) -> Iterator[Document]:
        return read_documents([self.path])

    def __str__(self) -> str:
        return f"{self.count:,} {self.name} ({self.megabytes:,.1f} MB)"

    def thinned(self, name: str, megabytes: float) -> "Documents":
        step = max(1, round(self.megabytes / megabytes))
        return Documents.write(name, self.path.parent, (d for n, d in enumerate(self) if n % step == 0))


class Workload:
    """Makes each file, model and server when a benchmark first asks for it, so that any can run alone."""

    def __init__(self, data: Path, model: Path | None, running: ExitStack, *, quick: bool) -> None:
        self._running = running
        self._given_model = model
        self.scratch = Path(running.enter_context(TemporaryDirectory(prefix="spellout-bench-")))
        self.rounds = 1 if quick else 3
        # A labelled folder has its test cases beside its documents.
        labelled = data / "docs.jsonl.gz"
        source = read_documents([labelled if labelled.exists() else data])
        self.corpus = Documents.write("documents", self.scratch, progress.track(source, "Reading DATA"))
        if quick:
            self.corpus = self.corpus.thinned("quick documents", QUICK_MEGABYTES)

    @cached_property
    def sample(self) -> Documents:
        return self.corpus.thinned("whole documents", SAMPLE_MEGABYTES)

    @cached_property
    def passages(self) -> Documents:
        texts = (text for document in self.sample for text in document.fields.values())
        passages = (Document("", {"body": passage}) for text in texts for passage in _PASSAGE.findall(text))
        return Documents.write("1 KB passages", self.scratch, passages)

    @cached_property
    def one_line(self) -> Documents:
        """What a command spends on this is its start-up."""
        return Documents.write("line", self.scratch, [Document("", {"body": "Install the SP on the VM."})])

    @cached_property
    def learning(self) -> Cost:
        with progress.step("Learning"):
            return spellout("learn", self.corpus.path, "--model", self.scratch / "model")

    @cached_property
    def model(self) -> Path:
        if self._given_model:
            return self._given_model
        _ = self.learning
        return self.scratch / "model"

    @cached_property
    def annotator(self) -> servers.Server:
        return self._running.enter_context(servers.annotator(self.model))

    @cached_property
    def node(self) -> servers.Node:
        served = self.annotator
        with progress.step("Starting a node"):
            return self._running.enter_context(servers.node(served))
