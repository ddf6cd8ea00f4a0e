import pytest

from spellout.corpus.base import FileCorpus
from spellout.evaluation.held_out import HeldOut
from spellout.learning import learn as learning
from spellout.model.public import PublicMeaning, write_public
from spellout.progress import SILENT
from tests.support.wiki import write_rows
from tests.unit.core.corpora import RIVALS, company_rows


@pytest.fixture(scope="session")
def company_file(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("company") / "rows.jsonl", company_rows(800))


@pytest.fixture(scope="session")
def settings(company_file):
    """The first meaning of each acronym is also a public one."""
    path = company_file.with_name("public")
    write_public(path, (PublicMeaning(acronym, pair[0], 0.5, {}) for acronym, pair in RIVALS.items()))
    return learning.Settings(starter=False, public_files=[path])


@pytest.fixture(scope="module")
def fitted_and_probes(company_file, settings):
    corpus = HeldOut(FileCorpus([company_file]), 0.2)
    return learning.fit(corpus, settings, SILENT), corpus.probes
