"""Real engine nodes on loopback."""

import json
import shutil
import socket
import ssl
import tempfile
from pathlib import Path

import httpx

from spellout.local.home import cache_folder
from spellout.local.server import TOKEN_SETTING, Server, stop_process, wait_until_ready
from tests.support.engines import plugin_bytes
from tests.support.service import wait_until

# A node lives for a minute or two, which is too short for the optimising compiler to pay.
JAVA_OPTIONS = "-Xms768m -Xmx768m -XX:TieredStopAtLevel=1 -XX:-AlwaysPreTouch"
ADMIN = ("elastic", "test-password")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


class Node:
    """A context manager. `secured` turns on Elasticsearch's security, and `http` then logs in as ADMIN.

    With a trustme `authority` as well, it speaks HTTPS. `other_plugins` are unpacked ones.
    """

    def __init__(
        self,
        distribution,
        settings=(),
        *,
        plugin=True,
        token=None,
        config_files=(),
        secured=False,
        authority=None,
        other_plugins=(),
    ):
        self.kind = distribution.kind
        self.version = tuple(map(int, distribution.version.split(".")))
        self.secured = secured and self.kind == "elasticsearch"
        port = free_port()
        self.url = f"{'https' if authority else 'http'}://127.0.0.1:{port}"
        trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.settings = {"discovery.type": "single-node", "http.port": port, **dict(settings)}
        self._config_files = dict(config_files)
        if authority:
            authority.configure_trust(trust)
            self._use_tls(authority.issue_cert("127.0.0.1"))
        self.http = httpx.Client(
            base_url=self.url,
            auth=ADMIN if self.secured else None,
            verify=trust,
            timeout=120,
            trust_env=False,
        )
        if self.kind == "elasticsearch":
            self.settings.setdefault("xpack.security.enabled", self.secured)
        self.plugin, self._other_plugins = plugin, other_plugins
        self._secrets = {TOKEN_SETTING: token} if token else {}
        if self.secured:
            self._secrets["bootstrap.password"] = ADMIN[1]
        # Not under pytest's folders, which the account that root runs an engine as cannot enter.
        folder = Path(tempfile.mkdtemp(prefix="test-node-", dir=cache_folder()))
        folder.chmod(0o755)
        self.server = Server(distribution, folder)
        self.settings["path.repo"] = str(folder / "tmp/snapshots")
        self.process = None

    def _use_tls(self, certificate):
        self._config_files["http.pem"] = certificate.cert_chain_pems[0].bytes()
        self._config_files["http.key"] = certificate.private_key_pem.bytes()
        tls = {"enabled": True, "certificate": "http.pem", "key": "http.key"}
        self.settings |= {f"xpack.security.http.ssl.{name}": value for name, value in tls.items()}

    def __enter__(self):
        try:
            self.launch()
            self.wait()
        except BaseException as error:
            error.add_note(self.log[-4000:])
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    @property
    def log(self):
        return self.server.log.read_text() if self.server.log.exists() else ""

    def launch(self):
        plugin = self.server.folder / "plugin.zip" if self.plugin else None
        if plugin:
            plugin.write_bytes(plugin_bytes(self.server.distribution))
        # A node refuses to start with the settings of a plugin that it lacks.
        settings = {
            key: value for key, value in self.settings.items() if plugin or not key.startswith("spellout.")
        }
        self.server.lay_out(settings, plugin=plugin, secrets=self._secrets, config_files=self._config_files)
        for other in self._other_plugins:
            shutil.copytree(other, self.server.folder / "plugins" / other.name.rpartition("-")[0])
        self.process = self.server.launch(JAVA_OPTIONS)

    def wait(self):
        wait_until_ready(self.process, self.http, self.server.log)
        if self.secured:
            # Logins fail while the security index is being created. Once a key is in it, that is over.
            wait_until(lambda: self.http.post("/_security/api_key", json={"name": "first"}).is_success)

    def stop(self):
        if self.process:
            stop_process(self.process)
            self.process = None

    def close(self):
        self.stop()
        self.http.close()
        shutil.rmtree(self.server.folder)

    def call(self, method, path, body=None, **params):
        """The JSON of a request that must succeed."""
        response = self.http.request(method, path, json=body, params=params)
        assert response.is_success, response.text
        return response.json()

    def bulk(self, index, sources, **params):
        """Indexes {id: source} in one request, and checks that every write succeeded."""
        lines = (line for id, source in sources.items() for line in ({"index": {"_id": id}}, source))
        response = self.http.post(
            f"/{index}/_bulk",
            content="".join(json.dumps(line) + "\n" for line in lines),
            headers={"Content-Type": "application/x-ndjson"},
            params=params,
        )
        assert response.is_success, response.text
        assert [item for item in response.json()["items"] if "error" in item["index"]][:3] == []

    def sources(self, index, ids):
        found = self.call("POST", f"/{index}/_mget", {"ids": list(ids)})["docs"]
        return {document["_id"]: document["_source"] for document in found}

    def remove(self, prefix):
        """Deletes the data streams and indices whose names begin so."""
        self.http.delete(f"/_data_stream/{prefix}*")
        for index in self.call("GET", f"/{prefix}*/_settings", expand_wildcards="all"):
            # Elastic's test build cannot delete a data stream.
            if not index.startswith(".ds-"):
                self.call("DELETE", f"/{index}")
