"""The file of saved objects, and its import through the API that both programs share."""

import json
import ssl
from typing import Any, Literal
from urllib.parse import quote, urlencode

import httpx

from spellout.dashboards import kibana, opensearch
from spellout.dashboards.description import Dashboard
from spellout.engine.address import find_address
from spellout.errors import EngineError, InputError

Program = Literal["kibana", "opensearch"]

TIMEOUT_SECONDS = 60
# Each program puts its own header on every answer, and demands its own against request forgery.
NAME_HEADERS: dict[Program, str] = {"kibana": "kbn-name", "opensearch": "osd-name"}
XSRF_HEADERS: dict[Program, str] = {"kibana": "kbn-xsrf", "opensearch": "osd-xsrf"}


def export(dashboard: Dashboard, program: Program) -> str:
    """Saved objects, one a line."""
    objects = (kibana if program == "kibana" else opensearch).saved_objects(dashboard)
    return "".join(json.dumps(saved) + "\n" for saved in objects)


def install(
    dashboard: Dashboard, url: str, *, program: Program | None = None, tenant: str | None = None
) -> str:
    """Replaces an earlier install for the same index. Returns the dashboard's address.

    `url` may end in a base path or a Kibana space. Credentials and CA are the engine's.
    """
    if not url.startswith(("http://", "https://")):
        raise InputError("--dashboards-url is malformed; write it like https://host:5601.")
    if tenant and not tenant.isprintable():
        raise InputError("--tenant holds a control character; give the tenant's name.")
    address = find_address(url)
    headers = httpx.Headers(
        address.headers | ({"securitytenant": tenant} if tenant else {}), encoding="utf-8"
    )
    trust = ssl.create_default_context(cafile=address.ca_certs) if address.ca_certs else True
    try:
        with httpx.Client(
            base_url=address.url, headers=headers, verify=trust, timeout=TIMEOUT_SECONDS
        ) as client:
            program = program or _program_of(client.get("/api/status"), address.url)
            response = client.post(
                "/api/saved_objects/_import",
                params={"overwrite": "true"},
                headers={XSRF_HEADERS[program]: "true"},
                files={
                    "file": ("spellout.ndjson", export(dashboard, program).encode(), "application/ndjson")
                },
            )
    except httpx.HTTPError as error:
        raise EngineError(
            f"{address.url} did not answer ({error}); check --dashboards-url, "
            "and set SPELLOUT_CA_CERTS if it has a private certificate authority."
        ) from None
    _check_import(response, address.url)
    query = f"?{urlencode({'security_tenant': tenant}, quote_via=quote)}" if tenant else ""
    return f"{address.url}/app/dashboards{query}#/view/{quote(_imported_id(response, dashboard.id))}"


def _imported_id(response: httpx.Response, id: str) -> str:
    """Ids are unique across Kibana's spaces, so the copy in a second space gets another."""
    results = _json(response).get("successResults", ())
    return next((str(each.get("destinationId", id)) for each in results if each.get("id") == id), id)


def _program_of(status: httpx.Response, url: str) -> Program:
    for program, header in NAME_HEADERS.items():
        if header in status.headers:
            return program
    _check_access(status, url)
    # A proxy may have removed the header.
    match _json(status).get("version"):
        case {"number": str(number)} if number.startswith(("8.", "9.")):
            return "kibana"
        case {"number": str(number)} if number.startswith(("2.", "3.")):
            return "opensearch"
    raise EngineError(
        f"{url} does not answer like Kibana or OpenSearch Dashboards; give that program's address "
        "(usually port 5601) with --dashboards-url, or say which it is with --for."
    )


def _check_access(response: httpx.Response, url: str) -> None:
    if response.status_code in (401, 403):
        raise EngineError(
            f"{url} refused access (HTTP {response.status_code}); set SPELLOUT_API_KEY, or SPELLOUT_USERNAME "
            "and SPELLOUT_PASSWORD, for a user who may manage saved objects."
        )
    if response.is_redirect:
        raise EngineError(
            f"{url} redirects elsewhere, as to a sign-in page; give its final address with any base path, "
            "or import the file from `spellout dashboards export` by hand."
        )
    if response.status_code == 503:
        raise EngineError(f"{url} is not ready (HTTP 503); wait until it has started and try again.")


def _check_import(response: httpx.Response, url: str) -> None:
    """An import that fails still answers 200."""
    _check_access(response, url)
    answer = _json(response)
    if response.is_success and answer.get("success") is True:
        return
    match answer:
        case {"errors": [{"type": type, "id": id, "error": {"type": cause} as detail}, *_]}:
            reason = f"{type} {id}: {detail.get('message', cause)}"
        case {"message": str(message)}:
            reason = message
        case _:
            reason = f"HTTP {response.status_code}"
    raise EngineError(
        f"{url} did not import the dashboard ({' '.join(reason.split())[:300]}); check that it is "
        "Kibana 8.18 or later, or OpenSearch Dashboards 2.19 or later, and that --for matches it."
    )


def _json(response: httpx.Response) -> dict[str, Any]:
    try:
        answer = response.json()
    except ValueError:
        return {}
    return answer if isinstance(answer, dict) else {}
