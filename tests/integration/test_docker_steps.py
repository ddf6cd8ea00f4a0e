"""The commands in docker/, run outside Docker on a real node. No image is built here."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from spellout.errors import InstallError
from spellout.local.distribution import install_from_conda
from tests.support import engines
from tests.support.nodes import Node, free_port
from tests.support.service import Service

DOCKER = Path(__file__).parents[2] / "docker"
DOCKERFILE = (DOCKER / "Dockerfile").read_text()
SERVICES = yaml.safe_load((DOCKER / "compose.yaml").read_text())["services"]
ENGINE = "elasticsearch-" + re.search(r"ELASTIC_VERSION=(.*)", DOCKERFILE)[1]
TOKEN = "a-test-token"


def compose_command():
    if shutil.which("docker") and not subprocess.run(["docker", "compose"], capture_output=True).returncode:
        return ["docker", "compose"]
    try:
        # Not one on the PATH, which may be version 1.
        return [install_from_conda("docker-compose", "5") / "bin/docker-compose"]
    except InstallError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def test_compose_accepts_the_file_and_publishes_only_on_loopback():
    command = [*compose_command(), "--file", DOCKER / "compose.yaml", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, env=os.environ | {"SPELLOUT_TOKEN": TOKEN}))[
        "services"
    ]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 3
    targets = {service["build"]["target"] for service in services.values() if "build" in service}
    assert targets <= set(re.findall(r"^FROM \S+ AS (\w+)", DOCKERFILE, re.MULTILINE))

    refused = subprocess.run(command, env=os.environ | {"SPELLOUT_TOKEN": ""}, capture_output=True, text=True)
    assert "long random secret" in refused.stderr


@pytest.mark.skipif(ENGINE not in engines.chosen_engines(), reason=f"The stack runs {ENGINE}")
def test_the_stacks_steps_load_the_wiki(tmp_path):
    distribution = engines.fetch(ENGINE)
    environment = os.environ | {"SPELLOUT_MODEL": str(tmp_path / "model")}
    places = {
        "/docs": DOCKER.parent / "examples/wiki",
        "/usr/share/elasticsearch": distribution.home,
        "/tmp/spellout.zip": tmp_path / "spellout.zip",
    }

    def spellout(*arguments):
        command = [sys.executable, "-m", "spellout", *(places.get(each, each) for each in arguments)]
        return subprocess.check_output(
            command, env=environment | {"ES_JAVA_HOME": distribution.jdk}, text=True
        )

    spellout(*re.search(r"^RUN spellout (.*)", DOCKERFILE, re.MULTILINE)[1].split())
    assert (tmp_path / "spellout.zip").is_file()
    spellout(*SERVICES["learn"]["command"])
    command, *serving = SERVICES["annotator"]["command"]
    port = free_port()
    # With a line end, as printenv writes it into the keystore.
    with (
        Node(
            distribution, {"spellout.annotator.url": f"http://127.0.0.1:{port}"}, token=f"{TOKEN}\n"
        ) as node,
        Service(tmp_path / "model", *serving, "--url", node.url, command=command, token=TOKEN, port=port),
    ):
        _, *check = json.loads(re.search(r'CMD (\["python".*)', DOCKERFILE)[1].replace("8750", str(port)))
        subprocess.run([sys.executable, *check], check=True)
        environment["SPELLOUT_URL"] = node.url
        spellout(*SERVICES["setup"]["command"])
        spellout(*SERVICES["index"]["command"])
        assert "My laptop keeps restarting" in spellout("search", "wiki", "service pack")
    assert spellout(*SERVICES["dashboards"]["command"], "--help").startswith(
        "Usage: spellout dashboards install"
    )
