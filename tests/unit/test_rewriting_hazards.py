"""What can be told about a rewrite without an engine."""

import errno

import pytest

from spellout.reindex.rewriting import respelled_number
from spellout.reindex.scratch import scratch_database


@pytest.mark.parametrize("number", ["1.10", "0.0001", "1e3", "10000000.5", "0.1234567890123456789"])
def test_a_number_that_a_pipeline_would_respell_is_found(number):
    assert respelled_number(f'{{"a": [1, 1.5, 0.0, -0.001, "1.10", {number}]}}') == number


def test_a_full_disk_under_the_scratch_database_is_an_ordinary_full_disk():
    with pytest.raises(OSError) as raised, scratch_database() as database:
        database.execute("PRAGMA max_page_count = 2")
        database.execute("CREATE TABLE large AS SELECT zeroblob(100000)")

    assert raised.value.errno == errno.ENOSPC
