"""What the nodes of a cluster have: our plugin, search templates, and an annotator with some model."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import metadata

from spellout.engine.backoff import Backoff
from spellout.engine.connection import Engine
from spellout.engine.errors import RequestError
from spellout.errors import EngineError, SpelloutError
from spellout.indexed.bookkeeping import unmarked

PLUGIN = "spellout"
HOW_TO_UPGRADE = (
    "install the one that `spellout plugin build` makes, or restart a local node with `spellout local`"
)
MAX_NAMES_LISTED = 5
# An annotator takes a moment to notice that its folder has changed.
WHILE_IT_RELOADS = Backoff(retries=6, first_seconds=0.25, longest_seconds=2)
UNKNOWN_PROCESSOR = 400


@dataclass(frozen=True, slots=True)
class Nodes:
    """`plugin_versions` has an entry for each node that answered: None where it lacks the plugin."""

    plugin_versions: list[tuple[str, str | None]]
    silent: int
    has_mustache: bool
    has_ingest: bool

    @property
    def total(self) -> int:
        return len(self.plugin_versions) + self.silent

    @property
    def without_plugin(self) -> list[str]:
        return sorted(name for name, version in self.plugin_versions if version is None)

    @property
    def release_mismatch(self) -> str | None:
        """Says where the plugin is of another release than this command."""
        ours = metadata.version("spellout")
        others = sorted(
            f"{version} on {name}"
            for name, version in self.plugin_versions
            if version and _release(version) != _release(ours)
        )
        return f"This is spellout {ours}, and the plugin is {listed(others)}" if others else None

    def require_working_pipeline(self, otherwise: str) -> None:
        """A node without the plugin fails every write that it receives for our pipeline."""
        if lacking := self.without_plugin:
            raise EngineError(
                f"The spellout plugin is missing on {len(lacking)} of {self.total} nodes "
                f"({listed(lacking)}); install it there (`spellout plugin build`), or {otherwise}."
            )
        if mismatch := self.release_mismatch:
            raise EngineError(f"{mismatch}; {HOW_TO_UPGRADE}.")
        if self.silent:
            raise EngineError(
                f"{self.silent} of {self.total} nodes did not say whether they have the spellout plugin; "
                "run the command again when all are up."
            )
        if not self.has_ingest:
            raise EngineError(
                "No node has the ingest role, so every write through a pipeline would fail; "
                f"add ingest to node.roles on one, or {otherwise}."
            )


def survey_nodes(engine: Engine) -> Nodes:
    if engine.is_serverless:
        return Nodes([("the service", None)], 0, has_mustache=True, has_ingest=True)
    parts = ("name", "roles", "plugins.name", "plugins.version", "modules.name")
    wanted = ",".join(["_nodes", *(f"nodes.*.{part}" for part in parts)])
    answer = engine.request("GET", "/_nodes/plugins", params={"filter_path": wanted})
    nodes = answer.get("nodes", {}).values()
    return Nodes(
        [
            (node["name"], {each["name"]: each["version"] for each in node.get("plugins", ())}.get(PLUGIN))
            for node in nodes
        ],
        answer.get("_nodes", {}).get("failed", 0),
        # A hosted service may hide its modules.
        all({"name": "lang-mustache"} in node["modules"] for node in nodes if "modules" in node),
        any("ingest" in node.get("roles", ()) for node in nodes),
    )


def _release(full_version: str) -> list[str]:
    """Releases that differ only in their last number work together."""
    return full_version.split(".")[:2]


def listed(names: list[str]) -> str:
    more = len(names) - MAX_NAMES_LISTED
    return ", ".join(names[:MAX_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


@dataclass(frozen=True, slots=True)
class ServedModel:
    """Without an `id`, the node got no answer that it could use, and `fault` says why."""

    id: str | None
    section_field: str | None = None
    thread_field: str | None = None
    fault: str | None = None
    fields: Sequence[str] | None = None

    @property
    def complaint(self) -> str:
        return f"The plugin gets no meanings from the annotator ({self.fault}), so new documents are pending"


def served_model(engine: Engine) -> ServedModel:
    """As the answering node sees it, which must have the plugin. Nothing is written."""
    processor = {"spellout": {"fields": ["body"], "describe": True}}
    trial = {"pipeline": {"processors": [processor]}, "docs": [{"_source": {"body": "spellout"}}]}
    try:
        (result,) = engine.request("POST", "/_ingest/pipeline/_simulate", body=trial)["docs"]
    except RequestError as error:
        if "[describe]" not in str(error):
            raise
        raise EngineError(f"The spellout plugin is of an earlier release; {HOW_TO_UPGRADE}.") from None
    fields = result.get("doc", {}).get("_source", {}).get("spellout", {})
    if not fields.get("model"):
        return ServedModel(None, fault=fields.get("fault") or "see the node's log")
    learned_with = fields["learned_with"]
    return ServedModel(
        unmarked(fields["model"]),
        learned_with["section"],
        learned_with["thread"],
        fields=learned_with.get("fields"),
    )


class OtherModelError(SpelloutError):
    """The cluster's annotator has another model than this command."""


def require_same_model(engine: Engine, model_id: str) -> bool:
    """Reindexing with one model while the pipeline annotates with another would never settle.

    False if the cluster has no annotator to ask: it is down, or the plugin is out for an upgrade.
    """
    for _ in WHILE_IT_RELOADS.attempts():
        try:
            theirs = served_model(engine).id
        except RequestError as error:
            if error.status != UNKNOWN_PROCESSOR:
                raise
            return False
        if theirs in (None, model_id):
            return theirs is not None
    raise OtherModelError(
        f"The cluster's annotator has the model {theirs} and this command has {model_id}; "
        "give this command the --model and --min-confidence of `spellout run` or `spellout serve`, "
        "from the same release."
    )
