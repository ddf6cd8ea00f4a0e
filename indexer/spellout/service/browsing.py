"""The page's calls that change nothing."""

from itertools import chain

from starlette.exceptions import HTTPException

from spellout.glossary.queue import FILTERS, Filter, Row
from spellout.model.decisions.decision import MAX_ACRONYM_CHARACTERS, MAX_MEANING_CHARACTERS
from spellout.service.articles import Article, Articles
from spellout.service.wire import Message, field
from spellout.text.acronyms import dictionary_form

MAX_TEXT_CHARACTERS = 50_000
OTHERS_SHOWN = 12
ROWS_SHOWN = 25


def search(articles: Articles, message: Message) -> Message:
    """`article` is what the query names, known or not. `others` are merely like it."""
    query = " ".join(field(message, "query", str)[:MAX_MEANING_CHARACTERS].split())
    exact = [article for article in map(articles.article, articles.finder.exact(query)) if article.is_known]
    article = exact[0] if exact else articles.article(_as_acronym(query))
    others: dict[str, Article] = {}
    for other in chain(exact, map(articles.article, articles.finder.similar(query))):
        if other.acronym != article.acronym:
            others[other.acronym] = other
        if len(others) == OTHERS_SHOWN:
            break
    return {"article": article, "others": list(others.values())}


def explain(articles: Articles, message: Message) -> Message:
    text = field(message, "text", str)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise HTTPException(413, f"The text is over {MAX_TEXT_CHARACTERS:,} characters; paste a part of it.")
    return {"explanations": articles.annotator.explain(text)}


def queue(articles: Articles, message: Message) -> Message:
    """A page of rows, or the rows of the `acronyms` that a tab shows already."""
    queue = articles.queue

    def shown(row: Row) -> Message:
        is_decided = row.acronym in queue.decided
        return {"article": articles.article(row.acronym), "in_doubt": row.in_doubt, "is_decided": is_decided}

    totals = {"unit": articles.learned.ranking.unit, "counts": queue.counts, "coverage": queue.coverage}
    if acronyms := field(message, "acronyms", list, [])[:ROWS_SHOWN]:
        return totals | {"rows": [shown(queue.row(str(acronym))) for acronym in acronyms]}
    filter: Filter = next((name for name in FILTERS if name == message.get("kind")), "open")
    page = queue.page(filter, field(message, "q", str, ""), field(message, "start", int, 0), ROWS_SHOWN)
    place = {"before": page.before, "total": page.total, "previous": page.previous, "next": page.next}
    return totals | place | {"rows": list(map(shown, page.rows))}


def _as_acronym(query: str) -> str:
    """What to offer to add: "ibu" as IBU, and nothing for a phrase."""
    if " " in query or len(query) > MAX_ACRONYM_CHARACTERS:
        return ""
    return query.upper() if query.islower() else dictionary_form(query)
