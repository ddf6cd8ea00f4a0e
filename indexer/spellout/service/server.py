"""The process around the application: its socket, TLS, workers and signals."""

import errno
import ipaddress
import logging
import os
import signal
import socket
import ssl
import sys
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors.multiprocess import Multiprocess, Process

from spellout.errors import InputError, InstallError
from spellout.model.folder import STARTER_ID
from spellout.service.access import Access
from spellout.service.app import create_app
from spellout.service.live_model import LiveModel
from spellout.service.metrics import SHARED_FOLDER_VARIABLE

# Shorter than the 30 seconds that Kubernetes allows before it kills.
DRAIN_SECONDS = 25
# Longer than clients and load balancers keep an idle connection, so that none sends on one just closed.
KEEP_ALIVE_SECONDS = 75

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(message)s", "datefmt": "%Y-%m-%dT%H:%M:%S%z"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "spellout": {"level": "INFO"},
        # The engines' clients log a traceback for each request of an outage, which the keeper tells once.
        **{client: {"level": "ERROR"} for client in ("opensearch", "elastic_transport")},
    },
}
log = logging.getLogger(__name__)


def serve(
    folder: Path,
    *,
    model_required: bool,
    host: str,
    port: int,
    workers: int,
    min_confidence: float | None,
    open_reading: bool,
    tls_cert: Path | None,
    tls_key: Path | None,
    allow_http: bool,
    target: str | None = None,
    beside: AbstractContextManager[object] | None = None,
) -> None:
    """Blocks until SIGTERM or Ctrl-C, then finishes the requests in progress.

    `beside` is entered for as long as it serves: the keeper of `target`, on which the metrics then report.
    """
    # uvicorn drains and then raises the signal again; that is a clean stop, not a death.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    family, address = _resolve(host)
    is_loopback = ipaddress.ip_address(address).is_loopback
    access = Access.from_environment(loopback=is_loopback, open_reading=open_reading)
    if tls_cert or tls_key:
        _check_tls(tls_cert, tls_key)
    elif not (access.loopback or allow_http):
        raise InputError(
            "Beyond this machine, documents and tokens would travel unencrypted; add --tls-cert and "
            "--tls-key, or --allow-http if the network or a proxy protects them."
        )

    with _listen(family, address, port) as listener:
        live = LiveModel(folder, model_required, min_confidence, target)
        config = uvicorn.Config(
            partial(create_app, live, access),
            factory=True,
            workers=workers,
            ws="none",
            lifespan="on",
            log_config=LOGGING,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=DRAIN_SECONDS,
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
        )
        _announce(listener, live, "https" if tls_cert else "http")
        with beside or nullcontext():
            if workers == 1:
                uvicorn.Server(config).run([listener])
            else:
                with TemporaryDirectory(prefix="spellout-metrics-") as shared:
                    os.environ[SHARED_FOLDER_VARIABLE] = shared
                    _Supervisor(config, [listener]).run()


class _Supervisor(Multiprocess):
    def keep_subprocess_alive(self) -> None:
        """Replaces workers that ended. uvicorn also kills slow ones, whose successors are then as slow."""
        for place, worker in enumerate(self.processes):
            if worker.exitcode == STARTUP_FAILURE:
                self.should_exit.set()
            elif worker.exitcode is not None and not self.should_exit.is_set():
                log.warning("Worker %d ended with status %d; starting another.", worker.pid, worker.exitcode)
                self.processes[place] = Process(self.config, self.sockets)
                self.processes[place].start()

    def terminate_all(self) -> None:
        # Left open while the workers drain, it would let new callers wait for an answer that never comes.
        for listener in self.sockets:
            listener.close()
        super().terminate_all()


def _resolve(host: str) -> tuple[socket.AddressFamily, str]:
    try:
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"--host {host!r} is not an address; give one such as 127.0.0.1.") from None
    # IPv4 first, since "localhost" names both and the processor's default address is 127.0.0.1.
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    return family, str(address[0])


def _listen(family: socket.AddressFamily, address: str, port: int) -> socket.socket:
    try:
        return socket.create_server((address, port), family=family)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise InstallError(
                f"Port {port} on {address} is in use; stop what listens there, or choose another with --port."
            ) from None
        cause = os.strerror(error.errno or 0).lower()
        raise InstallError(
            f"Cannot listen on port {port} of {address} ({cause}); choose another --host or --port."
        ) from None


def _check_tls(certificate: Path | None, key: Path | None) -> None:
    if not (certificate and key):
        raise InputError("--tls-cert and --tls-key go together; give both or neither.")
    for path in (certificate, key):
        if not path.is_file():
            raise InputError(f"{path} is not a file; check --tls-cert and --tls-key.")
    try:
        # The empty passphrase keeps OpenSSL from waiting at a prompt.
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
    except ssl.SSLError:
        raise InputError(
            f"{certificate} and {key} are not a certificate and its key; "
            "give a matching PEM pair whose key has no passphrase."
        ) from None


def _announce(listener: socket.socket, live: LiveModel, scheme: str) -> None:
    address, port = listener.getsockname()[:2]
    shown = f"[{address}]" if listener.family == socket.AF_INET6 else address
    log.info("Serving model %s at %s://%s:%d", live.annotator.model_id, scheme, shown, port)
    if live.annotator.model_id.startswith(STARTER_ID):
        log.info("There is no model in %s yet, so only the starter glossary is in use.", live.folder)
