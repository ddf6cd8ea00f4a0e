"""The page's calls that change nothing."""

from itertools import chain

from starlette.exceptions import HTTPException

from spellout.glossary.lookup import unquoted
from spellout.glossary.queue import FILTERS, Filter
from spellout.model.decisions.decision import MAX_ACRONYM_CHARACTERS, MAX_MEANING_CHARACTERS
from spellout.service.articles import Article, Articles
from spellout.service.wire import Message, field
from spellout.text.acronyms import dictionary_form

MAX_TEXT_CHARACTERS = 50_000
OTHERS_SHOWN = 12
ROWS_SHOWN = 25
PLURALS = ("s", "es", "'s")


def search(articles: Articles, message: Message) -> Message:
    """`article` is what the query names, known or not. `others` are merely like it."""
    query = " ".join(field(message, "query", str)[:MAX_MEANING_CHARACTERS].split())
    exact = [article for article in map(articles.article, articles.finder.exact(query)) if article.is_known]
    query = unquoted(query) or query
    article = exact[0] if exact else articles.article(_as_acronym(query))
    others: dict[str, Article] = {}
    for other in chain(exact, map(articles.article, articles.finder.similar(query))):
        if other.acronym != article.acronym:
            others[other.acronym] = other
        if len(others) == OTHERS_SHOWN:
            break
    is_plural = query.casefold().replace("’", "'") in (f"{article.acronym}{s}".casefold() for s in PLURALS)
    return {"article": article, "is_plural": is_plural, "others": list(others.values())}


def explain(articles: Articles, message: Message) -> Message:
    text = field(message, "text", str)
    if len(text) > MAX_TEXT_CHARACTERS:
        raise HTTPException(413, f"The text is over {MAX_TEXT_CHARACTERS:,} characters; paste a part of it.")
    return {"explanations": articles.annotator.explain(text)}


def queue(articles: Articles, message: Message) -> Message:
    """A page of rows. Those that were `kept` stand in it whatever has been decided."""
    queue, letters = articles.queue, field(message, "q", str, "")
    filter: Filter = next((name for name in FILTERS if name == message.get("kind")), "open")
    kept = set(map(str, field(message, "kept", list, [])))
    page = queue.page(filter, letters, field(message, "start", int, 0), ROWS_SHOWN, kept)
    rows = [
        {"article": articles.article(acronym), "in_doubt": in_doubt, "is_decided": acronym in queue.decided}
        for acronym, _, in_doubt in page.rows
    ]
    totals = {
        "unit": articles.learned.ranking.unit,
        "counts": queue.counts(letters),
        "coverage": queue.coverage,
    }
    return totals | page._asdict() | {"rows": rows}


def _as_acronym(query: str) -> str:
    """What to offer to add: "ibu" as IBU, and nothing for a phrase."""
    if " " in query or len(query) > MAX_ACRONYM_CHARACTERS:
        return ""
    return query.upper() if query.islower() else dictionary_form(query)
