"""What could be had without a model, from the definitions in the corpus and the user's glossary."""

from collections.abc import Sequence

from spellout.evaluation.asking import Asked
from spellout.evaluation.scores import Guess
from spellout.model.lexicon import Lexicon


def defined_meanings(lexicon: Lexicon, acronym: str | None) -> list[str]:
    """Those that documents define or the glossary lists, the most often defined first."""
    facts = lexicon.facts
    senses = [
        n for n in lexicon.senses_of.get(acronym or "", ()) if facts.definitions[n] or facts.is_listed[n]
    ]
    senses.sort(key=lambda n: (-facts.definitions[n], -facts.occurrences[n]))
    return [lexicon.senses[n].meaning for n in senses]


def every_defined(lexicon: Lexicon, asked: Sequence[Asked]) -> list[Guess]:
    """A synonym file, which cannot choose."""
    return [Guess(tuple(defined_meanings(lexicon, each.acronym))) for each in asked]


def most_defined(lexicon: Lexicon, asked: Sequence[Asked]) -> list[Guess]:
    return [Guess(guess.meanings[:1]) for guess in every_defined(lexicon, asked)]
