"""What an index's documents and readers stand to lose by our object. It only reads."""

from collections.abc import Sequence
from contextlib import closing
from itertools import chain, islice

from spellout.engine.connection import Engine
from spellout.engine.errors import AccessError
from spellout.engine.roles import PRIVILEGE, grants_on
from spellout.engine.scan import scan_pages
from spellout.errors import EngineError
from spellout.indexed.bookkeeping import has_own_status
from spellout.progress import Progress
from spellout.setup.blueprints import blueprint
from spellout.setup.mapping import mapped_object
from spellout.setup.targets import Index, future_names

DOCUMENTS_INSPECTED = 100_000
_HOLDING_NO_TEXT = ("status", "model")


def refuse_unmapped_field(engine: Engine, index: Index, progress: Progress) -> None:
    """Where new fields are not mapped, only the documents can show that `spellout` is the user's own."""
    if str(index.mappings.get("dynamic")).lower() not in ("false", "runtime") or mapped_object(
        index.mappings
    ):
        return
    with closing(scan_pages(engine, index.name, options={"_source": ["spellout"]})) as pages:
        hits = islice(chain.from_iterable(pages), DOCUMENTS_INSPECTED)
        for hit in progress.track(hits, f"Inspecting {index.name}"):
            if (value := hit.get("_source", {}).get("spellout")) is not None and not has_own_status(value):
                raise EngineError(
                    f"{index.name} has a different field named spellout (in the document {hit['_id']!r}), "
                    "which ours would replace; rename that field first."
                )


def refuse_leak_to_roles(
    engine: Engine, target: str, indices: Sequence[Index], fields: Sequence[str], *, expand: bool
) -> None:
    """Our object holds phrases from all the text fields, so whoever is denied one must be denied ours."""
    names = {*target.split(","), *future_names(target, indices)}
    names.update(
        name for index in indices for name in (index.name, index.data_stream, *index.aliases) if name
    )
    try:
        grants = grants_on(engine, names)
    except AccessError as error:
        raise EngineError(
            f"These credentials may not read the roles, to check that none would see hidden text through "
            f"spellout's fields; give them {PRIVILEGE[engine.kind]}, or check it yourself and add "
            "--skip-role-check."
        ) from error
    ours = [
        f"spellout.{name}{suffix}"
        for name, about in blueprint("mapping")["properties"].items()
        for suffix in ("", *(f".{subfield}" for subfield in about.get("fields", ())))
        if name not in _HOLDING_NO_TEXT
    ]
    for grant in grants:
        if not (hidden := next(filter(grant.hides, fields), None)):
            continue
        if any(map(grant.shows, ours)):
            raise EngineError(
                f"On {target}, {grant.holder} is denied {hidden} but could read its meanings in spellout.*; "
                f"deny it spellout.* too, or leave {hidden} out of --fields."
            )
        if expand and (shown := next(filter(grant.shows, fields), None)):
            raise EngineError(
                f"On {target}, {grant.holder} is denied {hidden}, whose definitions --expand would make "
                f"searchable in {shown}; leave {hidden} out of --fields, or use --no-expand."
            )
