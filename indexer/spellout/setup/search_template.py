"""The stored search template of a target. It is a convenience: setup goes on where it cannot be stored."""

from collections.abc import Sequence

from spellout.engine.connection import Engine, path
from spellout.engine.errors import AccessError, NotFoundError
from spellout.engine.field_kinds import describe_fields
from spellout.search.clauses import Fields
from spellout.search.template import template_source
from spellout.setup.blueprints import own_name
from spellout.setup.nodes import survey_nodes
from spellout.setup.plan import Change, Plan


def store_search_template(engine: Engine, plan: Plan, target: str, fields: Sequence[str]) -> None:
    source = _source(engine, target, fields)
    try:
        if not survey_nodes(engine).has_mustache or (before := _stored_source(engine, target)) == source:
            return
    except AccessError:
        plan.notes.append("No search template is stored: these credentials may not manage scripts.")
        return
    plan.add(_change(target, source, _change(target, before)))


def delete_search_template(engine: Engine, plan: Plan, target: str) -> None:
    try:
        if before := _stored_source(engine, target):
            plan.add(_change(target, None, _change(target, before)))
    except AccessError:
        plan.notes.append("Any search template is kept: these credentials may not manage scripts.")


def _source(engine: Engine, target: str, fields: Sequence[str]) -> str:
    try:
        kinds = describe_fields(engine, target, fields)
    except NotFoundError:
        return template_source(Fields(fields, {}))
    other_types = {name for name in fields if set(kinds.types.get(name, ())) - {"text"}}
    return template_source(Fields(fields, kinds.nested_in), other_types)


def _change(target: str, source: str | None, *undo: Change) -> Change:
    if source is None:
        return Change(f"Delete the search template {own_name(target)}", "DELETE", _path(target), undo=undo)
    script = {"script": {"lang": "mustache", "source": source}}
    return Change(f"Store the search template {own_name(target)}", "PUT", _path(target), script, undo)


def _stored_source(engine: Engine, target: str) -> str | None:
    source: str | None = engine.find(_path(target)).get("script", {}).get("source")
    return source


def _path(target: str) -> str:
    return path("_scripts", own_name(target))
