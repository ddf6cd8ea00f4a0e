import shutil

import pytest

from spellout.engine.connection import connect
from spellout.reindex.job import Job
from tests.support.cluster import Cluster
from tests.support.moving import Wiki
from tests.support.reindexing import lacking_the_filter


@pytest.fixture
def model(wiki_model, tmp_path):
    return shutil.copytree(wiki_model, tmp_path / "model")


@pytest.fixture
def job(node, model):
    return lambda engine=None, **options: Job(engine or connect(node.url), model, **options)


@pytest.fixture(params=["filter", "no filter"])
def engine(request, node):
    return connect(node.url) if request.param == "filter" else lacking_the_filter(node)


@pytest.fixture
def cluster(node):
    return Cluster(node)


@pytest.fixture
def wiki(node, index_name, wiki_model):
    return Wiki(node, index_name, wiki_model)
