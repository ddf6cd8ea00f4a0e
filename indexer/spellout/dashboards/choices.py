"""What the index and the model say about a dashboard's options."""

from collections import defaultdict
from collections.abc import Iterable

from spellout.engine.connection import Engine, path
from spellout.errors import InputError
from spellout.glossary.entries import Glossary, GlossaryEntry
from spellout.glossary.queue import Ranking
from spellout.model.evidence import Evidence

DATE_TYPES = {"date", "date_nanos"}


def chartable_field(engine: Engine, index: str, field: str, *, dates: bool = False) -> str:
    """The field, or its keyword sub-field if it is text. Refuses one on which a panel would fail."""
    answer = engine.request("GET", path(index, "_field_caps"), params={"fields": f"{field},{field}.*"})
    types = answer["fields"]
    if field not in types:
        raise InputError(f"{index} has no field {field!r}; check the name.")
    if dates:
        if not types[field].keys() <= DATE_TYPES:
            raise InputError(f"{field!r} is not mapped as a date in {index}; name another --time-field.")
        return field
    keywords = [name for name in types if name.startswith(f"{field}.") and "keyword" in types[name]]
    for name in [field, *(sorted(keywords) if "text" in types[field] else ())]:
        if all(mapping["aggregatable"] for mapping in types[name].values()):
            return name
    raise InputError(f"{index} cannot group documents by {field!r}; give --by a keyword field.")


def most_ambiguous(entries: Iterable[GlossaryEntry], count: int) -> list[str]:
    """The acronyms whose other meanings have both many documents and a large share."""
    uses = defaultdict(list)
    for entry in entries:
        if entry.state in ("learned", "approved"):
            uses[entry.acronym].append(entry.share * entry.documents)
    unusual = {acronym: (sum(each) - max(each)) ** 2 / (sum(each) or 1) for acronym, each in uses.items()}
    return sorted(filter(unusual.get, unusual), key=lambda acronym: -unusual[acronym])[:count]


def identifiers(glossary: Glossary, evidence: Evidence | None) -> list[str]:
    """What nobody should define: tokens decided to have no meaning, then those that look like code."""
    silenced = (d.acronym for own in glossary.decisions_on.values() for d in own if not d.meaning + d.section)
    return [*silenced, *(row.acronym for row in Ranking(glossary, evidence).rows if row.kind == "identifier")]
