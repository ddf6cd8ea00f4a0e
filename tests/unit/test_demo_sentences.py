import pytest

from spellout.demo.sentences import with_one_sentence
from spellout.search.hits import Hit

HIT = Hit("1", "wiki", 1.0, "Patching", "the SP now", (4, 6), [])


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("# Patching\nInstall the\nSP first. Then reboot.", "Install the SP first."),
        ("Ask the ISP.\n\n1. Back up.\n2. Add the SP\n- Reboot", "Add the SP"),
        ("word " * 50 + "SP" + " word" * 50, "…" + "word " * 8 + "SP" + " word" * 14 + "…"),
        ("It has changed since.", "the SP now"),
    ],
)
def test_a_hit_is_shown_by_the_sentence_that_matched(text, sentence):
    hit = with_one_sentence(HIT, [text])
    assert hit.snippet == sentence
    assert hit.snippet[slice(*hit.highlight)] == "SP"
