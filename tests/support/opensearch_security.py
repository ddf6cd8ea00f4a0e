"""An OpenSearch node with the project's security plugin, in the configuration that comes with it."""

import trustme
from cryptography.hazmat.primitives import serialization

from tests.support.engines import opensearch_plugin
from tests.support.nodes import Node

API = "/_plugins/_security/api"
ADMIN = ("admin", "admin")
PASSWORD = "Only-for-these-tests-7"


def secured_opensearch(distribution, settings):
    plugin, authority = opensearch_plugin("opensearch-security", distribution), trustme.CA()
    certificate = authority.issue_cert("127.0.0.1", common_name="node")
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None).private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    files = {f"opensearch-security/{file.name}": file.read_bytes() for file in plugin.glob("config/*.yml")}
    files |= {
        "node.pem": certificate.cert_chain_pems[0].bytes(),
        "node.key": key,
        "ca.pem": authority.cert_pem.bytes(),
    }
    security = {
        "ssl.transport.pemcert_filepath": "node.pem",
        "ssl.transport.pemkey_filepath": "node.key",
        "ssl.transport.pemtrustedcas_filepath": "ca.pem",
        "nodes_dn": ["*"],
        "allow_default_init_securityindex": True,
        "restapi.roles_enabled": ["all_access", "security_rest_api_access"],
        "password.hashing.bcrypt.rounds": 4,
    }
    settings = settings | {f"plugins.security.{name}": value for name, value in security.items()}
    node = Node(distribution, settings, config_files=files, other_plugins=[plugin])
    node.http.auth = ADMIN
    return node


def add_user(node, name, cluster, index, *, other_roles=(), other_indices=(), **limits):
    """A user with a role of its own, on the indices wiki*."""
    permissions = {"index_patterns": ["wiki*"], "allowed_actions": index, **limits}
    node.call(
        "PUT",
        f"{API}/roles/{name}",
        {"cluster_permissions": cluster, "index_permissions": [permissions, *other_indices]},
    )
    user = {"password": PASSWORD, "opendistro_security_roles": [name, *other_roles]}
    node.call("PUT", f"{API}/internalusers/{name}", user)
