import pytest
from typer.testing import CliRunner

from spellout.cli.glossary import app
from spellout.glossary.entries import GlossaryEntry
from spellout.glossary.export import synonyms
from spellout.model.decisions import Decision


def learned(acronym, meaning, share, documents=10, certainty=1.0, state="learned"):
    return GlossaryEntry(acronym, meaning, state, "corpus", share, documents, certainty=certainty)


MERGE_REQUEST = [learned("MR", "merge request", 0.95), learned("MR", "market research", 0.05)]


@pytest.mark.parametrize(("min_share", "rules"), [(0.95, ["MR, merge request"]), (0.96, [])])
def test_a_rare_rival_does_not_drop_the_acronym(min_share, rules):
    assert synonyms(MERGE_REQUEST, [], min_share).rules == rules


def test_ways_to_write_an_acronym_count_by_their_use():
    entries = [learned("PoC", "proof of concept", 1, 95), learned("POC", "point of contact", 1, 5)]
    assert synonyms(entries, [], 0.9).rules == ["PoC, proof of concept"]
    assert synonyms(entries, [], 0.99).rules == []


def test_a_meaning_approved_for_always_leads_whatever_its_share():
    entries = [MERGE_REQUEST[0], learned("MR", "market research", 0.05, state="approved")]
    decision = Decision("MR", "market research", "approved", always=True)
    assert synonyms(entries, [decision], 0.9).rules == ["MR, market research"]


def test_what_is_left_out_comes_most_used_first_with_its_reason():
    entries = [
        *MERGE_REQUEST,
        learned("IT", "information technology", 1, documents=50),
        learned("ZQ", "zonal queue", 1, documents=1, certainty=0.5),
    ]
    assert [(each.acronym, each.reason) for each in synonyms(entries, [], 0.99).left_out] == [
        ("IT", "in lower case it is an ordinary word"),
        ("MR", 'its leading meaning, "merge request", has a share of 0.95'),
        ("ZQ", '"zonal queue" has too little evidence, and is not approved'),
    ]


def test_the_command_takes_the_threshold_and_reports_beside_the_rules(wiki_model):
    def export(*options):
        return CliRunner().invoke(
            app, ["export", "--format", "synonyms", "--model", str(wiki_model), *options]
        )

    usual, bold = export(), export("--min-share", "0.3")
    assert "SP, " not in usual.stdout
    assert "Left out SP (documents: 4): its leading meaning" in usual.stderr
    assert "SP, " in bold.stdout
    assert "from 0 to 1" in str(export("--min-share", "nan").exception)
