"""One annotator's glossary, arranged for people: to search, and to review in order of need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from spellout.glossary.entries import GlossaryEntry
from spellout.model.decisions import Decision
from spellout.text.acronyms import dictionary_form


@dataclass(frozen=True, slots=True)
class Article:
    """All that is known of one acronym. `silenced`: someone decided that it gets no meaning.

    `decisions` carry the descriptions and links that people gave its meanings.
    """

    acronym: str
    documents: int
    silenced: bool
    meanings: list[GlossaryEntry]
    decisions: list[Decision]


@dataclass(frozen=True, slots=True)
class Question:
    """A meaning that nobody has decided on, or an acronym in use that has none."""

    acronym: str
    documents: int
    state: str
    meaning: str | None = None
    share: float = 1
    certainty: float = 0

    @property
    def documents_at_risk(self) -> float:
        return self.documents * self.share * (1 - self.certainty)


class Review:
    def __init__(
        self,
        entries: Iterable[GlossaryEntry],
        unresolved: Iterable[tuple[str, int]],
        decisions: Iterable[Decision] = (),
    ) -> None:
        grouped: dict[str, list[GlossaryEntry]] = defaultdict(list)
        for entry in entries:
            grouped[entry.acronym].append(entry)
        decided: dict[str, list[Decision]] = defaultdict(list)
        for decision in decisions:
            decided[decision.acronym].append(decision)
        uses = dict(unresolved)
        articles = (
            _article(acronym, grouped[acronym], decided[acronym], uses.get(acronym, 0))
            for acronym in {*grouped, *uses}
        )
        self.articles = sorted(articles, key=lambda article: (-article.documents, article.acronym))
        self.queue = sorted(
            (question for article in self.articles for question in _questions(article)),
            key=lambda question: -question.documents_at_risk,
        )

    def search(self, query: str) -> list[Article]:
        """The acronym itself, those that start with it, then those with it in a meaning; most used first."""
        acronym = dictionary_form(query) if query else ""
        folded = query.casefold()

        def closeness(article: Article) -> tuple[bool, ...]:
            name = article.acronym.casefold()
            return (
                article.acronym == acronym,
                name in (folded, acronym.casefold()),
                name + "s" == folded,
                name.startswith(folded),
                any(folded in entry.meaning.casefold() for entry in article.meanings),
            )

        if not query:
            return self.articles
        return sorted(
            (found for found in self.articles if any(closeness(found))), key=closeness, reverse=True
        )


def _article(
    acronym: str, entries: list[GlossaryEntry], decisions: list[Decision], unresolved_documents: int
) -> Article:
    return Article(
        acronym,
        documents=max([unresolved_documents, *(entry.documents for entry in entries)]),
        silenced=any(not entry.meaning for entry in entries),
        meanings=sorted(
            (entry for entry in entries if entry.meaning),
            key=lambda entry: (entry.state == "rejected", entry.state != "approved", -entry.share),
        ),
        decisions=decisions,
    )


def _questions(article: Article) -> Iterator[Question]:
    if article.silenced:
        return
    ask = partial(Question, article.acronym, article.documents)
    standing = [entry for entry in article.meanings if entry.state not in ("rejected", "guessed")]
    if not standing and article.documents:
        yield ask("unresolved")
    for entry in standing:
        if entry.state == "draft":
            yield ask(entry.state, entry.meaning)
        # Most public rivals never occur in a company's documents; only one that leads is worth a question.
        elif entry.state == "learned" or (
            entry.state == "public" and entry is standing[0] and entry.documents
        ):
            yield ask(entry.state, entry.meaning, entry.share, entry.certainty)
