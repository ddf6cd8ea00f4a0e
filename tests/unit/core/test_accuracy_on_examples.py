"""An accuracy floor that needs no outside data: a model of examples/wiki, on model-labelled text."""

from pathlib import Path

import pytest

import spellout

WIKI = Path(__file__).resolve().parents[3] / "examples/wiki"
# What the wiki's pages mean where they define nothing, by folder.
MEANT = {
    "company": {"KPI": "key performance indicator", "SLA": "service level agreement", "PTO": "paid time off"},
    "engineering": {"PO": "product owner", "PR": "pull request"},
    "finance": {"PO": "purchase order", "VAT": "value added tax"},
    "intranet": {"SP": "SharePoint"},
    "it": {"SP": "service pack", "VPN": "virtual private network"},
    "marketing": {"PR": "public relations"},
}
# Text that the model never saw. Each has one token in capitals, and None is the meaning of no acronym.
UNSEEN = {
    "service pack": [
        "The mail server is two versions behind, so install the SP tonight.",
        "After the SP the machine asked for a second reboot.",
        "Is that hotfix included in the SP?",
        "Roll the SP out to staging before production.",
    ],
    "SharePoint": [
        "Ask the SP owner for access.",
        "I moved the slides to a new folder on SP.",
        "Guests cannot open the SP link.",
        "Who may delete a library in SP?",
    ],
    "purchase order": [
        "The supplier wants a PO before shipping.",
        "This invoice has the wrong PO on it.",
        "Finance rejected the PO because the quote had expired.",
    ],
    "product owner": [
        "Our PO moved the story to the top of the backlog.",
        "The PO missed sprint planning again.",
        "Check the acceptance criteria with the PO.",
    ],
    "pull request": [
        "Could you review my PR before lunch?",
        "The PR has a merge conflict with main.",
        "Two tests fail on that PR.",
    ],
    "public relations": [
        "A journalist rang, so I passed her to PR.",
        "PR will publish a statement at noon.",
        "The PR agency expects wide media coverage.",
    ],
    "key performance indicator": ["We missed one KPI in March.", "Which KPI does the warehouse own?"],
    "chief executive officer": ["The CEO visits the workshop on Friday."],
    None: ["Please NOTE the new opening hours.", "Do NOT unplug the scanner.", "Part ZQX is out of stock."],
}


@pytest.fixture(scope="module")
def annotator(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    spellout.learn(WIKI, folder)
    return spellout.Annotator.load(folder)


def precision_and_recall(answers):
    """Of pairs of the meaning given and the meaning wanted."""
    plain = [[m and m.lower().replace("-", " ") for m in pair] for pair in answers]
    right = sum(given == wanted for given, wanted in plain if given)
    return right / sum(bool(given) for given, _ in plain), right / sum(bool(wanted) for _, wanted in plain)


def test_the_wikis_own_pages(annotator):
    answers = [
        (mention.meaning, MEANT[page.parent.name][mention.acronym])
        for page in sorted(WIKI.glob("*/*.md"))
        for mention in annotator.annotate(page.read_text()).mentions
        if mention.source != "document" and mention.acronym in MEANT[page.parent.name]
    ]
    precision, recall = precision_and_recall(answers)
    assert len(answers) >= 15
    assert precision == 1
    assert recall >= 0.9


def test_sentences_that_the_model_never_saw(annotator):
    answers = [
        (next((mention.meaning for mention in annotator.annotate(text).mentions), None), wanted)
        for wanted, texts in UNSEEN.items()
        for text in texts
    ]
    precision, recall = precision_and_recall(answers)
    assert precision == 1
    assert recall >= 0.9
