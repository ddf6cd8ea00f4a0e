"""Who may annotate, who may read the glossary, and who may change it."""

import hmac
import os
import re
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException
from starlette.requests import Request

from spellout.errors import InputError

NODE_TOKEN = "SPELLOUT_TOKEN"
CURATOR_TOKEN = "SPELLOUT_CURATOR_TOKEN"
READ_TOKEN = "SPELLOUT_READ_TOKEN"

_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Access:
    """This machine may annotate and read. Others need a token for that, unless reading is open.

    Curating needs the curators' token, from anywhere. Every node holds `token`, so it never curates.
    Applications hold `read_token`, which neither curates nor annotates.
    """

    token: str | None = field(repr=False)
    loopback: bool
    curator_token: str | None = field(default=None, repr=False)
    open_reading: bool = False
    read_token: str | None = field(default=None, repr=False)

    @classmethod
    def from_environment(cls, *, loopback: bool, open_reading: bool) -> "Access":
        token, curator_token, read_token = (
            os.environ.get(name, "").strip() or None for name in (NODE_TOKEN, CURATOR_TOKEN, READ_TOKEN)
        )
        return cls(token, loopback, curator_token, open_reading, read_token)

    def __post_init__(self) -> None:
        tokens = {NODE_TOKEN: self.token, CURATOR_TOKEN: self.curator_token, READ_TOKEN: self.read_token}
        if not (self.loopback or any(tokens.values()) or self.open_reading):
            raise InputError(
                f"Listening beyond this machine needs a token; set {NODE_TOKEN} to a long random secret, "
                "or leave out --host."
            )
        for name, token in tokens.items():
            if token and not (token.isascii() and token.isprintable()):
                raise InputError(f"{name} travels in an HTTP header; use printable ASCII characters only.")
        if self.token and self.token == self.curator_token:
            raise InputError(
                f"{CURATOR_TOKEN} is the same as {NODE_TOKEN}, so every node could change the glossary; "
                "give curators a secret of their own."
            )
        if self.read_token and self.read_token in (self.token, self.curator_token):
            raise InputError(
                f"{READ_TOKEN} is the same as another token, so applications could do more than read; "
                "give them a secret of their own."
            )

    def require_caller(self, request: Request) -> None:
        """For annotating and for the metrics."""
        # A wrong token is refused even where none is needed, so that the mistake shows early.
        offers_token = self.token is not None and "authorization" in request.headers
        if self._is_local(request) and not offers_token:
            return
        if not (self.token or self.curator_token):
            raise HTTPException(
                403,
                "Without a token this annotator answers only direct requests to localhost; "
                f"use that address, or restart it with {NODE_TOKEN} set.",
            )
        if not (_bears(request, self.token) or self.is_curator(request)):
            raise _challenge(NODE_TOKEN)

    def require_reader(self, request: Request) -> None:
        """For the glossary and for questions. A caller whose token has gone stale is told so."""
        if any(_bears(request, token) for token in (self.read_token, self.token, self.curator_token)):
            return
        may_read = self.open_reading or self._is_local(request)
        if "authorization" in request.headers or (self.read_token and not may_read):
            raise _challenge(f"{READ_TOKEN} or {CURATOR_TOKEN}" if self.read_token else CURATOR_TOKEN)
        if not may_read:
            self.require_caller(request)

    def require_curator(self, request: Request) -> None:
        if self.curator_token is None:
            raise HTTPException(
                403, f"Curating needs a token; restart the annotator with {CURATOR_TOKEN} set to a secret."
            )
        if not self.is_curator(request):
            raise _challenge(CURATOR_TOKEN)

    def is_curator(self, request: Request) -> bool:
        return _bears(request, self.curator_token)

    def _is_local(self, request: Request) -> bool:
        # A web page can point its domain at 127.0.0.1, and a proxy can relay anyone. Headers show both.
        headers = request.headers
        return (
            self.loopback
            and _LOOPBACK_HOST.fullmatch(headers.get("host", "")) is not None
            and "x-forwarded-for" not in headers
            and "forwarded" not in headers
        )


def _bears(request: Request, token: str | None) -> bool:
    scheme, _, offered = request.headers.get("authorization", "").partition(" ")
    if token is None or scheme.lower() != "bearer":
        return False
    return hmac.compare_digest(offered.strip().encode(), token.encode())


def _challenge(name: str) -> HTTPException:
    return HTTPException(
        401,
        f"The token is missing or wrong; send the annotator's {name} as a bearer token.",
        {"WWW-Authenticate": "Bearer"},
    )
