"""What the review queue holds, in which order, and what a lookup opens."""

from dataclasses import replace

import pytest

from spellout import Annotator
from spellout.glossary.entries import Glossary
from spellout.glossary.queue import Queue, Ranking
from spellout.model.decisions import Decision
from spellout.model.evidence import Evidence, Usage
from spellout.model.folder import read_evidence
from spellout.service.articles import Articles, Learned
from spellout.service.browsing import search
from tests.support.curated_wiki import learn_pages


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return learn_pages(tmp_path_factory.mktemp("curated"))


@pytest.fixture(scope="module")
def annotator(model):
    return Annotator.load(model)


def queue_of(annotator, evidence, *decisions, for_curator=True):
    decided = annotator.with_decisions(decisions)
    return Queue(Ranking(Glossary(decided), evidence), decided, for_curator=for_curator)


def listed(queue, filter="open"):
    return [row.acronym for row in queue.page(filter, "", 0, 100).rows]


def test_the_mentions_in_doubt_set_the_order_and_not_the_mentions(annotator):
    counts = {"KPI": Usage(900, 0, 2.0), "QZX": Usage(9, 9), "SP": Usage(50, 10, 8.0), "SLA": Usage(99)}
    assert listed(queue_of(annotator, Evidence(counts))) == ["SP", "QZX", "KPI"]


@pytest.mark.parametrize("has_counts", [True, False])
def test_identifiers_are_kept_apart(annotator, model, has_counts):
    queue = queue_of(annotator, read_evidence(model) if has_counts else None)
    assert {"ULONG", "UINT32", "JoHu"} <= set(listed(queue, "identifier")) - set(listed(queue))
    assert {"WVT", "YKR"} <= set(listed(queue, "undefined")) & set(listed(queue))
    assert "SP" not in listed(queue, "identifier")


def test_what_is_used_as_code_is_kept_apart_unless_its_meaning_is_established(annotator):
    counts = {
        "HKQ": Usage(50, 50, outside_prose=48),
        "EXQ": Usage(50, 49, as_word=30),
        "QZX": Usage(50, 48, outside_prose=25, as_word=2),
        "SP": Usage(50, 10, outside_prose=48),
    }
    queue = queue_of(annotator, Evidence(counts))
    assert (listed(queue), listed(queue, "identifier")) == (["QZX", "SP"], ["HKQ", "EXQ"])


def test_a_row_is_decided_once_it_has_an_approval_or_is_to_get_no_meaning(annotator):
    evidence = Evidence({acronym: Usage(20, 10) for acronym in ("KPI", "QZX", "SP", "WVT")})
    decisions = [
        Decision("KPI", "key performance indicator", "rejected"),
        Decision("qzx", "quiet zone exit", "approved"),
        Decision("WVT", "", "rejected"),
    ]
    queue = queue_of(annotator, evidence, *decisions)
    assert (listed(queue), listed(queue, "decided")) == (["KPI", "SP"], ["QZX", "WVT"])


def test_progress_counts_only_the_doubt_that_a_decision_takes_away(annotator, model):
    def coverage(*decisions):
        return queue_of(annotator, read_evidence(model), *decisions).coverage

    added = Decision("QZX", "quiet zone exit", "approved")
    nowhere = replace(added, section="no such team", always=True)
    assert coverage(nowhere) == coverage() == 0
    assert "QZX" in listed(queue_of(annotator, read_evidence(model), nowhere))
    assert coverage(Decision("QZX", "", "rejected")) >= coverage(added) > 0.1
    assert coverage(Decision("SP", "sea pilot", "approved")) < coverage(Decision("SP", "", "rejected")) / 2


def test_two_wordings_of_one_meaning_have_its_evidence_once(annotator):
    both = [Decision("SP", meaning, "approved") for meaning in ("service pack", "Service-Packs")]
    entries = Glossary(annotator.with_decisions(both)).entries("SP")
    assert sum(e.definitions for e in entries) == sum(
        e.definitions for e in Glossary(annotator).entries("SP")
    )


def test_drafts_wait_for_curators_only(annotator):
    draft = Decision("NEW", "a suggestion", "draft")
    assert listed(queue_of(annotator, Evidence({}), draft), "waiting") == ["NEW"]
    assert listed(queue_of(annotator, Evidence({}), draft, for_curator=False), "waiting") == []


def test_pages_cover_a_very_long_queue_once(annotator):
    letters = str.maketrans("0123456789", "BCDFGHJKLM")
    acronyms = [chr(0x410 + n // 10_000) + f"{n % 10_000:04}".translate(letters) for n in range(100_000)]
    evidence = Evidence({acronym: Usage(n + 1, n + 1) for n, acronym in enumerate(acronyms)})
    queue, start, seen = queue_of(annotator, evidence), 0, []
    while start is not None:
        page = queue.page("identifier", "", start, 25)
        seen += [row.acronym for row in page.rows]
        start = page.next
    assert seen == acronyms[::-1]
    assert queue.page("identifier", acronyms[0][:3].lower(), 0, 25).total == 100


@pytest.fixture
def opens(annotator, model):
    def opened(query, *decisions):
        decided = annotator.with_decisions(decisions)
        found = search(Articles(decided, Learned(decided, model), for_curator=False), {"query": query})
        return found["article"].acronym if found["article"].is_known else None

    return opened


@pytest.mark.parametrize(
    ("query", "acronym"),
    [
        *((query, "VM") for query in ("VM", "vm", "VMs", "VM's", "v.m.", "Virtual  Machines", "(VM)", "vm?")),
        *(("https", "HTTPS"), ("nas", "NAS"), ("kpis", "KPI"), ("“KPIs”,", "KPI")),
        ("service-level agreements", "SLA"),
        ("share point", "SP"),
        ("wvt", "WVT"),
        *((query, None) for query in ("IBU", "virtual", "V", "...", "")),
    ],
)
def test_only_an_exact_match_opens_an_entry(opens, query, acronym):
    assert opens(query) == acronym


def test_lookup_follows_the_decisions(opens):
    assert opens("virtual machine", Decision("VM", "virtual machine", "rejected")) is None
    assert opens("quiet zone exits", Decision("qzx", "quiet zone exit", "approved")) == "QZX"
    assert (
        opens("guest system", Decision("VM", "guest system", "approved", replaces="virtual machine")) == "VM"
    )


def test_a_meaning_opens_its_own_acronym_before_a_numbered_form_of_it(opens):
    assert opens("service pack", Decision("SP3", "service pack", "approved")) == "SP"
