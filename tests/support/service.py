"""A real `spellout serve` or `spellout run` process."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families


def wait_until(condition, seconds=60, pause=0.05):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited {seconds} s in vain"
        time.sleep(pause)
    return value


class Service:
    """Use as a context manager. It keeps its port across `kill` and `start`; `http` sends the token."""

    def __init__(
        self,
        model,
        *arguments,
        token=None,
        curator_token=None,
        read_token=None,
        port=0,
        verify=True,
        cwd=None,
        command="serve",
    ):
        self.model = model
        self.token = token
        self.curator_token = curator_token
        self.read_token = read_token
        self.port = port
        self._arguments = [command, *(["--model", model] if model else []), *arguments]
        self._verify = verify
        self._cwd = cwd
        self._scratch = tempfile.TemporaryDirectory(prefix="spellout-serve-")
        self._log = Path(self._scratch.name, "log")
        self.process = self.http = self.url = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        self._scratch.cleanup()

    @property
    def log(self):
        return self._log.read_text()

    def start(self):
        """Returns once it answers. Does nothing if it is running."""
        if self.process and self.process.poll() is None:
            return
        environment = {name: value for name, value in os.environ.items() if not name.startswith("SPELLOUT_")}
        environment |= {"SPELLOUT_TOKEN": self.token or "", "TMPDIR": self._scratch.name}
        environment["SPELLOUT_CURATOR_TOKEN"] = self.curator_token or ""
        environment["SPELLOUT_READ_TOKEN"] = self.read_token or ""
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "spellout", *self._arguments, "--port", str(self.port)],
                env=environment,
                cwd=self._cwd,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        scheme, port = wait_until(self._announced).groups()
        self.port = int(port)
        self.url = f"{scheme}://127.0.0.1:{port}"
        self.http = httpx.Client(
            base_url=self.url,
            headers={"Authorization": f"Bearer {self.token}"} if self.token else {},
            verify=self._verify,
            timeout=60,
            trust_env=False,
        )
        self.health()

    def kill(self):
        """SIGKILL, workers included."""
        if self.http:
            self.http.close()
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    @contextmanager
    def frozen(self):
        """It takes connections meanwhile, and answers afterwards."""
        os.killpg(self.process.pid, signal.SIGSTOP)
        try:
            yield
        finally:
            os.killpg(self.process.pid, signal.SIGCONT)

    def health(self):
        return self.http.get("/health").raise_for_status().json()

    def metrics(self):
        """Each sample's value, by its name and label values: "spellout_requests_total 200"."""
        families = text_string_to_metric_families(self.http.get("/metrics").raise_for_status().text)
        samples = (sample for family in families for sample in family.samples)
        return {" ".join([sample.name, *sample.labels.values()]): sample.value for sample in samples}

    def annotate(self, *bodies):
        """The `spellout` object of each text."""
        message = {"protocol": 1, "documents": [{"body": body} for body in bodies]}
        return self.http.post("/v1/annotate", json=message).raise_for_status().json()["results"]

    def _announced(self):
        assert self.process.poll() is None, self.log
        return re.search(r"Serving model .* at (https?)://\S+:(\d+)\n", self.log)
