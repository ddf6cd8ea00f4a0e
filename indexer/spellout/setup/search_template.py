"""The stored search template of a target. It is a convenience: setup goes on where it cannot be stored."""

from collections.abc import Sequence

from spellout.engine.connection import Engine, path
from spellout.engine.errors import AccessError, NotFoundError
from spellout.engine.field_kinds import describe_fields
from spellout.search.clauses import Fields
from spellout.search.template import template_source
from spellout.setup.mapping import mapped_field
from spellout.setup.nodes import survey_nodes
from spellout.setup.plan import Change, Plan
from spellout.setup.record import own_name


def plan_search_template(engine: Engine, target: str, fields: Sequence[str] | None) -> Plan:
    """With no fields, the target is to have none."""
    name, wanted = own_name(target), _source(engine, target, fields) if fields else None
    where = path("_scripts", name)

    def change(source: str | None, *undo: Change) -> Change:
        if not source:
            return Change(f"Delete the search template {name}", "DELETE", where, undo=undo)
        script = {"script": {"lang": "mustache", "source": source}}
        return Change(f"Store the search template {name}", "PUT", where, script, undo)

    try:
        if wanted and not survey_nodes(engine).has_mustache:
            return Plan()
        before = engine.find(where).get("script", {}).get("source")
    except AccessError:
        outcome = "No search template is stored" if wanted else "Any search template is kept"
        return Plan(notes=[f"{outcome}: these credentials may not manage scripts."])
    return Plan([] if before == wanted else [change(wanted, change(before))])


def _source(engine: Engine, target: str, fields: Sequence[str]) -> str:
    try:
        kinds = describe_fields(engine, target, fields)
    except NotFoundError:
        return template_source(Fields(fields, {}))
    other_types = {name for name in fields if set(kinds.types.get(name, ())) - {"text"}}
    # A semantic_text field passes for text in `_field_caps`.
    for index in engine.find(path(target, "_mapping")).values():
        mapped = {name: mapped_field(index["mappings"], name).get("type", "text") for name in fields}
        other_types |= {name for name, type in mapped.items() if type != "text"}
    return template_source(Fields(fields, kinds.nested_in), other_types)
