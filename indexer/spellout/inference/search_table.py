"""Makes the search table from a model and its glossary: which forms stand for each other in a query."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from spellout.inference.inventory import APPROVED, Inventory
from spellout.inference.wordings import long_forms, plural, wordings
from spellout.rewriting.table import MAX_WORDS, Swap, Table, kept_key_of, key_of
from spellout.text.acronyms import is_one_token
from spellout.text.spellings import both_numbers

# A meaning's several words outscore its acronym's one, so the boosts pull the two together.
TO_ACRONYM = 1.2
TO_MEANING = 0.75
# A document that has the typed acronym is found already, and gains less from having its meaning too.
BESIDE_ACRONYM = 0.8
# Of an acronym that no author uses, only the phrases that authors write most.
MAX_MEANINGS_OF_UNUSED = 3

_QUOTING = re.compile(r'["\\]')


def build_table(inventory: Inventory, model: str) -> Table:
    glossary = _Glossary(inventory)
    forms: dict[str, dict[str, Swap]] = defaultdict(dict)
    for key, swap in (*glossary.from_acronyms(), *glossary.from_meanings()):
        if key and key_of(swap.text) not in ("", key_of(key)):
            earlier = forms[key].setdefault(swap.text.lower(), swap)
            pairs = sorted({*earlier.pairs, *swap.pairs}) if earlier.pairs and swap.pairs else ()
            forms[key][swap.text.lower()] = replace(earlier, pairs=tuple(pairs))
    return Table(model, {key: [*swaps.values()] for key, swaps in forms.items()})


class _Glossary:
    """Senses are numbers of the inventory's lexicon. Those of one acronym come likeliest first."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory, self._senses, self._facts = (
            inventory,
            inventory.lexicon.senses,
            inventory.lexicon.facts,
        )
        self._is_approved = np.asarray((inventory.states == APPROVED).any(axis=0))
        self._is_allowed = np.asarray((inventory.states <= APPROVED).any(axis=0))
        self._is_in_use = self._facts.is_in_use
        order = np.lexsort((-inventory.features["prior"], ~self._is_approved))
        self._allowed: list[int] = order[self._is_allowed[order]].tolist()
        usual = {sense for sense, _ in long_forms(inventory)} | {*self._of_unused_acronyms()}
        self._usual = [sense for sense in self._allowed if sense in usual]
        self._usual_meanings = {self._senses[n].acronym: self._senses[n].meaning for n in self._usual[::-1]}
        in_use = (self._senses[n] for n in self._usual if self._is_in_use[n] or self._is_approved[n])
        self._acronyms_in_use = {key_of(sense.meaning): sense.acronym for sense in in_use}

    def from_acronyms(self) -> Iterator[tuple[str, Swap]]:
        """Every meaning's own wording comes before any other wording."""
        swaps = []
        for n in self._usual:
            acronym, meaning = self._senses[n].acronym, self._senses[n].meaning
            texts = [*self._wordings(n), plural(meaning), self._unfolded(n)]
            for nth, text in enumerate(dict.fromkeys(texts)):
                swap = Swap(_QUOTING.sub(" ", text), TO_MEANING, (), BESIDE_ACRONYM, acronym, meaning)
                swaps += [(nth, key, swap) for key in self._keys_of_acronym(n)]
        return ((key, swap) for _, key, swap in sorted(swaps, key=lambda row: row[0]))

    def from_meanings(self) -> Iterator[tuple[str, Swap]]:
        """Even a rare meaning, since it finds only the documents that have it."""
        is_idle_guess = self._facts.is_guess & (self._facts.with_acronym == 0) & ~self._is_approved
        for n in self._allowed:
            if is_idle_guess[n]:
                continue
            sense = self._senses[n]
            names = (sense.meaning, *sense.common_variants)
            pairs = () if self._is_plain_synonym(n) else tuple(f"{sense.acronym}: {name}" for name in names)
            short = _QUOTING.sub(" ", sense.acronym)
            texts = (short, plural(short) if short.islower() else f"{short}s")
            spelled = {*self._wordings(n), *names, *sense.spellings, self._unfolded(n)}
            keys = {key_of(form) for name in spelled for form in both_numbers(name.lower())}
            for key in sorted({*keys, *self._folded(key_of(sense.meaning))}):
                for text in texts:
                    boost = TO_ACRONYM if pairs else TO_MEANING
                    yield key, Swap(text, boost, pairs, 1, sense.acronym, sense.meaning)

    def _of_unused_acronyms(self) -> Iterator[int]:
        """Searchers type "hlr" though every author writes "Higher-Level Review"."""
        written = self._facts.with_meaning
        by_acronym = defaultdict(list)
        for n in np.flatnonzero(self._is_allowed & (self._facts.with_acronym == 0) & (written > 0)).tolist():
            if " " in self._senses[n].meaning:
                by_acronym[self._senses[n].acronym].append(n)
        for senses in by_acronym.values():
            yield from sorted(senses, key=lambda n: -written[n])[:MAX_MEANINGS_OF_UNUSED]

    def _keys_of_acronym(self, sense: int) -> Iterator[str]:
        """An everyday word counts only in capitals, and so does a plural like "CAs" or "ITs".

        So do two letters ("vs") and a plural ("oops"), unless the documents or a curator speak for them.
        """
        known, acronym = self._inventory.known, self._senses[sense].acronym
        is_unproven = not self._is_approved[sense] and acronym.lower() not in known.lower_case
        is_word = known.is_word(acronym) or (
            is_unproven and (self._facts.word_likeness[sense] >= 0.5 or len(acronym) <= 2)
        )
        many = plural(acronym) if acronym.islower() else f"{acronym}s"
        is_unused = is_unproven and not self._facts.with_acronym[sense]
        is_taken = is_unused or known.is_word(many) or many.upper() in known.acronyms
        if is_word and is_one_token(acronym):
            yield from map(kept_key_of, (acronym, acronym.upper(), many))
        else:
            yield from (key_of(acronym), kept_key_of(many) if is_taken else key_of(many))

    def _wordings(self, sense: int) -> tuple[str, ...]:
        own = self._senses[sense]
        return wordings(own.acronym, (own.meaning, *own.common_variants))

    def _unfolded(self, sense: int) -> str:
        """With its own acronyms spelled out, as "WMS Upgrade Board" has one."""
        own = self._senses[sense]
        words = own.meaning.split(" ")
        return " ".join(
            self._usual_meanings.get(word, word) if word != own.acronym and not word.islower() else word
            for word in words
        )

    def _folded(self, key: str) -> Iterable[str]:
        """The other way: the keys that have an acronym in place of some of these words."""
        words = key.split()[:MAX_WORDS]
        for first in range(len(words)):
            for limit in range(first + 2, len(words) + (first > 0)):
                if acronym := self._acronyms_in_use.get(" ".join(words[first:limit])):
                    yield key_of(" ".join([*words[:first], acronym, *words[limit:]]))

    def _is_plain_synonym(self, sense: int) -> bool:
        """Like "biz ops" or "dotcom": approved, no acronym, and not ambiguous. So it needs no pair."""
        own = self._senses[sense]
        if not self._is_approved[sense] or is_one_token(own.acronym):
            return False
        for n in self._inventory.lexicon.senses_of.get(own.acronym.upper(), ()):
            rival = self._senses[n].meaning
            # "tv" may have "television" and "telly"; two phrases for one set of letters are two meanings.
            is_other = " " in rival and " " in own.meaning if self._is_approved[n] else self._is_in_use[n]
            if is_other and self._is_allowed[n] and key_of(rival) != key_of(own.meaning):
                return False
        return True
