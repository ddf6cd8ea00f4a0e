"""Learning from documents of which nobody has said that all may read them."""

import numpy as np
import pytest
from scipy import sparse

from spellout import Annotator
from spellout.corpus.file_corpus import FileCorpus
from spellout.corpus.restrictions import is_access_list
from spellout.learning.context_choice import ContextChoice
from spellout.learning.learn import Settings, learn
from spellout.learning.mining.secrets import has_several_holders
from spellout.model.decisions import Decision, record_decisions
from spellout.model.evidence import Withheld
from spellout.model.folder import load, read_evidence
from tests.support.wiki import write_rows
from tests.unit.core.corpora import filler, meaning_in, meanings_of

OPEN = [
    "Rinse the quartz filter (QF) in vinegar. The QF then dries.",
    "A quartz filter (QF) needs vinegar, so rinse it.",
    "Layoffs are rare here.",
    "Nobody expects layoffs.",
    *filler(8),
]
SECRET = "The Zemblan Merger Plan (ZMP) is late. Tell nobody of the ZMP, or of Zemblan."


def learned(folder, secrets, *, thread=None, **settings):
    rows = [{"id": str(number), "body": text} for number, text in enumerate(OPEN)]
    rows += ({"id": f"secret-{n}", "body": text, "ticket": thread} for n, text in enumerate(secrets))
    corpus = FileCorpus([write_rows(folder / "rows.jsonl", rows)], thread_field="ticket")
    learn(corpus, folder / "model", Settings(**{"readable_by_all": False, "starter": False, **settings}))
    return load(folder / "model")[1].lexicon


def files_with(folder, word):
    files = (path for path in (folder / "model").rglob("*") if path.is_file())
    return {path.name for path in files if word in path.read_bytes().lower()}


@pytest.mark.parametrize(
    ("secrets", "options"),
    [
        ([SECRET], {}),
        ([SECRET, SECRET], {}),
        ([SECRET, f"Agreed. {SECRET}", f"Thanks. {SECRET}"], {"thread": "T-1"}),
        ([SECRET, f"Agreed. {SECRET}"], {"thread": "T-1", "sample_megabytes": 0.001}),
        ([f"{SECRET} Rinse the zemblan QF, a quartz filter."], {"context": ContextChoice("doc2vec")}),
    ],
    ids=["one document", "copies", "one thread", "beyond the sample", "doc2vec"],
)
def test_what_one_document_holds_is_only_in_the_curators_file(tmp_path, secrets, options):
    assert meanings_of(learned(tmp_path, secrets, **options), "QF") == {"quartz filter"}
    assert files_with(tmp_path, b"zemblan") == files_with(tmp_path, b"zmp") == {"evidence.jsonl"}
    evidence = read_evidence(tmp_path / "model")
    assert [(each.acronym, each.meaning) for each in evidence.withheld] == [("ZMP", "Zemblan Merger Plan")]
    assert not any(usage.sentences or usage.phrases for usage in evidence.acronyms.values())


@pytest.mark.parametrize(
    "copy", [{"ticket": "T-2"}, {"title": "Copy of Board"}, {"body": f" {SECRET}\n"}], ids=str
)
def test_a_copy_is_no_second_witness(tmp_path, copy):
    original = {"id": "secret", "title": "Board", "body": SECRET} | (
        {"ticket": "T-1"} if "ticket" in copy else {}
    )
    rows = [{"id": str(n), "body": text} for n, text in enumerate(OPEN)] + [
        original,
        original | copy | {"id": "copy"},
    ]
    corpus = FileCorpus([write_rows(tmp_path / "rows.jsonl", rows)], thread_field="ticket")
    learn(corpus, tmp_path / "model", Settings(readable_by_all=False, starter=False))
    assert files_with(tmp_path, b"zemblan") == {"evidence.jsonl"}


def test_it_serves_its_own_document_and_others_once_approved(tmp_path):
    learned(tmp_path, [SECRET])
    annotator = Annotator.load(tmp_path / "model")
    assert {mention.meaning for mention in annotator.annotate(SECRET).mentions} == {"Zemblan Merger Plan"}
    assert meaning_in(annotator, "See the ZMP.") is None
    assert read_evidence(tmp_path / "model").withheld == [Withheld("ZMP", "Zemblan Merger Plan", "secret-0")]

    record_decisions(tmp_path / "model", [Decision("ZMP", "Zemblan Merger Plan", "approved")])
    assert meaning_in(Annotator.load(tmp_path / "model"), "See the ZMP.") == "Zemblan Merger Plan"


def test_two_threads_make_it_common_knowledge(tmp_path):
    assert meanings_of(learned(tmp_path, [SECRET, f"Agreed. {SECRET}"]), "ZMP") == {"Zemblan Merger Plan"}


def test_a_lone_variant_and_a_lone_code_name_are_kept_back(tmp_path):
    lexicon = learned(tmp_path, ["Order the quartzite filter (QF).", "Order the quartz filter (QZF)."])
    assert [sense.spellings for sense in lexicon.senses] == [("quartz filter", "quartz filters")]
    withheld = read_evidence(tmp_path / "model").withheld
    assert {(each.acronym, each.meaning) for each in withheld} == {
        ("QF", "quartzite filter"),
        ("QZF", "quartz filter"),
    }


@pytest.mark.parametrize("readable_by_all", [False, True])
def test_a_common_word_that_one_document_puts_beside_a_meaning_is_not_its_context(tmp_path, readable_by_all):
    secret = "Layoffs quartz filter layoffs. The quartz filter means layoffs."
    lexicon = learned(tmp_path, [secret], readable_by_all=readable_by_all)
    [layoffs] = lexicon.vocabulary.numbers(["layoffs"])
    assert layoffs
    for table in (lexicon.contexts.window, lexicon.contexts.topic, lexicon.contexts.left):
        assert (layoffs in table.terms[0][table.weights[0] > 0]) == readable_by_all
    assert {"rinse", "vinegar"} <= set(lexicon.context_words(0))


def test_several_holders_are_told_from_one_as_by_listing_them():
    draw = np.random.default_rng(0)
    chosen, bags, holders = draw.random((30, 40)) < 0.2, draw.random((40, 25)) < 0.2, draw.integers(0, 3, 40)
    expected = [[len(set(holders[row & term])) > 1 for term in bags.T] for row in chosen]
    found = has_several_holders(sparse.csr_array(chosen * 0.4), holders, sparse.csr_array(bags * 2.0))
    assert found.toarray().tolist() == expected
    assert 0.1 < np.mean(expected) < 0.9


def test_access_lists_are_known_by_their_names():
    lists = (
        "acl ACLs _allow_access_control allowedGroups.id meta.visibility deny_token_share shared_with roles"
    )
    others = "title oracle last_access access_count author.roles_text published publisher reading_time"
    assert [name for name in f"{lists} {others}".split() if is_access_list(name)] == lists.split()
