"""The user's index templates: what they would make, and taking out what release 0.2 put into them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from spellout.engine.connection import Engine, Json, path
from spellout.engine.errors import AccessError
from spellout.setup.plan import Change, Plan
from spellout.setup.record import Record, is_ours
from spellout.setup.targets import Index, covers, future_names

_FINAL_PIPELINE = ("template", "settings", "index", "final_pipeline")
_MAPPING = ("template", "mappings", "properties", "spellout")
_RECORD = ("template", "mappings", "_meta", "spellout")
# What the template itself had in those first two places.
_OWN_PIPELINE = ("_meta", "spellout", "final_pipeline")
_OWN_MAPPING = ("_meta", "spellout", "mapping")


@dataclass(frozen=True, slots=True)
class Template:
    """`body` has the composable form, for a legacy template too. Only a composable one was ever edited."""

    name: str
    body: Json
    legacy: bool = False

    @property
    def patterns(self) -> list[str]:
        return list(self.body["index_patterns"])

    @property
    def record(self) -> Record | None:
        return Record.in_mappings(_get(self.body, _RECORD[:2]) or {})

    def was_made_for(self, name: str) -> bool:
        """Whether release 0.2 stored or edited it for new indices of this name, and of no other target."""
        if is_ours(self.name):
            return all(covers(name, pattern) for pattern in self.patterns)
        stem = name.partition("*")[0].removesuffix("-0").rstrip("-_.")
        return (
            bool(self.record and not self.legacy)
            and all(pattern.startswith(stem) for pattern in self.patterns)
            and any(covers(pattern, name) or covers(name, pattern) for pattern in self.patterns)
        )

    def taken_back(self) -> Plan:
        where = path("_template" if self.legacy else "_index_template", self.name)
        as_legacy = {"index_patterns": self.patterns, "order": self.body.get("priority")}
        original = as_legacy | self.body["template"] if self.legacy else self.body
        plan, undo = Plan(), [Change(f"Store the template {self.name}", "PUT", where, original)]
        if is_ours(pipeline := _get(self.body, _FINAL_PIPELINE)):
            plan.released[self.name] = pipeline
        if not is_ours(self.name):
            plan.add(Change(f"Restore the template {self.name}", "PUT", where, self.as_it_was().body, undo))
            return plan
        if "data_stream" in self.body:
            # Some servers refuse to delete one that matches a data stream, though another would take over.
            idle = self.body | {"index_patterns": [self.name]}
            plan.add(Change(f"Retire the template {self.name}", "PUT", where, idle, undo))
        plan.add(Change(f"Delete the template {self.name}", "DELETE", where, undo=undo))
        return plan

    def as_it_was(self) -> "Template":
        body = deepcopy(self.body)
        if is_ours(_get(body, _FINAL_PIPELINE)):
            _set(body, _FINAL_PIPELINE, _get(body, _OWN_PIPELINE))
        if self.record:
            _set(body, _MAPPING, _get(body, _OWN_MAPPING))
            for keys in (_RECORD, _OWN_PIPELINE, _OWN_MAPPING):
                _set(body, keys, None)
        return replace(self, body=body)


def read_templates(engine: Engine) -> list[Template]:
    templates = []
    for each in engine.find("/_index_template").get("index_templates", ()):
        # Newer servers add dates, which they refuse to be sent.
        parts = each["index_template"].items()
        templates.append(Template(each["name"], {key: part for key, part in parts if "_date" not in key}))
    for name, body in engine.find("/_template").items():
        made = {part: body[part] for part in ("settings", "mappings", "aliases") if body.get(part)}
        composable = {
            "index_patterns": body["index_patterns"],
            "priority": body.get("order"),
            "template": made,
        }
        templates.append(Template(name, composable, legacy=True))
    return templates


def left_by_earlier_release(engine: Engine, target: str, indices: Sequence[Index]) -> list[Template]:
    names = future_names(target, indices)
    try:
        return (
            [each for each in read_templates(engine) if any(map(each.was_made_for, names))] if names else []
        )
    except AccessError:
        return []


def expected_index(engine: Engine, name: str) -> Index | None:
    """The index or data stream that the templates would make under this name; None if none applies."""
    matching = sorted(
        (
            each.as_it_was()
            for each in read_templates(engine)
            if not is_ours(each.name) and any(covers(pattern, name) for pattern in each.patterns)
        ),
        key=lambda each: (not each.legacy, each.body.get("priority") or 0),
    )
    if not matching:
        return None
    # Legacy templates add up, unless a composable one matches.
    layers, last = [each.body for each in matching], matching[-1]
    if not last.legacy:
        found = engine.find("/_component_template").get("component_templates", ())
        components = {each["name"]: each["component_template"] for each in found}
        layers = [*(components.get(part, {}) for part in last.body.get("composed_of", ())), last.body]
    made = reduce(_merged, layers).get("template", {})
    settings, mappings, aliases = (made.get(part, {}) for part in ("settings", "mappings", "aliases"))
    stream = name if "data_stream" in last.body else None
    return Index(name, settings.get("index", {}), mappings, aliases, stream)


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _get(body: Json, keys: Sequence[str]) -> Any:
    inner = body.get(keys[0])
    return _get(inner, keys[1:]) if keys[1:] and inner is not None else inner


def _set(body: Json, keys: Sequence[str], value: Any) -> None:
    """Replaces a value that is there. None removes it, and the objects around it that held nothing else."""
    if _get(body, keys) is None:
        return
    if keys[1:]:
        _set(body[keys[0]], keys[1:], value)
    else:
        body[keys[0]] = value
    if not body[keys[0]]:
        del body[keys[0]]
