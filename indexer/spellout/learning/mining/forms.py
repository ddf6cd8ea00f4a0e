"""The acronyms that a corpus shows to be acronyms in whatever case they are typed."""

from collections.abc import Container, Iterable, Mapping
from itertools import compress

from spellout.learning.mining.company import likeness_of_words
from spellout.learning.mining.stream import WordStream
from spellout.text.language import Language

MIN_TIMES_IN_CAPITALS = 2
# Letters that are written in lower case this many times as often as in capitals are a word or a name.
MAX_LOWER_CASE_RATIO = 3
# Dictionaries list many abbreviations of two letters, so for those the corpus decides.
_LONGEST_DOUBTFUL_WORD = 2
# A form is another word if it is less like its capitals than this, and closer to this share of all acronyms.
MIN_LIKENESS = 0.06
MAX_CLOSER_SHARE = 0.1
MIN_TIMES_TO_COMPARE = 8


def written_forms(acronyms: Iterable[str], stream: WordStream, language: Language) -> dict[str, str]:
    """Each in lower case, with its acronym: "mr", and if the corpus writes "MRs" also "mrs", for MR."""
    times, dictionary, known = stream.times_written, language.dictionary(), set(acronyms)
    forms = {}
    # Where two differ only in case, the commoner comes last and wins.
    for acronym in sorted(known, key=lambda acronym: (times[acronym], acronym)):
        word, plural = acronym.lower(), acronym + "s"
        as_acronym, as_word = times[acronym] + times[plural], times[word] + times[word + "s"]
        if word in language.plain_words and len(word) > _LONGEST_DOUBTFUL_WORD:
            is_word = word in dictionary or as_word > as_acronym
        elif word in dictionary:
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


def borne_out(
    forms: Mapping[str, str], acronyms: Container[str], stream: WordStream, language: Language
) -> dict[str, str]:
    """Those of these acronyms, unless one keeps other company than its capitals: "vs" is no VS."""
    times = stream.times_written
    forms = {word: acronym for word, acronym in forms.items() if acronym in acronyms}
    words = [
        w for w, a in forms.items() if w == a.lower() and min(times[w], times[a]) >= MIN_TIMES_TO_COMPARE
    ]
    likeness = likeness_of_words(words, [forms[word] for word in words], stream, language)
    own = likeness.diagonal()
    is_unlike = (own < MIN_LIKENESS) & ((likeness > own[:, None]).sum(axis=1) > MAX_CLOSER_SHARE * len(words))
    unlike = {forms[word] for word in compress(words, is_unlike)}
    return {word: acronym for word, acronym in forms.items() if acronym not in unlike}
