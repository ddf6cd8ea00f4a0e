"""A text that is unlike those of every known meaning may have one that the model has never met."""

import pytest

import spellout
from tests.unit.core.corpora import documents, filler

HOME = "The crane lifts each container from the ship, and the {} on the quay checks its seal and weight."
AWAY = (
    "Bakers start before dawn, mixing flour, yeast, salt and warm water. Dough rests overnight under linen, "
    "then gets folded, shaped, scored and baked until golden. Pastry needs cold butter, patient rolling and "
    "a {} beside the oven. Cakes want sugar, eggs, vanilla, cream, berries, almonds, honey or lemon. "
    "Customers queue outside early for rolls, buns, pretzels, tarts, muffins, biscuits and coffee."
)


@pytest.fixture(scope="module")
def mention(tmp_path_factory):
    folder = tmp_path_factory.mktemp("port") / "model"
    pages = [f"Day {n}. " + HOME.format(name) for n in range(3) for name in ("quay judge (QJ)", "QJ")]
    spellout.learn(documents([*pages, *filler(20)]), folder)
    annotator = spellout.Annotator.load(folder)
    return lambda text: annotator.annotate(text).mentions[0]


def test_a_lone_meaning_is_not_given_to_a_text_about_something_else(mention):
    assert mention(HOME.format("QJ")).meaning == "quay judge"
    assert mention(AWAY.format("QJ")).meaning is None


def test_a_few_words_do_not_speak_against_it(mention):
    assert mention("Ask QJ today.").meaning == "quay judge"


def test_a_lone_public_meaning_is_surer_where_it_fits(mention):
    fitting = mention("The browser sends an HTTP request, and the web server returns a response.")
    assert fitting.confidence > mention(AWAY.format("HTTP")).confidence
