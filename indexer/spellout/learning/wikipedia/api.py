"""A polite client of the MediaWiki Action API: one request at a time, cached, and patient when told to be."""

import hashlib
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import httpx
import orjson

from spellout.atomic import replacing
from spellout.errors import InputError, SpelloutError
from spellout.learning.wikipedia.wikitext import WikiPage
from spellout.progress import SILENT, Progress

CACHE_SECONDS = 30 * 24 * 3600
ATTEMPTS = 7
LONGEST_WAIT_SECONDS = 600
_FIRST_WAIT_SECONDS = 5
_TIMEOUT_SECONDS = 60
_MOST_CONTINUATIONS = 100
_BUSY_STATUSES = frozenset({429, 500, 502, 503, 504})
# These come with status 200.
_BUSY_CODES = frozenset({"maxlag", "ratelimited", "cirrussearch-too-busy-error"})
_EVERY_QUERY = {"action": "query", "format": "json", "formatversion": "2", "maxlag": "5"}
_TRY_LATER = "run the command again later, and it goes on from its cache"


class WikiError(SpelloutError):
    """The wiki is unreachable, or refused a request."""


class Hits(NamedTuple):
    titles: list[str]
    total: int


class Wiki:
    """`contact` is the operator's e-mail address or web page, which Wikimedia requires of every client."""

    def __init__(self, api_url: str, *, contact: str, cache: Path, progress: Progress = SILENT) -> None:
        if not (contact.isascii() and contact.isprintable() and ("@" in contact or "://" in contact)):
            raise InputError(
                "--contact must be your e-mail address or the URL of a page about you, in ASCII."
            )
        cache.mkdir(parents=True, exist_ok=True)
        self._url, self._cache, self._progress = api_url, cache, progress
        agent = f"spellout/{version('spellout')} ({contact.strip()}) httpx/{httpx.__version__}"
        self._http = httpx.Client(headers={"User-Agent": agent}, timeout=_TIMEOUT_SECONDS)

    def close(self) -> None:
        self._http.close()

    def search(self, words: str, limit: int) -> Hits:
        """The best articles for a search, and how many match in all."""
        titles: list[str] = []
        total = 0
        search = {"list": "search", "srsearch": words, "srlimit": str(limit), "srwhat": "text", "srprop": ""}
        for part in self._query(search):
            titles += [hit["title"] for hit in part.get("search", ())]
            total = part.get("searchinfo", {}).get("totalhits", len(titles))
            if len(titles) >= limit:
                break
        return Hits(titles[:limit], total)

    def pages(self, titles: Sequence[str]) -> list[WikiPage]:
        """Those of up to 50 titles that exist, with redirects followed."""
        if not titles:
            return []
        content = {"prop": "revisions", "rvprop": "content", "rvslots": "main", "redirects": "1"}
        return [
            WikiPage(page["title"], revision["slots"]["main"].get("content", ""))
            for part in self._query({**content, "titles": "|".join(dict.fromkeys(titles))})
            for page in part.get("pages", ())
            for revision in page.get("revisions", ())
        ]

    def _query(self, parameters: Mapping[str, str]) -> Iterator[dict[str, Any]]:
        """Each part of an answer, asking for the next only when it is wanted."""
        continuation: dict[str, str] = {}
        for _ in range(_MOST_CONTINUATIONS):
            answer = self._cached({**_EVERY_QUERY, **parameters, **continuation})
            yield answer.get("query", {})
            if not (continuation := answer.get("continue", {})):
                return
        raise WikiError(f"{self._url} never finishes its answer; check --api.")

    def _cached(self, parameters: Mapping[str, str]) -> dict[str, Any]:
        request = orjson.dumps([self._url, parameters], option=orjson.OPT_SORT_KEYS)
        path = self._cache / f"{hashlib.sha256(request).hexdigest()}.json"
        with suppress(FileNotFoundError, orjson.JSONDecodeError):
            if time.time() - path.stat().st_mtime < CACHE_SECONDS:
                return dict(orjson.loads(path.read_bytes()))
        answer = self._ask(parameters)
        with replacing(path) as draft:
            draft.write_bytes(orjson.dumps(answer))
        return answer

    def _ask(self, parameters: Mapping[str, str]) -> dict[str, Any]:
        for attempt in range(ATTEMPTS):
            response = self._get(parameters)
            if (answer := self._answer_unless_busy(response)) is not None:
                return answer
            # Retry-After is the least wait: under maxlag it always says 5 seconds, and lag lasts minutes.
            wait = max(
                _seconds_asked(response.headers.get("Retry-After", "")), _FIRST_WAIT_SECONDS * 2**attempt
            )
            if wait > LONGEST_WAIT_SECONDS:
                raise WikiError(f"{self._url} asks for a pause of {wait / 60:.0f} minutes; {_TRY_LATER}.")
            if attempt + 1 < ATTEMPTS:
                self._progress.note(f"The wiki is busy; waiting {wait:.0f} s.")
                time.sleep(wait)
        raise WikiError(f"{self._url} is still busy after {ATTEMPTS} attempts; {_TRY_LATER}.")

    def _get(self, parameters: Mapping[str, str]) -> httpx.Response:
        try:
            return self._http.get(self._url, params=parameters)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise WikiError(f"Cannot reach {self._url} ({error}); check --api and the network.") from error

    def _answer_unless_busy(self, response: httpx.Response) -> dict[str, Any] | None:
        if response.status_code in _BUSY_STATUSES:
            return None
        if not response.is_success:
            raise WikiError(
                f"{self._url} answered with status {response.status_code}; check --api and --contact."
            )
        answer = None
        with suppress(orjson.JSONDecodeError):
            answer = orjson.loads(response.content)
        if isinstance(answer, dict) and answer.keys() & {"query", "batchcomplete", "continue"}:
            return answer
        error = answer.get("error") if isinstance(answer, dict) else None
        if not isinstance(error, dict):
            raise WikiError(f"{self._url} is not a MediaWiki API; give --api a URL that ends in api.php.")
        if error.get("code") in _BUSY_CODES:
            return None
        raise WikiError(f"{self._url} refused a query ({error.get('info')}); check --api.")


def _seconds_asked(retry_after: str) -> float:
    """Retry-After holds either seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    date = parsedate_tz(retry_after)
    return mktime_tz(date) - time.time() if date else 0
