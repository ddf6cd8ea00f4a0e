import pytest

from spellout.glossary.files import read_glossary


@pytest.fixture
def read(tmp_path):
    def pairs(text, on_skipped=pytest.fail):
        (file := tmp_path / "synonyms.txt").write_text(text)
        return {(each.acronym, each.meaning, each.state) for each in read_glossary(file, on_skipped)}

    return pairs


@pytest.mark.parametrize(
    ("rule", "entries"),
    [
        ("service pack, SP", {("SP", "service pack")}),
        ("k8s => Kubernetes, k8s", {("k8s", "Kubernetes")}),
        ("SP, service pack, SharePoint", {("SP", "service pack"), ("SP", "SharePoint")}),
        ("tv, telly, box set", {("tv", "telly"), ("tv", "box set"), ("telly", "box set")}),
        (r"PL, profit\, loss", {("PL", "profit, loss")}),
        ("# ours\r\n\r\nbiz ops,business operations\r\n", {("biz ops", "business operations")}),
    ],
)
def test_each_two_terms_of_a_rule_are_an_approved_entry(read, rule, entries):
    assert read(rule) == {(*entry, "approved") for entry in entries}


def test_a_line_that_is_no_rule_is_reported(read):
    skipped = []
    assert len(read("SP, service pack\nMR, merge request\na => b => c\n", skipped.append)) == 2
    assert [each.rpartition("synonyms.txt, ")[2][:23] for each in skipped] == ["line 3: this is no rule"]


def test_a_table_with_a_header_is_still_a_table(read):
    assert read("acronym,meaning,note\nSP,service pack,for servers\n") == {("SP", "service pack", "approved")}


@pytest.mark.parametrize("name", ["a.syn", "a.synonyms", "a.solr"])
def test_an_ending_that_says_synonyms_is_believed(tmp_path, name):
    (tmp_path / name).write_text("GL, GitLab Inc.\n")
    assert [each.meaning for each in read_glossary(tmp_path / name, pytest.fail)] == ["GitLab Inc."]
