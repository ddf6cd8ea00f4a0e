"""Index templates: which one makes an index, and how spellout goes into one and comes out again."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

from spellout.engine.connection import Engine, Json, path
from spellout.setup.blueprints import is_ours, own_name
from spellout.setup.mapping import completed
from spellout.setup.plan import Change
from spellout.setup.record import Record
from spellout.setup.targets import Index, covers, overlaps

_FINAL_PIPELINE = ("template", "settings", "index", "final_pipeline")
_MAPPING = ("template", "mappings", "properties", "spellout")
_RECORD = ("template", "mappings", "_meta", "spellout")
# Holds the template's own final pipeline while ours is in its place.
_DISPLACED = ("_meta", "spellout", "final_pipeline")
# Holds what the template itself said of our fields, such as an analyser.
_OWN_MAPPING = ("_meta", "spellout", "mapping")
_LEGACY_PARTS = ("settings", "mappings", "aliases")


@dataclass(frozen=True, slots=True)
class Template:
    """`body` has the composable form, for a legacy template too."""

    name: str
    body: Json
    legacy: bool = False

    @property
    def path(self) -> str:
        return path("_template" if self.legacy else "_index_template", self.name)

    @property
    def request_body(self) -> Json:
        if not self.legacy:
            return self.body
        return {"index_patterns": self.patterns, "order": self.priority, **self.body["template"]}

    @property
    def patterns(self) -> list[str]:
        return list(self.body["index_patterns"])

    @property
    def priority(self) -> int:
        return int(self.body.get("priority") or 0)

    @property
    def managed(self) -> bool:
        """Whether the engine, Fleet or the like owns it, and will overwrite it."""
        meta = self.body.get("_meta") or {}
        return meta.get("managed") in (True, "true") or "managed_by" in meta

    @property
    def final_pipeline(self) -> str | None:
        pipeline: str | None = _get(self.body, _FINAL_PIPELINE)
        return pipeline

    @property
    def own_pipeline(self) -> str | None:
        return self.final_pipeline if is_ours(self.final_pipeline) else None

    @property
    def record(self) -> Record | None:
        return Record.in_mappings(_get(self.body, _RECORD[:2]) or {})

    def covers(self, name: str) -> bool:
        return any(covers(pattern, name) for pattern in self.patterns)

    def stored(self, summary: str, replacing: "Template | None") -> Change:
        undo = [replacing.stored(summary, None)] if replacing else self.deleted()
        return Change(summary, "PUT", self.path, self.request_body, undo)

    def deleted(self) -> list[Change]:
        undo = [Change(f"Store the template {self.name}", "PUT", self.path, self.request_body)]
        deletion = Change(f"Delete the template {self.name}", "DELETE", self.path, undo=undo)
        if "data_stream" not in self.body:
            return [deletion]
        # Some servers refuse to delete a template that matches a data stream, though another would take over.
        idle = self.body | {"index_patterns": [self.name]}
        return [Change(f"Retire the template {self.name}", "PUT", self.path, idle, undo), deletion]

    def with_spellout(self, record: Record, pipeline: str | None, inherited: Index) -> "Template":
        """`inherited` is the index that it makes without spellout."""
        body = self.without_spellout().body
        if theirs := _get(body, _MAPPING):
            _put(body, _OWN_MAPPING, theirs)
        mappings = _merged(inherited.mappings, _get(self.body, _MAPPING[:2]) or {})
        _put(body, _MAPPING, completed(mappings, record.fields))
        _put(body, _RECORD, record.to_json())
        if pipeline:
            if displaced := _get(body, _FINAL_PIPELINE):
                _put(body, _DISPLACED, displaced)
            _put(body, _FINAL_PIPELINE, pipeline)
        return replace(self, body=body)

    def without_spellout(self) -> "Template":
        body = deepcopy(self.body)
        if self.own_pipeline:
            if displaced := _get(body, _DISPLACED):
                _put(body, _FINAL_PIPELINE, displaced)
            else:
                _drop(body, _FINAL_PIPELINE)
        if self.record:
            theirs = _get(body, _OWN_MAPPING)
            for keys in (_MAPPING, _RECORD, _DISPLACED, _OWN_MAPPING):
                _drop(body, keys)
            if theirs:
                _put(body, _MAPPING, theirs)
        return replace(self, body=body)


@dataclass(frozen=True, slots=True)
class Templates:
    all: Sequence[Template]
    components: dict[str, Json]

    def governing(self, name: str) -> Template | None:
        """The composable template that makes an index of this name, leaving our own for it aside."""
        matching = [each for each in self._matching(name) if not each.legacy]
        return matching[-1] if matching else None

    def own(self, name: str) -> list[Template]:
        return [each for each in self.all if each.name == _own_template_name(name)]

    def stand_in(self, name: str) -> Template:
        """A template of our own that makes indices of this name just as they are made without it."""
        body: Json = {"index_patterns": [name], "priority": 0}
        matching = self._matching(name)
        if governing := self.governing(name):
            copied = governing.without_spellout().body
            kept = {key: copied[key] for key in copied.keys() - {"_meta", "version", "deprecated"}}
            body = kept | body | {"priority": governing.priority + 1}
        elif matching or self._partial_legacy(name):
            # Legacy templates add up, and a composable one would switch them all off.
            order = matching[-1].priority + 1 if matching else 0
            return Template(_own_template_name(name), body | {"priority": order}, True)
        return Template(_own_template_name(name), body)

    def overruled(self, stand_in: Template, name: str) -> Template | None:
        """A legacy template whose final pipeline ours would replace, for some indices, without calling it."""
        partial = self._partial_legacy(name) if stand_in.legacy else []
        beaten = (each for each in partial if each.final_pipeline and each.priority <= stand_in.priority)
        return next(beaten, None)

    def made_by(self, template: Template, name: str) -> Index:
        """The index of this name that the template makes when spellout is not in it."""
        if template.legacy:
            layers = [each.without_spellout().body for each in self._matching(name)]
        else:
            parts = [self.components.get(part, {}) for part in template.body.get("composed_of", ())]
            layers = [*parts, template.without_spellout().body]
        merged: Json = reduce(_merged, layers, {})
        made = merged.get("template", {})
        stream = name if "data_stream" in template.body else None
        return Index(name, made.get("settings", {}).get("index", {}), made.get("mappings", {}), {}, stream)

    def reach(self, names: Sequence[str]) -> list[str]:
        """The names, and the narrower patterns within them that have a template of their own."""
        patterns = (pattern for each in self.all if not each.legacy for pattern in each.patterns)
        within = (pattern for pattern in patterns if any(covers(name, pattern) for name in names))
        return list(dict.fromkeys([*names, *within]))

    def _partial_legacy(self, name: str) -> list[Template]:
        """The user's legacy templates that apply to some indices of this name, and not to all."""
        theirs = (each for each in self.all if each.legacy and not (is_ours(each.name) or each.covers(name)))
        return [each for each in theirs if any(overlaps(pattern, name) for pattern in each.patterns)]

    def _matching(self, name: str) -> list[Template]:
        matching = (each for each in self.all if each.covers(name) and each.name != _own_template_name(name))
        return sorted(matching, key=lambda each: each.priority)


NO_TEMPLATES = Templates((), {})


def read_templates(engine: Engine) -> Templates:
    composable = [
        Template(each["name"], _sendable(each["index_template"]))
        for each in engine.find("/_index_template").get("index_templates", ())
    ]
    legacy = [Template(name, _from_legacy(body), True) for name, body in engine.find("/_template").items()]
    components = engine.find("/_component_template").get("component_templates", ())
    return Templates(composable + legacy, {each["name"]: each["component_template"] for each in components})


def same_effect(first: Template, second: Template) -> bool:
    """Compares only what spellout sets or copies: servers hand a template back with defaults filled in."""

    def effect(template: Template) -> Any:
        bare = template.without_spellout().body
        _drop(bare, _MAPPING)
        copied = [bare.get(key) or None for key in ("template", "composed_of", "data_stream")]
        ours = template.record, template.final_pipeline, _get(template.body, _MAPPING)
        return template.path, template.priority, ours, copied

    return bool(effect(first) == effect(second))


def _own_template_name(name: str) -> str:
    return own_name(name, "template")


def _sendable(body: Json) -> Json:
    return {
        key: value for key, value in body.items() if not key.startswith(("created_date", "modified_date"))
    }


def _from_legacy(body: Json) -> Json:
    parts = {part: body[part] for part in _LEGACY_PARTS if body.get(part)}
    return {"index_patterns": body["index_patterns"], "priority": body.get("order"), "template": parts}


def _merged(under: Any, over: Any) -> Any:
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: _merged(under.get(key), value) for key, value in over.items()}


def _get(body: Json, keys: Sequence[str]) -> Any:
    inner = body.get(keys[0])
    return _get(inner, keys[1:]) if keys[1:] and inner is not None else inner


def _put(body: Json, keys: Sequence[str], value: Any) -> None:
    for key in keys[:-1]:
        body = body.setdefault(key, {})
    body[keys[-1]] = value


def _drop(body: Json, keys: Sequence[str]) -> None:
    """Removes the value, and the objects around it that held nothing else."""
    if _get(body, keys) is None:
        return
    if keys[1:]:
        _drop(body[keys[0]], keys[1:])
    if not keys[1:] or not body[keys[0]]:
        del body[keys[0]]
