"""A user's queries: the file of their texts and judgements, their search request, and their synonym file."""

import io
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spellout.corpus.json_rows import json_file
from spellout.corpus.opening import format_of, read_text
from spellout.engine.connection import Json
from spellout.errors import InputError
from spellout.glossary.solr import Rule, read_rules
from spellout.progress import Progress

PLACEHOLDER = "{{query}}"
# A typed query may begin with a bracket too, but not in these ways.
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_EXAMPLE = '{"text": "reset MFA", "relevant": ["doc-7"]}'


@dataclass(frozen=True, slots=True)
class Query:
    """`relevant` has a grade by document id, and is empty for a query that nobody judged."""

    text: str
    relevant: Mapping[str, float]


def read_queries(path: Path) -> list[Query]:
    """One query a line, or JSON objects with `text` and `relevant`."""
    text = read_text(path)
    lines = [line for line in text.splitlines() if line.strip()]
    if format_of(path) in (".json", ".jsonl", ".ndjson") or _JSON.match(text):
        queries = [
            _query(row, f"{path}, {at}") for at, row in json_file(io.BytesIO(text.encode()), str(path))
        ]
    elif format_of(path) in (".csv", ".tsv") and any(
        lines and all(s in line for line in lines) for s in ",;\t"
    ):
        raise InputError(f"{path} has several columns; save only the queries as .txt, one on each line.")
    else:
        queries = [Query(" ".join(line.split()), {}) for line in lines]
    if not queries:
        raise InputError(f"{path} has no queries; write one on each line.")
    return queries


def _query(row: Json, place: str) -> Query:
    text, relevant = row.get("text"), row.get("relevant")
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{place}: there is no query in "text"; write it like {_EXAMPLE}.')
    if not isinstance(relevant, dict):
        ids = relevant if isinstance(relevant, list) else [] if relevant is None else [relevant]
        if not all(type(id) in (str, int) for id in ids):
            raise InputError(f'{place}: "relevant" must list document ids; write it like {_EXAMPLE}.')
        relevant = dict.fromkeys(map(str, ids), 1)
    if not all(isinstance(grade, int | float) for grade in relevant.values()):
        raise InputError(f'{place}: a grade in "relevant" is no number; write it like {{"doc-7": 2}}.')
    return Query(" ".join(text.split()), {id: grade for id, grade in relevant.items() if grade > 0})


def read_template(path: Path) -> Json:
    """A search request, or only its query, with {{query}} in one of its strings."""
    example = f'{{"match": {{"body": "{PLACEHOLDER}"}}}}'
    try:
        template = json.loads(read_text(path))
    except ValueError as error:
        raise InputError(f"{path} is not JSON ({error}); write it like {example}.") from None
    if not isinstance(template, dict) or filled(template, "") == template:
        raise InputError(f"{path} is no query with {PLACEHOLDER} in it; write it like {example}.")
    return template if template.keys() & {"query", "retriever"} else {"query": template}


def read_synonyms(path: Path, progress: Progress) -> list[Rule]:
    rules = list(read_rules(read_text(path), str(path), lambda fault: progress.note(f"Skipped {fault}")))
    if not rules:
        raise InputError(f"{path} has no synonym rules; write one on each line, like `SP, service pack`.")
    return rules


def filled(template: Any, text: str) -> Any:
    """The text goes into the template's strings, so that it can never become JSON."""
    if isinstance(template, dict):
        return {key: filled(value, text) for key, value in template.items()}
    if isinstance(template, list):
        return [filled(value, text) for value in template]
    return template.replace(PLACEHOLDER, text) if isinstance(template, str) else template
