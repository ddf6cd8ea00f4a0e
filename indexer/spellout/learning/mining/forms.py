"""The acronyms that a corpus shows to be acronyms in whatever case they are typed."""

from collections.abc import Iterable

from spellout.learning.mining.stream import WordStream
from spellout.text.language import Language

MIN_TIMES_IN_CAPITALS = 2
# Letters that are written in lower case this many times as often as in capitals are a word or a name.
MAX_LOWER_CASE_RATIO = 3
# Dictionaries list many abbreviations of two letters, so for those the corpus decides.
_LONGEST_DOUBTFUL_WORD = 2


def written_forms(acronyms: Iterable[str], stream: WordStream, language: Language) -> dict[str, str]:
    """Each in lower case, with its acronym: "mr", and if the corpus writes "MRs" also "mrs", for MR."""
    times, dictionary, known = stream.times_written, language.dictionary(), set(acronyms)
    forms = {}
    # Where two differ only in case, the commoner comes last and wins.
    for acronym in sorted(known, key=lambda acronym: (times[acronym], acronym)):
        word, plural = acronym.lower(), acronym + "s"
        as_acronym, as_word = times[acronym] + times[plural], times[word] + times[word + "s"]
        if word in dictionary:
            is_word = (
                len(word) > _LONGEST_DOUBTFUL_WORD or word in language.stop_words or as_word > as_acronym
            )
        else:
            is_word = as_word > MAX_LOWER_CASE_RATIO * as_acronym
        is_name = times[word.capitalize()] > as_acronym
        if is_word or is_name or as_acronym < MIN_TIMES_IN_CAPITALS or word == acronym:
            continue
        forms[word] = acronym
        if (
            times[plural] > times[plural.upper()]
            and plural.upper() not in known
            and word + "s" not in dictionary
        ):
            forms[word + "s"] = acronym
    return forms
