"""A learned meaning, and what stands beside its acronym in a document that does not define it."""

import pytest

import spellout
from tests.unit.core.corpora import documents, filler

PAGES = [
    "Search the knowledge base (KB) for an article. The KB has every article on printers.",
    "The pallet sorting table (PST) stands in the hall. Clean the PST after sorting.",
    "Each kiln load weighs 40 zinc units (ZU). We melt 12 ZU a day, and store 30 ZU in the yard.",
    "The site entry tag (SET) opens the gate. Show the SET at the gate.",
]


@pytest.fixture(scope="module")
def meanings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plant") / "model"
    spellout.learn(
        documents([*(f"Day {n}. {page}" for n in range(5) for page in PAGES), *filler(20)]), folder
    )
    annotator = spellout.Annotator.load(folder)
    return lambda text: [
        mention.meaning and mention.meaning.lower() for mention in annotator.annotate(text).mentions
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Each article in the KB is under 200 KB.", ["knowledge base", "kilobyte"]),
        ("Clean the PST in the hall by 5 PM PST.", ["pallet sorting table", "pacific standard time"]),
        ("The kiln can melt 7 ZU at most.", ["zinc units"]),
        ("Show the SET at the gate.\n```\nSET gate 1\n```", ["site entry tag"]),
    ],
)
def test_a_learned_meaning_goes_only_where_it_can_stand(meanings, text, expected):
    assert meanings(text) == expected


def test_an_acronym_with_one_capital_is_learned_outside_english(tmp_path):
    page = (
        "Le jour {}, la Caisse mutuelle des artisans libres (Camal) verse la pension que la Camal vous doit."
    )
    spellout.learn(documents(map(page.format, range(5))), tmp_path / "model", language="fr")
    [mention] = spellout.Annotator.load(tmp_path / "model").annotate("La Camal verse la pension.").mentions
    assert mention.meaning == "Caisse mutuelle des artisans libres"
