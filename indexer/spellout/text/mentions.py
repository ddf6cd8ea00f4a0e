"""Settles the tokens that are acronyms only if the text or the model knows them as such."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ahocorasick_rs import AhoCorasick, MatchKind

from spellout.text.acronyms import MAX_LETTERS, Tokens, dictionary_form, is_in_code, is_one_token
from spellout.text.definitions import DefinitionSpan
from spellout.text.hashed_words import HashedWords, PhraseTable
from spellout.text.language import is_english_word
from spellout.text.look_alikes import is_look_alike
from spellout.text.shouting import is_shouted_word
from spellout.text.texts import AcronymSpan, Spans, Texts
from spellout.text.words import ALPHABETIC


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

    def is_word(self, capitals: str) -> bool:
        """Whether the model has learned that these letters are a word."""
        return capitals.lower() in self.words

    def may_be_word(self, capitals: str) -> bool:
        """For where words stand in capitals. Dictionaries judge what is not the company's own acronym."""
        if is_shouted_word(capitals) or self.is_word(capitals):
            return True
        return capitals not in self.own and is_english_word(capitals.lower())

    @cached_property
    def unnoticed(self) -> dict[str, str]:
        """The acronym of each form that does not look like one: mr, Unesco, BetrVG, i18n."""
        forms = {word: word.upper() for word in self.lower_case}
        forms |= {word.title(): word.upper() for word in self.lower_case if len(word) >= _MIN_SPOKEN}
        odd = (a for a in self.acronyms if not (a.isupper() and a.isalpha() and len(a) <= MAX_LETTERS))
        return forms | {a: a for a in odd if _is_unnoticed(a) and not self.is_word(a)}

    @cached_property
    def unnoticed_table(self) -> PhraseTable:
        return PhraseTable(list({form.lower() for form in self.unnoticed}))


NOTHING_KNOWN = Known()

_PIECE = re.compile(r"(?!(?<=\()S\))[^()-]+")
# Two letters stand for too many things to be trusted inside a longer token, but on a curator's word.
_MIN_PIECE = 3
# Shorter acronyms with one capital would be names and titles: Tom, Mr.
_MIN_SPOKEN = 4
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
        if len(spans):
            yield from zip(spans, map(defined.__getitem__, texts.owners(spans.start).tolist()), strict=True)

    is_simple = tokens.spans.whose(str.isalnum)
    others: list[tuple[int, int, str]] = []
    for span, own in with_defined(tokens.spans[~is_simple]):
        others += _whole_or_pieces(texts.joined, AcronymSpan(*span), own, known)
    others += (span for span, own in with_defined(tokens.shouted) if _survives_shouting(span[2], own, known))
    for text, offset, found in zip(texts.each, texts.starts.tolist(), definitions, strict=False):
        written = {text[d.short_start : d.short_end]: d.acronym for d in found if not d.parts}
        if unnoticed := {form: acronym for form, acronym in written.items() if _is_unnoticed(form)}:
            others += ((offset + start, offset + end, form) for start, end, form in _uses(text, unnoticed))
    if known.unnoticed:
        others += _known_forms(texts, words, tokens.spans, known)
    return tokens.spans[is_simple].with_added(others)


def _whole_or_pieces(text: str, span: AcronymSpan, defined: set[str], known: Known) -> list[AcronymSpan]:
    """PCI-X is not PCI, and QA-17 is a ticket.

    A piece of an unknown token counts if it is the company's own (ECO-214), or if all are known (JSON-RPC).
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
    return [] if all(len(f) == 1 or is_shouted_word(f) or known.is_word(f) for f in forms) else [span]


def _survives_shouting(acronym: str, defined: set[str], known: Known) -> bool:
    """VPN does in "WHEN TO USE THE VPN", while SOAP does not in "WASH WITH SOAP"."""
    if acronym in defined:
        return (len(acronym) > 2 and not is_shouted_word(acronym)) or not known.may_be_word(acronym)
    return acronym in known.acronyms and not known.may_be_word(acronym)


def _is_unnoticed(short: str) -> bool:
    """Whether a short form is no token, and yet no word in small letters."""
    return not (short.islower() and not any(map(str.isdigit, short))) and not is_one_token(short)


def _uses(text: str, forms: dict[str, str]) -> Iterator[AcronymSpan]:
    finder = AhoCorasick(list(forms), MatchKind.LeftmostLongest)
    for _, start, end in finder.find_matches_as_indexes(text):
        if _stands_alone(text, start, end):
            yield AcronymSpan(start, end, forms[text[start:end]])


def _known_forms(texts: Texts, words: HashedWords, tokens: Spans, known: Known) -> Iterator[AcronymSpan]:
    _, first, limit = known.unnoticed_table.find(words.hashes)
    if not len(first):
        return
    text, forms, starts = texts.joined, known.unnoticed, words.start[first]
    is_new = tokens.start.searchsorted(starts) == tokens.start.searchsorted(starts, "right")
    for start, end in zip(starts[is_new].tolist(), words.end[limit[is_new] - 1].tolist(), strict=True):
        if not (acronym := forms.get(text[start:end])):
            continue
        # Two small letters after a number are a unit's symbol, whatever their capitals mean: 5 ms.
        is_symbol = end - start == 2 and text[start - 2].isdigit() and text[start - 1] == " "
        is_joined = text[start - 1] in "-_" or text[end] in "-_"
        if not is_symbol and not is_joined and _stands_alone(text, start, end):
            yield AcronymSpan(start, end, acronym)


def _stands_alone(text: str, start: int, end: int) -> bool:
    is_joined = _JOINED.match(text, end) or (start and _JOINED.match(text, start - 1))
    return not is_joined and not is_in_code(text, start, end)
