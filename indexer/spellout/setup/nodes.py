"""What the nodes of a cluster have: our plugin, an annotator within reach, search templates."""

from dataclasses import dataclass

from spellout.engine.connection import Engine
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import unmarked
from spellout.setup.pipelines import definition
from spellout.setup.record import Record

PLUGIN = "spellout"
MAX_NAMES_LISTED = 5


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

    def require_working_pipeline(self, otherwise: str) -> None:
        self._require_plugin(otherwise)
        self._require_ingest(otherwise)

    def _require_plugin(self, otherwise: str) -> None:
        """A node without the plugin fails every write that it receives for our pipeline."""
        if lacking := self.without_plugin:
            raise EngineError(
                f"The spellout plugin is missing on {len(lacking)} of {self.total} nodes "
                f"({listed(lacking)}); install it there (`spellout plugin build`), or {otherwise}."
            )
        if self.silent:
            raise EngineError(
                f"{self.silent} of {self.total} nodes did not say whether they have the spellout plugin; "
                "run the command again when all are up."
            )

    def _require_ingest(self, otherwise: str) -> None:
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


def annotator_model(engine: Engine) -> str | None:
    """The model of the annotator that the answering node calls, or None if it cannot reach one.

    That node must have the plugin. Nothing is written.
    """
    trial = {"pipeline": definition(Record(("body",), True)), "docs": [{"_source": {"body": "spellout"}}]}
    (result,) = engine.request("POST", "/_ingest/pipeline/_simulate", body=trial)["docs"]
    model: str | None = result.get("doc", {}).get("_source", {}).get("spellout", {}).get("model")
    return model and unmarked(model)


def listed(names: list[str]) -> str:
    more = len(names) - MAX_NAMES_LISTED
    return ", ".join(names[:MAX_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")
