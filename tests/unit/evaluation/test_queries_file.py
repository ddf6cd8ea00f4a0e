import json

import pytest

from spellout.errors import InputError
from spellout.evaluation.queries import Query, filled, read_queries, read_template
from spellout.evaluation.search_comparison import ndcg
from spellout.evaluation.synonym_search import SynonymSearch
from spellout.glossary.solr import Rule


def written(folder, text, name="queries"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_plain_lines_may_begin_with_brackets(tmp_path):
    file = written(tmp_path, "\ufeff[urgent] reset MFA\r\n\r\n {braces} \r\n")
    assert read_queries(file) == [Query("[urgent] reset MFA", {}), Query("{braces}", {})]


@pytest.mark.parametrize(
    ("relevant", "grades"),
    [('["a", 7]', {"a": 1, "7": 1}), ('"a"', {"a": 1}), ('{"a": 2, "b": 0}', {"a": 2}), ("null", {})],
)
@pytest.mark.parametrize("shape", ["{}\n", "[\n{}\n]"])
def test_judgements_are_ids_or_grades(tmp_path, shape, relevant, grades):
    file = written(tmp_path, shape.format(f'{{"text": "SP", "relevant": {relevant}}}'))
    assert read_queries(file) == [Query("SP", grades)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "has no queries"),
        ('{"text": "a"}\n{"query": "b"}', 'line 2: there is no query in "text"'),
        ('{"text": "a"}\nb', "line 2"),
        ('{"text": "a", "relevant": [["b"]]}', "must list document ids"),
        ('{"text": "a", "relevant": {"b": "high"}}', "no number"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_queries(written(tmp_path, text))


def test_a_query_stays_text_in_a_template(tmp_path):
    template = read_template(written(tmp_path, '{"bool": {"must": [{"match": {"body": "{{query}}"}}]}}'))
    assert filled(template, '"}}') == {"query": {"bool": {"must": [{"match": {"body": '"}}'}}]}}}
    with pytest.raises(InputError, match="is no query with"):
        read_template(written(tmp_path, '{"match_all": {}}'))


def test_ndcg_discounts_by_rank_and_weighs_by_grade():
    assert ndcg(["x", "y", "a"], {"a": 1}) == 0.5
    assert ndcg(["a", "b"], {"a": 2, "b": 1}) == 1 > ndcg(["b", "a"], {"a": 2, "b": 1})
    assert ndcg(["a", "a"], {"a": 1}) == 1
    assert ndcg(["a"], {}) is None


def test_one_judged_query_may_be_spread_over_lines(tmp_path):
    file = written(tmp_path, '{\n "text": "SP",\n "relevant": ["a"]\n}\n', "queries.json")
    assert read_queries(file) == [Query("SP", {"a": 1})]


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.csv", ";"), ("a.tsv", "\t")])
def test_a_table_of_several_columns_is_not_taken_for_queries(tmp_path, name, separator):
    with pytest.raises(InputError, match="several columns"):
        read_queries(written(tmp_path, f"query{separator}count\nreset MFA{separator}12\n", name))
    assert len(read_queries(written(tmp_path, f"reset MFA\nP{separator} L\n", name))) == 2


def test_a_template_may_be_a_request_with_a_retriever(tmp_path):
    request = {"retriever": {"standard": {"query": {"match": {"body": "{{query}}"}}}}}
    assert read_template(written(tmp_path, json.dumps(request))) == request


def test_synonyms_apply_to_one_field_that_is_not_in_a_list():
    search = SynonymSearch([Rule(1, ["SP"], ["SP", "service pack"])])
    one, listed = ({"multi_match": {"query": "new SP", "fields": fields}} for fields in ("body", ["body"]))
    assert search.applied(one) == search.applied(listed) != listed
