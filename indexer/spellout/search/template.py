"""spellout's own query as a search template, for clients in any language.

A template can neither count nor cut its text. So it matches words with more_like_this, which scores them as
`match` does, but takes only the most telling ones of a long text.
"""

import json
from collections.abc import Container
from typing import Any

from spellout.engine.connection import Json
from spellout.search import clauses
from spellout.search.clauses import MAX_CLAUSES, Fields
from spellout.search.query_words import EVERYDAY_WORDS

TEXT = "{{query}}"
MOST_TELLING_TERMS = 48


def template_source(fields: Fields, other_types: Container[str] = ()) -> str:
    """`other_types` are the fields that are not of type text, which more_like_this may refuse."""
    terms = min(MOST_TELLING_TERMS, MAX_CLAUSES // (len(fields.names) + 4))

    def any_term(field: str, **options: Any) -> Json:
        everything = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
        return {
            "more_like_this": {"fields": [field], "like": TEXT, "max_query_terms": terms}
            | everything
            | options
        }

    def any_word(field: str) -> Json:
        name, _, boost = field.partition("^")
        if name in other_types:
            return Fields([field], fields.nested_in).match(TEXT)
        return clauses.within(fields.nested_in.get(name), any_term(name, boost=float(boost or 1)))

    in_any_case = any_term(
        clauses.ACRONYMS_IN_ANY_CASE,
        analyzer="standard",
        stop_words=sorted(EVERYDAY_WORDS),
        boost=clauses.ACRONYM_WEIGHT,
    )
    capitals = any_term(clauses.ACRONYMS, analyzer="whitespace")
    query = clauses.ranked(
        any_word=clauses.best_of([any_word(field) for field in fields.names]),
        meanings=any_term(clauses.MEANINGS, boost=clauses.MEANING_WEIGHT),
        acronyms=[in_any_case],
        capitals=capitals,
        bonus=clauses.all_words_bonus(TEXT, fields, capitals),
    )
    paging = {"from": "{{from}}{{^from}}0{{/from}}", "size": "{{size}}{{^size}}10{{/size}}"}
    return json.dumps(paging | {"query": query})
