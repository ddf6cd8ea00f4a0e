import shutil

import pytest

import spellout
from spellout.model.public import PublicMeaning, write_public
from tests.support.wiki import write_rows
from tests.unit.core.corpora import RIVALS, company_rows


@pytest.fixture(scope="session")
def company(tmp_path_factory):
    """Three files, a glossary of public meanings, and a model that is trained in full from them."""
    folder = tmp_path_factory.mktemp("company")
    rows = company_rows()
    files = [write_rows(folder / f"{part}.jsonl", rows[part::3]) for part in range(3)]
    write_public(folder / "public", (PublicMeaning(a, pair[0], 0.5, {}) for a, pair in RIVALS.items()))
    spellout.learn(files, folder / "model", public=[folder / "public"])
    return folder


@pytest.fixture(scope="session")
def trained(company):
    return spellout.Annotator.load(company / "model")


@pytest.fixture
def model(wiki_model, tmp_path):
    """A copy of the tiny wiki's model, to change."""
    return shutil.copytree(wiki_model, tmp_path / "model")
