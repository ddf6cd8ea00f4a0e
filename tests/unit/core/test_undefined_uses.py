"""Authors define the meaning that readers would not expect, so definitions misjudge the usual one."""

import random

from spellout import Annotator
from spellout.model.folder import load
from tests.unit.core.corpora import learned, meaning_in, sentence


def test_the_meaning_that_undefined_uses_look_like_leads_though_another_is_defined_more(tmp_path):
    draw = random.Random(0)
    defined = {"quartz filter": 3, "quota forecast": 6}
    pages = [sentence(draw, m, f"{m} (QF)") for m, times in defined.items() for _ in range(times)]
    pages += [sentence(draw, "quartz filter", "QF") for _ in range(60)]
    pages += [sentence(draw, "zone budget", "rest") for _ in range(100)]
    learned(tmp_path, pages)
    lexicon, annotator = load(tmp_path / "model")[1].lexicon, Annotator.load(tmp_path / "model")
    assert lexicon.facts.uses[lexicon.sense_for("QF", "quartz filter")] > 55
    [bare] = annotator.explain("QF")
    priors = {candidate.meaning: candidate.features["prior"] for candidate in bare.candidates}
    assert priors["quartz filter"] > priors["quota forecast"]
    assert meaning_in(annotator, sentence(draw, "quota forecast", "QF")) == "quota forecast"
