"""The ways in which a request to the engine fails, whichever client made it."""

from collections.abc import Mapping
from json import JSONDecodeError
from typing import Any

from spellout.errors import EngineError

MAX_REASON_CHARACTERS = 300
NOT_THERE = (404, 410)
# How an engine without a module, or a hosted service, answers for an endpoint. Amazon's gateway says 401.
NOT_OFFERED = (400, 401, 405, *NOT_THERE)
CANNOT_LOOK = (403, *NOT_OFFERED)
# How engines name the block that they set at the flood stage, and how a write fails that finds no room.
_FULL_DISK_SIGNS = ("flood-stage watermark", "No space left on device")


class RequestError(EngineError):
    """`status` is the HTTP status (None without an answer); `error_type` is the engine's name for it."""

    def __init__(self, message: str, status: int | None = None, error_type: str = "") -> None:
        super().__init__(message)
        self.status = status
        self.error_type = error_type


class UnreachableError(RequestError):
    """No answer came. A write may have been applied all the same."""


class UnreadableError(UnreachableError):
    """An answer came, and is not JSON. The engines quote a stored document as it is, however odd."""

    def __init__(self, url: str) -> None:
        super().__init__(
            f"The answer of {url} cannot be read as JSON; check any proxy between, "
            "and that the stored documents are plain JSON in UTF-8."
        )


class AccessError(RequestError):
    """401 or 403: bad credentials, a missing privilege, or a block on the index."""


class NotFoundError(RequestError):
    """404, or 410 for an API that Elasticsearch Serverless does not offer."""


_BY_STATUS = {401: AccessError, 403: AccessError, 404: NotFoundError, 410: NotFoundError}


class DiskFullError(RequestError):
    """Sent as a 429, though waiting does not help; so it has no status, and nothing retries it."""

    def __init__(self, where: str) -> None:
        super().__init__(
            f"The engine's disk is full, so it refuses writes to {where}; free some space on its nodes, "
            "wait until it lifts the block index.blocks.read_only_allow_delete, and run the command again."
        )


def is_full_disk(error: Any) -> bool:
    """Of an engine's `error` value. Other kinds of error may quote a document, which can say anything."""
    kinds = ("cluster_block_exception", "i_o_exception", "translog_exception")
    if not isinstance(error, Mapping):
        return False
    says_so = any(sign in str(error.get("reason")) for sign in _FULL_DISK_SIGNS)
    return (says_so and error.get("type") in kinds) or is_full_disk(error.get("caused_by"))


def describe(error: Any) -> str:
    """An engine's `error` value (of a response, a bulk item or a shard) as one short line."""
    if isinstance(error, Mapping):
        reason = error.get("reason") or error.get("type", "")
        cause = next(iter(error.get("root_cause", ())), None)
        if cause is None or cause.get("reason") == reason:
            cause = error.get("caused_by")
        detail = describe(cause) if cause else ""
        error = reason if detail in reason else f"{reason}: {detail}"
    printable = "".join(character if character.isprintable() else " " for character in str(error))
    return " ".join(printable.split())[:MAX_REASON_CHARACTERS].rstrip(".")


def refusal(url: str, request: str, status: int, body: Any) -> RequestError:
    """The error for an answer that is not a success."""
    # Amazon's gateway answers with a message in place of an error.
    error = (
        (body.get("error") or body.get("message") or body.get("Message") or "")
        if isinstance(body, Mapping)
        else ""
    )
    if is_full_disk(error):
        return DiskFullError(url)
    error_type = error.get("type", "") if isinstance(error, Mapping) else ""
    reason = describe(error) or f"HTTP {status}"
    kind = _BY_STATUS.get(status, RequestError)
    if status == 401:
        message = (
            f"{url} does not accept the credentials, or needs some; "
            "set SPELLOUT_API_KEY, or SPELLOUT_USERNAME and SPELLOUT_PASSWORD."
        )
    elif error_type == "cluster_block_exception":
        message = f"The engine would not {request} ({reason}); lift the block and run the command again."
    elif status == 403 and "User: anonymous" in reason:
        message = f"{url} wants requests signed for AWS; set SPELLOUT_AWS_REGION to the domain's region."
    elif status == 403:
        message = f"These credentials may not {request} ({reason}); docs/security.md lists the privileges."
    elif error_type == "index_not_found_exception":
        name = describe(error.get("index", reason)) if isinstance(error, Mapping) else reason
        message = f"There is no index {name} at {url}; check the name, or create it with `spellout setup`."
    else:
        message = f"The engine would not {request}: {reason}."
    return kind(message, status, error_type)


def silence(url: str, error: BaseException) -> UnreachableError:
    """The error for a request that got no answer, told from the client's chain of causes."""
    if any(isinstance(cause, (UnicodeDecodeError, JSONDecodeError)) for cause in _chain(error)):
        return UnreadableError(url)
    causes = " ".join(repr(cause) for cause in _chain(error))
    if "CERTIFICATE_VERIFY_FAILED" in causes or "CertificateError" in causes:
        problem = (
            f"The certificate of {url} is not trusted for that host name; "
            "check the name, and set SPELLOUT_CA_CERTS to the PEM file of its authority."
        )
    elif "WRONG_VERSION_NUMBER" in causes or "RECORD_LAYER_FAILURE" in causes:
        problem = f"{url} speaks plain HTTP; write http:// in place of https://."
    elif "ReadTimeout" in causes:
        problem = f"{url} did not answer in time; check the cluster's load and run the command again."
    elif url.startswith("http:") and ("RemoteDisconnected" in causes or "ConnectionReset" in causes):
        problem = f"{url} hung up without an answer; check that it runs, and if it uses TLS write https://."
    else:
        problem = f"No engine answers at {url}; check --url, or start one with `spellout local start`."
    return UnreachableError(problem)


def _chain(error: BaseException | None) -> list[BaseException]:
    return [error, *_chain(error.__cause__ or error.__context__)] if error else []
