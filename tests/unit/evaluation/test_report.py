from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

from spellout.evaluation import report
from spellout.evaluation.cases import Bin, Cutoff, Scores
from spellout.evaluation.results import SPELLOUT, ContextMap, Mistake, Results, Row

MARKUP = '</title></td><script>alert("{{ 7 * 7 }}")</script><img src=x> $\\frac$ &amp;'
SCORES = Scores(right=3, answered=4, wanted=5)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.links += [value for name, value in attrs if name.endswith(("src", "href"))]

    def handle_data(self, data):
        self.text += data


def results_with(text):
    vectors = np.random.default_rng(0).random((8, 4))
    return Results(
        is_held_out=True,
        documents_learned=50,
        documents_asked=5,
        cases=5,
        ambiguous_cases=0,
        unknown=1,
        min_confidence=0.5,
        rows={SPELLOUT: Row(SCORES, Scores())},
        curves={SPELLOUT: [Cutoff(0.9, SCORES)]},
        calibration=[Bin(0.9, 4, 3)],
        mistakes=[Mistake(text, text, text, text, text, 0.9, text)],
        context_map=ContextMap(text, [text, *"abcdefg"], vectors),
        notes=[text],
    )


@pytest.fixture
def written(tmp_path):
    def write(results, source="docs"):
        report.write_report(results, source, tmp_path / "report.html")
        return Page(tmp_path / "report.html")

    return write


def test_user_text_stays_text(written):
    page, harmless = written(results_with(MARKUP), MARKUP), written(results_with("plain"))
    assert page.tags == harmless.tags
    # The source twice, a note, the plot's heading and key, and six parts of the mistake.
    assert page.text.count(MARKUP) == 11


def test_it_has_the_figures_and_three_plots_and_loads_nothing(written):
    page = written(results_with("plain"))
    assert all(figure in page.text for figure in ("0.750", "0.600", "0.667", "0.30 to 0.95"))
    assert page.tags.count("svg") == 3
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)


def test_a_model_that_never_answers_gets_a_report(written):
    nothing = {"rows": {SPELLOUT: Row(Scores(), Scores())}, "curves": {SPELLOUT: []}, "calibration": []}
    assert "0 of 0 answers" in written(replace(results_with("plain"), **nothing)).text


def test_without_the_plotting_extra_it_says_how_to_get_it(written, monkeypatch):
    monkeypatch.setattr(report, "find_spec", lambda name: None)
    page = written(results_with("plain"))
    assert "svg" not in page.tags
    assert report.NO_PLOTS in page.text
