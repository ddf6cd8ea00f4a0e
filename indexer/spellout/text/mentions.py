"""Settles the tokens that are acronyms only if the text or the model knows them as such."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ahocorasick_rs import AhoCorasick, MatchKind

from spellout.text import english
from spellout.text.acronyms import Tokens, dictionary_form, is_in_code, is_one_token
from spellout.text.definitions import DefinitionSpan
from spellout.text.hashed_words import HashedWords
from spellout.text.letters import ALPHABETIC
from spellout.text.look_alikes import is_look_alike
from spellout.text.phrase_table import PhraseTable
from spellout.text.shouting import is_shouted_word
from spellout.text.spans import AcronymSpan, Spans
from spellout.text.texts import Texts, is_among


@dataclass(frozen=True)
class Known:
    """What a model knows."""

    # Every acronym that has a meaning, and those whose meaning is the company's own, not a public one.
    acronyms: frozenset[str] = frozenset()
    own: frozenset[str] = frozenset()
    # Of the company's own, those that a curator has listed or approved.
    curated: frozenset[str] = frozenset()
    # In small letters: the words that are no acronyms even in capitals, and those that are even without.
    words: frozenset[str] = frozenset()
    lower_case: frozenset[str] = frozenset()

    @cached_property
    def lower_case_table(self) -> PhraseTable:
        return PhraseTable(list(self.lower_case))


NOTHING_KNOWN = Known()

_PIECE = re.compile(r"(?!(?<=\()S\))[^()-]+")
# Two letters stand for too many things to be trusted inside a longer token, but on a curator's word.
_MIN_PIECE = 3
# Numbers that are sizes, as in UTF-8 and SHA-256, far more often than tickets.
_SIZES = frozenset(str(2**power) for power in range(3, 13))
_JOINED = re.compile(rf"[{ALPHABETIC}]|&")


def settle_tokens(
    texts: Texts,
    words: HashedWords,
    tokens: Tokens,
    definitions: Sequence[Sequence[DefinitionSpan]],
    known: Known,
) -> Spans:
    """In order, without overlaps. `definitions` has those of each text."""
    defined = [{part.acronym for whole in own for part in whole.parts or (whole,)} for own in definitions]

    def with_defined(spans: Spans) -> Iterator[tuple[tuple[int, int, str], set[str]]]:
        return zip(spans, (defined[owner] for owner in texts.owners(spans.start).tolist()), strict=True)

    is_simple = tokens.spans.whose(str.isalnum)
    others: list[tuple[int, int, str]] = []
    for span, own in with_defined(tokens.spans[~is_simple]):
        others += _whole_or_pieces(texts.joined, AcronymSpan(*span), own, known)
    others += (span for span, own in with_defined(tokens.shouted) if _survives_shouting(span[2], own, known))
    for text, offset, found in zip(texts.each, texts.starts.tolist(), definitions, strict=False):
        if found and (
            unnoticed := {text[d.short_start : d.short_end] for d in found if _is_unnoticed(d, text)}
        ):
            others += ((offset + start, offset + end, form) for start, end, form in _uses(text, unnoticed))
    if known.lower_case:
        others += _in_lower_case(texts, words, known)
    return tokens.spans[is_simple].with_added(others)


def _whole_or_pieces(text: str, span: AcronymSpan, defined: set[str], known: Known) -> list[AcronymSpan]:
    """ML-KEM is not ML, and HR-340 is a ticket.

    A piece of an unknown token counts if it is the company's own (EIP-1559), or if all are known (JSON-RPC).
    """
    start, end, acronym = span
    if acronym in defined or acronym in known.acronyms:
        return [span]
    pieces = [AcronymSpan(*p.span(), dictionary_form(p[0])) for p in _PIECE.finditer(text, start, end)]
    if len(pieces) == 1 and pieces[0] == span:
        return [span]
    forms = [piece.acronym for piece in pieces]
    all_known = all(form in known.acronyms or form in defined or form in _SIZES for form in forms)
    is_numbered = any(form[0].isdigit() for form in forms)
    trusted = [
        piece
        for piece, form in zip(pieces, forms, strict=True)
        if (len(form) >= _MIN_PIECE or (form in known.curated and not is_numbered))
        and (form in defined or form in known.own or (all_known and form in known.acronyms))
        and not is_shouted_word(form)
        and not is_look_alike(text, *piece)
    ]
    if trusted or is_numbered:
        return trusted
    return [] if all(len(f) == 1 or is_shouted_word(f) or f.lower() in known.words for f in forms) else [span]


def _survives_shouting(acronym: str, defined: set[str], known: Known) -> bool:
    """API does in "HOW TO GET A KEY FOR THE API", while SOAP does not in "WASH WITH SOAP"."""
    word = acronym.lower()
    if (
        is_shouted_word(acronym)
        or word in known.words
        or not (acronym in defined or acronym in known.acronyms)
    ):
        return False
    return not english.is_word(word)


def _is_unnoticed(definition: DefinitionSpan, text: str) -> bool:
    """Whether its short form has capitals enough, but a shape that only its brackets vouch for."""
    short = text[definition.short_start : definition.short_end]
    return not definition.parts and not is_one_token(short) and sum(map(str.isupper, short)) >= 2


def _uses(text: str, forms: set[str]) -> Iterator[AcronymSpan]:
    finder = AhoCorasick(list(forms), MatchKind.LeftmostLongest)
    for _, start, end in finder.find_matches_as_indexes(text):
        if _stands_alone(text, start, end):
            yield AcronymSpan(start, end, dictionary_form(text[start:end]))


def _in_lower_case(texts: Texts, words: HashedWords, known: Known) -> Iterator[AcronymSpan]:
    _, first, limit = known.lower_case_table.find(words.hashes)
    starts, ends, shape = words.start[first], words.end[limit - 1], texts.shape
    is_free = (shape[starts] != ord("A")) & ~is_among(shape[starts - 1], "-_") & ~is_among(shape[ends], "-_")
    for start, end in zip(starts[is_free].tolist(), ends[is_free].tolist(), strict=True):
        word = texts.joined[start:end]
        if word in known.lower_case and _stands_alone(texts.joined, start, end):
            yield AcronymSpan(start, end, word.upper())


def _stands_alone(text: str, start: int, end: int) -> bool:
    is_joined = _JOINED.match(text, end) or (start and _JOINED.match(text, start - 1))
    return not is_joined and not is_in_code(text, start, end)
