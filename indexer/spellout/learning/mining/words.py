"""Whether letters are a word or an acronym: one probability for each form."""

from collections.abc import Container, Iterable

import numpy as np

from spellout.learning.mining.similarity import chance_of, word_profiles
from spellout.learning.mining.tokens import Tokens
from spellout.model.lexicon import UNDECIDED
from spellout.text.acronyms import MAX_LETTERS

# Chat and code write acronyms in small letters too. Unless a dictionary has the form, that counts this much.
UNLISTED_WEIGHT = 0.2
# Dictionaries list many abbreviations of two letters, and some of three.
_MIN_LETTERS_OF_SURE_WORD = 4
_SURE = 0.99
_MIN_TIMES_TO_COMPARE = 8
# A form is not its capitals if this share of all other acronyms have a more similar context.
_MAX_CLOSER_SHARE = 0.1
_MIN_SIMILARITY = 0.06


def word_probabilities(tokens: Tokens, known: Container[str], spoken: Iterable[str]) -> dict[str, float]:
    """For forms in small letters, the probability that one so written is an ordinary word.

    Has the dictionary's words, and every acronym of the sample. Only a `known` one can be below UNDECIDED.
    Outside English, the `spoken` ones may have one capital, as Unesco does, and yet be no names.
    """
    times, language = tokens.times_written, tokens.language
    listed = {w for w in language.dictionary if len(w) <= MAX_LETTERS and w.isalpha()}
    plurals = {a + "s": a for a in tokens.usage if times[a + "s"] > times[a + "S"] and a + "S" not in known}
    titled = {a for a in spoken if len(a) >= _MIN_LETTERS_OF_SURE_WORD and times[a.capitalize()]}
    titled = {a for a in titled if language.codes[0] != "en" and a.lower() not in listed}
    # Where two differ only in case, the commoner comes last and wins.
    acronyms = {a.lower(): a for a in sorted([*plurals, *tokens.usage, *titled], key=lambda a: (times[a], a))}

    def probability(form: str) -> float:
        is_long_word = form in listed and len(form) >= _MIN_LETTERS_OF_SURE_WORD
        if is_long_word or form in language.stop_words or form in language.plain_words:
            return _SURE
        acronym = acronyms.get(form, form.upper())
        capitals, as_name = times[acronym] + times[acronym + "s"], times[form.capitalize()]
        if acronym in titled:
            capitals, as_name = capitals + as_name, 0
        as_word = (times[form] + times[form + "s"] + as_name) * (1 if form in listed else UNLISTED_WEIGHT)
        is_open = plurals.get(acronym, acronym) not in known or (form in listed and len(form) > 2)
        least = UNDECIDED if is_open or as_name > capitals or capitals + (acronym in plurals) < 2 else 0
        # A few letters that no dictionary has are an abbreviation, however they are written.
        most = 1 if form in listed or len(form) >= _MIN_LETTERS_OF_SURE_WORD else UNDECIDED
        return round(min(max(least, as_word / max(as_word + capitals, 1)), most), 2)

    found = {form: probability(form) for form in sorted({*listed, *acronyms})}
    common = [
        form
        for form, acronym in acronyms.items()
        if found[form] < UNDECIDED and min(times[form], times[acronym]) >= _MIN_TIMES_TO_COMPARE
    ]
    small, capital = (word_profiles(tokens, forms) for forms in (common, [acronyms[f] for f in common]))
    similarity = small.multiply(capital).sum(axis=1)
    closer = chance_of(similarity, small, capital) - 1 / max(len(common), 1)
    # "vs" stands among other words than VS.
    for unlike in np.flatnonzero((similarity < _MIN_SIMILARITY) & (closer > _MAX_CLOSER_SHARE)):
        found[common[unlike]] = UNDECIDED
    return found
