"""Each engine's official client, reduced to one function that sends bytes and returns parsed JSON.

Neither client retries: only the caller knows whether a request is safe to repeat.
They are imported on first use, because each takes a large part of a second.
"""

import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from spellout.engine.address import Address
from spellout.engine.errors import silence
from spellout.engine.verbatim import parse_answer
from spellout.errors import InputError, InstallError
from spellout.extras import install_command

if TYPE_CHECKING:
    from elasticsearch import Elasticsearch

# (method, path with query string, body, content type) -> (HTTP status, parsed body)
Send = Callable[[str, str, bytes | None, str], tuple[int, Any]]

GREETING_SECONDS = 15
REQUEST_SECONDS = 300
CONNECTIONS = 16


def greet(address: Address, target: str) -> tuple[int, Any]:
    """A GET through the bare transport: the Elasticsearch client refuses to talk to anything else."""
    from elastic_transport import SerializationError, TransportError

    if address.aws_region:
        return opensearch_sender(address)("GET", target, None, "application/json")

    with _elasticsearch(address) as client:
        try:
            meta, body = client.transport.perform_request(
                "GET", target, headers=address.headers, request_timeout=GREETING_SECONDS, max_retries=0
            )
        except SerializationError:
            return 200, None
        except TransportError as error:
            raise silence(address.url, error) from None
    return meta.status, body


def elasticsearch_sender(address: Address) -> Send:
    from elasticsearch import ApiError, ElasticsearchWarning, TransportError

    # The server's notices about a user's own deprecated settings are not ours to print.
    warnings.filterwarnings("ignore", category=ElasticsearchWarning)
    client = _elasticsearch(address)

    def send(method: str, target: str, body: bytes | None, content_type: str) -> tuple[int, Any]:
        headers = {"accept": "application/json"} | ({"content-type": content_type} if body else {})
        try:
            response = client.perform_request(method, target, headers=headers, body=body)
        except ApiError as error:
            return error.meta.status, error.body
        except TransportError as error:
            raise silence(address.url, error) from None
        return response.meta.status, response.body

    return send


def opensearch_sender(address: Address) -> Send:
    from opensearchpy import ConnectionError, JSONSerializer, OpenSearch, SerializationError, TransportError

    class KeepingSources(JSONSerializer):
        def loads(self, s: str) -> Any:
            try:
                return parse_answer(s)
            except ValueError as error:
                raise SerializationError(s, error) from error

    client = OpenSearch(
        address.url,
        headers=address.headers,
        http_auth=aws_signer(address.aws_region) if address.aws_region else None,
        ca_certs=address.ca_certs,
        timeout=REQUEST_SECONDS,
        max_retries=0,
        pool_maxsize=CONNECTIONS,
        serializer=KeepingSources(),
    )

    def send(method: str, target: str, body: bytes | None, content_type: str) -> tuple[int, Any]:
        headers = {"content-type": content_type}
        try:
            return 200, client.transport.perform_request(method, target, headers=headers, body=body)
        except (ConnectionError, SerializationError) as error:
            raise silence(address.url, error) from None
        except TransportError as error:
            return int(error.status_code), error.info

    return send


def _elasticsearch(address: Address) -> "Elasticsearch":
    from elasticsearch import Elasticsearch, JsonSerializer

    class KeepingSources(JsonSerializer):
        def json_loads(self, data: bytes) -> Any:
            return parse_answer(data.decode(errors="surrogatepass"))

    trust: dict[str, Any] = {"ca_certs": address.ca_certs} if address.ca_certs else {}
    return Elasticsearch(
        address.url,
        headers=address.headers,
        request_timeout=REQUEST_SECONDS,
        max_retries=0,
        connections_per_node=CONNECTIONS,
        serializers={KeepingSources.mimetype: KeepingSources()},
        **trust,
    )


def aws_signer(region: str) -> Callable[..., Any]:
    """SigV4, with the credentials that AWS's own tools would find, renewed as they expire."""
    from opensearchpy import Urllib3AWSV4SignerAuth

    try:
        from botocore.exceptions import BotoCoreError
        from botocore.session import Session
    except ImportError:
        raise InstallError(f"Signing for AWS needs botocore; run `{install_command('aws')}`.") from None
    try:
        credentials = Session().get_credentials()
    except BotoCoreError as error:
        raise InputError(f"The AWS credentials cannot be read ({error}); check AWS_PROFILE.") from None
    if credentials is None:
        raise InputError(
            "There are no AWS credentials; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    return Urllib3AWSV4SignerAuth(credentials, region, "es")
