import pytest

from spellout.corpus.base import FileCorpus
from spellout.learning.learn import learn
from tests.support.engines import engine_of
from tests.support.wiki import WIKI, write_rows


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """An engine's tests share a process, and so one node. Other tests stay with their file's fixtures."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(engine_of(item) or item.path.stem))


@pytest.fixture(scope="session")
def wiki_model(tmp_path_factory):
    """A model folder learned from the tiny wiki. Copy it before you change it."""
    folder = tmp_path_factory.mktemp("wiki")
    learn(FileCorpus([write_rows(folder / "wiki.jsonl", WIKI)]), folder / "model")
    return folder / "model"
