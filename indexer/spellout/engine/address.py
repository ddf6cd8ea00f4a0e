"""Where the engine is and how to prove who we are, from a URL and the environment."""

import base64
import os
import ssl
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from spellout.errors import InputError

DEFAULT_URL = "http://127.0.0.1:9200"


@dataclass(frozen=True, slots=True)
class Address:
    """`url` holds no credentials and always a port, so it is safe to print."""

    url: str
    headers: dict[str, str] = field(repr=False)
    ca_certs: str | None
    aws_region: str | None = None


def find_address(url: str | None) -> Address:
    """Without a URL: the Cloud ID of the environment, else the default port of this machine."""
    url = url or _cloud_url() or DEFAULT_URL
    # The URL is never quoted back: in a malformed one there is no telling which part is the password.
    malformed = InputError(
        "The engine's URL is malformed; write it like https://host:9200, "
        "with credentials in SPELLOUT_USERNAME and SPELLOUT_PASSWORD."
    )
    try:
        parts = urlsplit(url.strip())
        port = parts.port or {"http": 80, "https": 443}[parts.scheme]
    except (ValueError, KeyError):
        raise malformed from None
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise malformed
    if "@" in parts.path:
        raise malformed
    if parts.hostname.endswith(".aoss.amazonaws.com"):
        raise InputError("Amazon OpenSearch Serverless is not supported; use an OpenSearch Service domain.")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname
    region = os.environ.get("SPELLOUT_AWS_REGION", "").strip()
    return Address(
        f"{parts.scheme}://{host}:{port}{parts.path.rstrip('/')}",
        {} if region else _authorization(unquote(parts.username or ""), unquote(parts.password or "")),
        _ca_certs() if parts.scheme == "https" else None,
        region or None,
    )


def _cloud_url() -> str | None:
    if not (cloud_id := os.environ.get("SPELLOUT_CLOUD_ID")):
        return None
    from elastic_transport.client_utils import parse_cloud_id

    try:
        address = parse_cloud_id(cloud_id).es_address
    except ValueError:
        address = None
    if address is None:
        raise InputError("SPELLOUT_CLOUD_ID is not a Cloud ID; copy it whole from the deployment's page.")
    return f"https://{address[0]}:{address[1]}"


def _authorization(username: str, password: str) -> dict[str, str]:
    key = os.environ.get("SPELLOUT_API_KEY", "").strip()
    if key and not username:
        if not (key.isascii() and key.isprintable()):
            raise InputError("SPELLOUT_API_KEY holds characters that no API key has; copy it again.")
        return {"authorization": f"ApiKey {_base64(key) if ':' in key else key}"}
    username = username or os.environ.get("SPELLOUT_USERNAME", "")
    password = password or os.environ.get("SPELLOUT_PASSWORD", "")
    if bool(username) != bool(password):
        raise InputError("Basic authentication needs both SPELLOUT_USERNAME and SPELLOUT_PASSWORD; set both.")
    return {"authorization": f"Basic {_base64(f'{username}:{password}')}"} if username else {}


def _base64(text: str) -> str:
    return base64.b64encode(os.fsencode(text)).decode()


def _ca_certs() -> str | None:
    if not (file := os.environ.get("SPELLOUT_CA_CERTS")):
        return None
    try:
        ssl.create_default_context(cafile=file)
    except OSError:
        raise InputError(
            f"No certificate can be read from {file}; set SPELLOUT_CA_CERTS to the authority's PEM file."
        ) from None
    return file
