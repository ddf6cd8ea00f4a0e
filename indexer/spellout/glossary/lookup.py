"""Finding the acronym that somebody typed: as it is, in another case or number, or by its long form."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from string import digits

from spellout.glossary.entries import Glossary, GlossaryEntry
from spellout.text.acronyms import dictionary_form
from spellout.text.spellings import meaning_key, spelling_of


class Names:
    """Acronyms, in the order in which to offer them, each with ways to spell it out."""

    def __init__(self, spellings: dict[str, list[str]]) -> None:
        self._by_letters, self._by_meaning = defaultdict(list), defaultdict(list)
        self._words = {acronym: _words(phrases) for acronym, phrases in spellings.items()}
        for acronym, phrases in spellings.items():
            self._by_letters[acronym.casefold()].append(acronym)
            for key in set(map(meaning_key, phrases)):
                self._by_meaning[key].append(acronym)

    @classmethod
    def learned(cls, glossary: Glossary) -> "Names":
        """Most used first. An acronym that has no meaning is among them, if documents use it."""
        lexicon = glossary.lexicon
        spellings: dict[str, list[str]] = {acronym: [] for acronym in lexicon.usage}
        for sense, is_attested in zip(lexicon.senses, glossary.is_attested.tolist(), strict=True):
            own = spellings.setdefault(sense.acronym, [])
            own += [sense.meaning, *sense.common_variants, *sense.spellings] * is_attested
        return cls(dict(sorted(spellings.items(), key=lambda item: -lexicon.usage.get(item[0], 0))))

    @classmethod
    def decided(cls, glossary: Glossary) -> "Names":
        return cls({acronym: [d.meaning for d in own] for acronym, own in glossary.decisions_on.items()})

    def written_as(self, query: str) -> list[str]:
        """A final small s may be a plural's or a letter of the acronym, so "vms" gives VMS and VM."""
        bare = query.removesuffix("s").removesuffix("'")
        forms = (query, dictionary_form(query), bare, dictionary_form(query.upper()))
        return [acronym for form in forms for acronym in self._by_letters.get(form.casefold(), ())]

    def meaning(self, query: str) -> list[str]:
        return self._by_meaning.get(meaning_key(query), []) if spelling_of(query) else []

    def starting(self, query: str) -> Iterator[str]:
        folded = query.casefold()
        return (acronym for acronym in self._words if acronym.casefold().startswith(folded))

    def mentioning(self, query: str) -> Iterator[str]:
        start = _words([query])
        return (acronym for acronym, words in self._words.items() if start.strip() and start in words)


class Finder:
    """Only a meaning that stands leads to its acronym: a rejected one, or a draft, does not."""

    def __init__(self, glossary: Glossary, learned: Names) -> None:
        self._glossary = glossary
        self._names = (learned, Names.decided(glossary))

    def exact(self, query: str) -> list[str]:
        """The acronyms that the query names, closest first. Marks around it count only if they fit: "C#"."""
        typed = dict.fromkeys([query, unquoted(query)])
        return list(dict.fromkeys([*chain.from_iterable(map(self._written, typed)), *self._meant(query)]))

    def _written(self, query: str) -> list[str]:
        """As typed; then "VMs" as VM; then in another case; and only then "vms" as a plural."""
        usage = self._glossary.lexicon.usage

        def distance(acronym: str) -> tuple[int, ...]:
            is_bare, uses = not self._standing(acronym), usage.get(acronym, 0)
            differs = (acronym != query, acronym != dictionary_form(query), acronym.upper() != query.upper())
            return is_bare and not uses, *differs, is_bare, -uses

        return sorted((acronym for names in self._names for acronym in names.written_as(query)), key=distance)

    def _meant(self, query: str) -> list[str]:
        """A numbered form, such as SP3 for "service pack", comes after the acronym that has no number."""
        key = meaning_key(query)
        uses = {
            acronym: (entry.documents + 1) * (entry.share or 1)
            for names in self._names
            for acronym in names.meaning(query)
            for entry in self._standing(acronym)
            if key in map(meaning_key, self._spellings(entry))
        }
        return sorted(
            uses, key=lambda acronym: (acronym.rstrip(digits) in uses.keys() - {acronym}, -uses[acronym])
        )

    def similar(self, query: str) -> Iterator[str]:
        """Those that start with the query, then those with a word that does. May repeat one."""
        starting = chain.from_iterable(names.starting(query) for names in self._names)
        yield from filter(self._standing, starting)
        start = _words([query])
        for acronym in chain.from_iterable(names.mentioning(query) for names in self._names):
            if any(start in _words(self._spellings(entry)) for entry in self._standing(acronym)):
                yield acronym

    def _standing(self, acronym: str) -> list[GlossaryEntry]:
        return [e for e in self._glossary.entries(acronym) if e.state not in ("guessed", "rejected", "draft")]

    def _spellings(self, entry: GlossaryEntry) -> list[str]:
        lexicon = self._glossary.lexicon
        sense = lexicon.sense_for(entry.acronym, entry.learned_as) if entry.learned_as else None
        return [entry.meaning, *entry.variants, *(() if sense is None else lexicon.senses[sense].spellings)]


def unquoted(query: str) -> str:
    """Without the brackets, quotes and marks that come along when an acronym is copied or asked about."""
    return query.strip(" ()[]{}<>*_`'\"‘’“”„«».,:;!?¿¡")


def _words(phrases: Iterable[str]) -> str:
    """With a space before each word, so that a search can be held to the starts of words."""
    return "\n".join(f" {spelling_of(phrase)}" for phrase in phrases)
