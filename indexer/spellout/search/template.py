"""spellout's own query as a search template, for clients in any language.

A template can neither count nor cut its text. So it matches words with more_like_this, which scores them as
`match` does, but takes only the most telling ones of a long text. Nor can it try each run of words as a
meaning: a meaning finds a document if it is the whole text, and otherwise only raises one that words found.
"""

import json
from collections.abc import Container
from typing import Any

from spellout.engine.connection import Json
from spellout.rewriting.clause import sealed
from spellout.search import clauses
from spellout.search.clauses import MAX_CLAUSES, Fields
from spellout.search.query_words import EVERYDAY_WORDS

TEXT = "{{query}}"
MOST_TELLING_TERMS = 48


def template_source(fields: Fields, other_types: Container[str] = ()) -> str:
    """`other_types` are the fields that are not of type text, which more_like_this may refuse."""
    terms = min(MOST_TELLING_TERMS, MAX_CLAUSES // (2 * len(fields.names) + 4))

    def any_term(field: str, **options: Any) -> Json:
        everything = {"min_term_freq": 1, "min_doc_freq": 1, "minimum_should_match": 1}
        like = {"fields": [field], "like": TEXT, "max_query_terms": terms}
        return {"more_like_this": like | everything | options}

    def any_word(field: str) -> Json:
        name, _, boost = field.partition("^")
        if name in other_types:
            return Fields([field], fields.nested_in).match(TEXT)
        return clauses.within(fields.nested_in.get(name), any_term(name, boost=float(boost or 1)))

    words = clauses.best_of([any_word(field) for field in fields.names])
    acronyms = [
        any_term(clauses.ACRONYMS, analyzer="whitespace"),
        any_term(clauses.ACRONYMS_IN_ANY_CASE, analyzer="standard", stop_words=sorted(EVERYDAY_WORDS)),
    ]
    is_whole = {"match": {clauses.WHOLE_MEANINGS: TEXT}}
    is_found = {"bool": {"should": [words, {"match_phrase": {clauses.MEANINGS: TEXT}}]}}
    meanings = [
        {"bool": {"must": [any_term(clauses.MEANINGS)], "filter": [is_whole]}},
        {"bool": {"must": [any_term(clauses.MEANINGS, minimum_should_match=2)], "filter": [is_found]}},
    ]
    ways = [
        words,
        {"dis_max": {"queries": acronyms, "boost": clauses.ACRONYM_WEIGHT}},
        {"dis_max": {"queries": meanings, "boost": clauses.MEANING_WEIGHT}},
    ]
    paging = {"from": "{{from}}{{^from}}0{{/from}}", "size": "{{size}}{{^size}}10{{/size}}"}
    return json.dumps(paging | {"query": sealed({"bool": {"should": ways}})})
