"""Tests that take `node` run once for each engine, and pytest groups them so that one runs at a time."""

import os
import shutil
import uuid

import pytest

from spellout.errors import InstallError
from tests.support import engines
from tests.support.nodes import Node
from tests.support.service import Service


def pytest_configure(config):
    config.addinivalue_line("markers", "one_of_each_kind: run only on the newest engine of each kind")


def pytest_collection_modifyitems(config, items):
    def is_repeat(item):
        engine = engines.engine_of(item)
        older = engine and engine not in engines.NEWEST_OF_EACH_KIND
        return older and item.get_closest_marker("one_of_each_kind")

    items[:] = [item for item in items if not is_repeat(item)]


@pytest.fixture(scope="session", params=engines.chosen_engines())
def distribution(request):
    try:
        return engines.fetch(request.param)
    except InstallError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


@pytest.fixture(scope="session")
def annotator_service(wiki_model, tmp_path_factory):
    """A test that kills it, or changes its model, must put it back."""
    with Service(shutil.copytree(wiki_model, tmp_path_factory.mktemp("served") / "model")) as service:
        yield service


@pytest.fixture(scope="session")
def node(distribution, annotator_service):
    # Generous, so that a busy machine does not turn documents pending.
    settings = {"spellout.annotator.url": annotator_service.url, "spellout.annotator.timeout": "60s"}
    with Node(distribution, settings) as running:
        yield running


@pytest.fixture
def index_name(node):
    name = f"test-{uuid.uuid4().hex[:12]}"
    yield name
    node.remove(name)
