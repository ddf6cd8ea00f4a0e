"""Synonym files in Solr's format, which both engines read: `a, b, c` and `a, b => c`."""

import re
from collections.abc import Callable, Iterator
from itertools import combinations, product
from typing import NamedTuple

from spellout.text.acronyms import is_one_token
from spellout.text.alignment import abbreviates

# Each two terms of a rule make one entry of the glossary.
MAX_TERMS = 20

_TERM = re.compile(r"(?:\\.|[^\\,])+")
_ARROW = re.compile(r"(?<!\\)=>")


class Rule(NamedTuple):
    """A query with one of the `typed` terms is searched with all the `searched` ones."""

    line: int
    typed: list[str]
    searched: list[str]


def rule_lines(text: str) -> list[tuple[int, str]]:
    """With their numbers, and without blank lines and comments."""
    lines = enumerate((line.strip() for line in re.split(r"\r\n?|\n", text)), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def read_rules(text: str, name: str, on_skipped: Callable[[str], None]) -> Iterator[Rule]:
    for number, line in rule_lines(text):
        sides = [_terms(side) for side in _ARROW.split(line)]
        if len(sides) > 2 or not all(sides) or sum(map(len, sides)) < 2:
            on_skipped(f"{name}, line {number}: this is no rule; write it like `a, b` or `a => b`.")
        else:
            yield Rule(number, sides[0], sides[-1])


def entries(
    rules: Iterator[Rule], name: str, on_skipped: Callable[[str], None]
) -> Iterator[tuple[int, str, str]]:
    """The line, the short form and the long form of each two terms that a rule joins, once."""
    seen: set[frozenset[str]] = set()
    for line, typed, searched in rules:
        if len({*typed, *searched}) > MAX_TERMS:
            on_skipped(f"{name}, line {line}: the rule has over {MAX_TERMS} terms; split it.")
            continue
        for pair in _equivalents(typed) if typed == searched else product(typed, searched):
            if len(key := frozenset(map(str.casefold, pair))) == 2 and key not in seen:
                seen.add(key)
                short, long = sorted(pair, key=_shortness)
                yield line, short, long


def _equivalents(terms: list[str]) -> Iterator[tuple[str, str]]:
    """In "SP, service pack, SharePoint" the last two are meanings of the first, and not of each other."""
    short, *others = sorted(terms, key=_shortness)
    meanings = [term for term in others if abbreviates(short.upper(), term)]
    if not meanings and len(others) > 1 and abbreviates(short.upper(), name := ", ".join(terms[1:])):
        # A name with commas of its own, which its writer did not escape.
        yield short, name
        return
    yield from ((short, term) for term in others)
    yield from ((a, b) for a, b in combinations(others, 2) if a not in meanings or b not in meanings)


def _shortness(term: str) -> tuple[bool, int]:
    return not is_one_token(term), len(term)


def _terms(side: str) -> list[str]:
    terms = (" ".join(re.sub(r"\\(.)", r"\1", term).split()) for term in _TERM.findall(side))
    return [term for term in terms if term]
