"""An OpenAI-compatible chat endpoint."""

import ipaddress
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import httpx

from spellout.engine.backoff import Backoff
from spellout.errors import InputError, SpelloutError

KEY = "SPELLOUT_ASK_KEY"
# A server on a CPU may answer the questions in flight one after another, and starts anew on each retry.
TIMEOUT_SECONDS = 600
_CONNECT_SECONDS = 10
BACKOFF = Backoff(retries=5, first_seconds=1)
_LONGEST_WAIT_SECONDS = 60
_PASSING = (408, 429, 500, 502, 503, 504)
_MALFORMED = (400, 422)
# Room for a model that thinks before it answers.
_MAX_TOKENS = 2000


class EndpointError(SpelloutError):
    """The endpoint is away, or would refuse any question."""


class RefusedError(EndpointError):
    """It refused this question, as a content filter may."""


class Endpoint:
    """Threads may share it. It follows no redirect, so questions and key go only where the user said."""

    def __init__(self, url: str, model: str, *, allow_http: bool = False) -> None:
        address = _checked(url, allow_http)
        path = address.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._url = address.copy_with(path=f"{path}/chat/completions")
        self.model, self.place = model, f"{address.scheme}://{address.netloc.decode()}"
        self._key = os.environ.get(KEY, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{KEY} travels in an HTTP header; use printable ASCII characters only.")
        self._takes_options = True
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=httpx.Timeout(TIMEOUT_SECONDS, connect=_CONNECT_SECONDS),
            # A proxy that the environment names would read plain HTTP, and cannot reach this machine.
            trust_env=address.scheme == "https" and not _is_loopback(address.host),
        )

    def reply(self, instructions: str, question: str, schema: Mapping[str, Any]) -> str:
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": question}]
        request = {"model": self.model, "messages": messages}
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}
        if self._takes_options:
            # Servers differ in the options that they take. All of them take a request without any.
            with suppress(RefusedError):
                return self._post(
                    request | {"temperature": 0, "max_tokens": _MAX_TOKENS, "response_format": shape}
                )
        content = self._post(request)
        self._takes_options = False
        return content

    def _post(self, request: Mapping[str, Any]) -> str:
        for is_last in BACKOFF.attempts():
            try:
                response = self._client.post(self._url, json=request)
            except httpx.HTTPError as error:
                if is_last or isinstance(error, httpx.ConnectError):
                    raise EndpointError(f"{self.place} does not answer ({error}); check --ask") from error
                continue
            if is_last or response.status_code not in _PASSING:
                break
            if (wait := response.headers.get("retry-after", "")).isdecimal():
                time.sleep(min(int(wait), _LONGEST_WAIT_SECONDS))
        if not response.is_success:
            said = (response.text.replace(self._key, "…") if self._key else response.text)[:200]
            remedy = f"check {KEY}" if response.status_code in (401, 403) else "check --ask and --ask-model"
            kind = RefusedError if response.status_code in _MALFORMED else EndpointError
            raise kind(f"{self.place} answered {response.status_code} {said!r}; {remedy}")
        try:
            return str(response.json()["choices"][0]["message"]["content"])
        except (ValueError, LookupError, TypeError):
            raise EndpointError(f"{self.place} gave no chat completion; check the path in --ask") from None


def _checked(url: str, allow_http: bool) -> httpx.URL:
    address = httpx.URL()
    with suppress(httpx.InvalidURL):
        address = httpx.URL(url)
    if address.scheme not in ("http", "https") or not address.host:
        raise InputError("--ask is no URL; write it like http://127.0.0.1:8080/v1.")
    if address.userinfo:
        raise InputError(f"--ask holds a password; leave it out, and put the key in {KEY}.")
    if address.scheme == "http" and not (allow_http or _is_loopback(address.host)):
        raise InputError(
            f"Sentences and the key would travel to {address.host} unencrypted; use https, "
            "or --allow-http if the network protects them."
        )
    return address


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
