"""What the page shows of an acronym. Here alone it is settled what only curators may see."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from spellout.errors import ModelError
from spellout.glossary.entries import Glossary, GlossaryEntry
from spellout.glossary.lookup import Finder, Names
from spellout.glossary.queue import Queue, Ranking
from spellout.inference.annotator import Annotator
from spellout.model.decisions import Decision
from spellout.model.evidence import Evidence, Phrase, Sentence, Usage
from spellout.model.folder import read_evidence
from spellout.model.refreshes import Refresh
from spellout.text.spellings import meaning_key

# A shorter sentence, such as a heading or a table's cell, says little about its acronym.
MIN_SENTENCE_CHARACTERS = 40
REFRESHES_SHOWN = 5


@dataclass(slots=True)
class Article:
    """`silences` has the sections in which the acronym is to get no meaning; "" is everywhere.

    `revision` changes with every decision on the acronym. The lists after it are for curators.
    """

    acronym: str
    is_known: bool
    documents: int
    meanings: list[GlossaryEntry]
    silences: list[str]
    revision: str
    sentences: list[Sentence] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)


class Learned:
    """The slow work, which no decision changes: done once for a model, and only if the page needs it."""

    def __init__(self, annotator: Annotator, folder: Path) -> None:
        self.model, self._glossary = annotator.pipeline.model, Glossary(annotator)
        self.evidence: Evidence | None = None
        self.why_no_sentences: str | None = None
        try:
            self.evidence = read_evidence(folder)
        except ModelError as error:
            self.why_no_sentences = f"No sentences can be shown: {error}"
            return
        if not (self.evidence and any(usage.sentences for usage in self.evidence.acronyms.values())):
            self.why_no_sentences = "This model holds no sentences; run `spellout learn` again to get them."

    @cached_property
    def names(self) -> Names:
        return Names.learned(self._glossary)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self._glossary, self.evidence)


class Articles:
    """One annotator's glossary, as a reader or a curator sees it."""

    def __init__(self, annotator: Annotator, learned: Learned, *, for_curator: bool) -> None:
        self.annotator, self.learned, self.for_curator = annotator, learned, for_curator
        self.glossary = Glossary(annotator)

    @cached_property
    def finder(self) -> Finder:
        return Finder(self.glossary, self.learned.names)

    @cached_property
    def queue(self) -> Queue:
        return Queue(self.learned.ranking, self.annotator, for_curator=self.for_curator)

    def article(self, acronym: str) -> Article:
        entries = self.glossary.entries(acronym)
        documents = self.glossary.lexicon.usage.get(acronym, 0)
        if not self.for_curator:
            # A curator may have rejected a meaning because it should not be known.
            entries = [
                entry for entry in entries if entry.state not in ("draft", "rejected") or not entry.meaning
            ]
            documents *= bool(entries) or documents > 1
        meanings = sorted((entry for entry in entries if entry.meaning), key=lambda e: e.state != "approved")
        article = Article(
            acronym,
            is_known=bool(entries or documents),
            documents=documents,
            meanings=meanings,
            silences=[entry.section for entry in entries if not entry.meaning],
            revision=revision(self.glossary.decisions_on.get(acronym, ())),
        )
        if self.for_curator and (evidence := self.learned.evidence):
            usage = evidence.acronyms.get(acronym, Usage())
            article.sentences = sorted(
                usage.sentences, key=lambda each: len(each.text) < MIN_SENTENCE_CHARACTERS
            )
            listed = {meaning_key(entry.meaning) for entry in meanings}
            for phrase in usage.phrases:
                if (key := meaning_key(phrase.phrase)) not in listed:
                    listed.add(key)
                    article.phrases.append(phrase)
        return article

    def accounts(self, refreshes: Iterable[Refresh]) -> list[Refresh]:
        """Readers get none that came to nothing, and no meaning that has since been rejected or lost."""

        def shown(rows: list[list[str]]) -> list[list[str]]:
            return [row for row in rows if {e.meaning for e in self.article(row[0]).meanings} >= {*row[1:]}]

        if self.for_curator:
            return [each for each in refreshes if each.outcome != "unchanged"][:REFRESHES_SHOWN]
        applied = [each for each in refreshes if each.outcome == "applied"][:REFRESHES_SHOWN]
        return [replace(r, new=shown(r.new), changed=shown(r.changed), lost=shown(r.lost)) for r in applied]


def revision(decisions: Iterable[Decision]) -> str:
    return hashlib.sha256(ascii(sorted(map(ascii, decisions))).encode()).hexdigest()[:16]
