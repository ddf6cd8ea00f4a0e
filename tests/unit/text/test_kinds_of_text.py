"""Text as it comes out of contracts, papers, wikis and code, and what only looks like it."""

import pytest

from spellout import Annotator, Document

FEE = "crate return fee"


@pytest.fixture(scope="module")
def annotate():
    return Annotator.load().annotate


@pytest.fixture(scope="module")
def defined(annotate):
    return lambda text: [(d.acronym, d.meaning) for d in annotate(text).definitions]


@pytest.fixture(scope="module")
def meaning_at(annotate):
    """The meaning of the mention that follows ^."""

    def meaning(marked):
        mentions = annotate(marked.replace("^", "")).mentions
        return next((m.meaning for m in mentions if m.start == marked.index("^")), None)

    return meaning


@pytest.mark.parametrize(
    "mark",
    [
        " [3]",
        "[12]",
        "[1][2]",
        " [a]",
        "[iv]",
        "[citation needed]",
        " [^note]",
        " ³",
        "†",
        "*",
        " <sup>4</sup>",
        "7",
    ],
)
def test_a_footnote_mark_is_no_part_of_a_meaning(defined, mark):
    assert defined(f"The {FEE}{mark} (CRF) is due.") == [("CRF", FEE)]


@pytest.mark.parametrize(
    "frame",
    [
        "Pay it ({} - CRF) now.",
        "Pay it (the {}—CRF) now.",
        "Pay it (the {}, CRF) now.",
        "Pay it (CRF – the {}) now.",
        "Pay the {} (– CRF –) now.",
        'Pay the {} (which shall hereinafter be referred to as "CRF").',
        'Pay the {} (from now on "CRF").',
        "Pay the {} (the “Fee” or “CRF”).",
        'Pay the {}, which is referred to in the rest of this document as the "CRF".',
        '"CRF" shall, unless the context otherwise requires, mean the {}.',
        "“CRF” or “Fee” means the {}.",
        'The term "CRF" as used in this Schedule shall mean and refer to the {}.',
        "CRF:: {}",
        ";CRF\n:{}",
        ".. glossary::\n\n   CRF\n      {}",
    ],
)
def test_brackets_contracts_and_glossaries_in_markup(defined, frame):
    assert defined(frame.format(FEE)) == [("CRF", FEE)]


@pytest.mark.parametrize(
    "text",
    [
        '"CRF" shall, unless the context otherwise requires, mean any sum in Schedule 2.',
        'Type "CRF" and wait. This means crate return fee.',
        'Check the carrier\'s fares (then press "CRF").',
        "Ask our marketing and research team (Mark).",
        "Ask Sam (sales and marketing).",
    ],
)
def test_what_only_looks_like_a_definition(defined, text):
    assert defined(text) == []


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (
            'Crate Return Freight Ltd, a company registered in Wales ("CRF"). Pay ^CRF.',
            "Crate Return Freight",
        ),
        ("The Chief Operations Officer (COO) signs. Ask the ^COO.", "Chief Operations Officer"),
        ("Add bone growth factor beta (BGF-β). ^BGF-β is stable.", "bone growth factor beta"),
        ("Add bone growth factor rho (BGFρ). ^BGFρ is stable.", "bone growth factor rho"),
        ("Add alpha bone protein (α-BP). ^α-BP is stable.", "alpha bone protein"),
        ("Plan for personalization (p13n). ^P13n comes first.", "personalization"),
        ("Plan for p13n (personalization). The ^p13n notes follow.", "personalization"),
        ("L'Office des routes (l’ODR) publie le budget de l'^ODR.", "Office des routes"),
        (
            "Voir la déclaration d'intention d'aliéner (DIA). La ^DIA suit.",
            "déclaration d'intention d'aliéner",
        ),
        ("Voir le droit de douane (DD). Le ^DD suit.", "droit de douane"),
        ("El departamento de desarrollo digital (DDD) y el ^DDD.", "departamento de desarrollo digital"),
        (
            "La Caisse mutuelle des artisans libres (Camal). La ^Camal paie.",
            "Caisse mutuelle des artisans libres",
        ),
        ("L'Onaf (Office national des forêts) et l'^ONAF.", "Office national des forêts"),
        ("Das Hafensicherheitsgesetz (HafenSG) gilt. Nach ^HafenSG.", "Hafensicherheitsgesetz"),
    ],
)
def test_later_mentions_get_the_authors_own_words(meaning_at, text, meaning):
    assert meaning_at(text) == meaning


@pytest.mark.parametrize(
    ("definition", "text"),
    [
        ("message broker (MB)", "It takes 20 ^MB at most."),
        ("message broker (MB)", "It takes 20 ^MB files."),
        ("message broker (MB)", "It takes a 5-^MB file."),
        ("event tracker (ET)", "Call at 9am ^ET."),
        ("cost estimate tool (CET)", "Ab 14 Uhr ^CET."),
        ("post sorting table (PST)", "Call at 5 p.m. ^PST."),
        ("computer aided design (CAD)", "It costs 300 ^CAD."),
        ("human resources (HR)", "It takes 1 ^HR, or less."),
        ("certificate authority (CA)", "This is for ^CA residents."),
        ("business case (BC)", "We moved to Kelowna ^BC."),
        ("site entry tag (SET)", "\n```\n^SET a 1\n```"),
        ("site entry tag (SET)", "\n~~~\n^SET a 1\n~~~"),
        ("site entry tag (SET)", "{code:sql}^SET a 1{code}"),
        ("site entry tag (SET)", "<pre>update t\n^SET a 1</pre>"),
        ("site entry tag (SET)", "Run `^SET a 1` now."),
        ("site entry tag (SET)", "\n\n    UPDATE tags\n    ^SET label = 'x'\n    WHERE id = 4;"),
        ("general entry ticket (GET)", "Call ^GET /tickets first."),
    ],
)
def test_what_stands_beside_a_token_rules_a_meaning_out(meaning_at, definition, text):
    meaning, acronym = definition[:-1].split(" (")
    assert meaning_at(f"The {definition} is new. {text}") is None
    assert meaning_at(f"The {definition} is new. Ask for the ^{acronym}. {text.replace('^', '')}") == meaning


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("Search the articles on the support wiki. Each is under 200 ^KB.", "kilobyte"),
        ("Export the Outlook mailbox by 5 PM ^PST.", "Pacific Standard Time"),
        ("We count in megabits (MB). It carries 20 ^MB.", "megabits"),
        ("The human resources (HR) desk has 5 ^HR managers.", "human resources"),
        ("A merge request (MR) is due. We closed 3 ^MRs.", "merge request"),
        ("A zinc audit form (ZAF) is due.\n```\nprint the ^ZAF\n```", "zinc audit form"),
        ("A site entry tag (SET) is due. Type `^SET` there.", "site entry tag"),
    ],
)
def test_what_keeps_a_meaning_beside_a_number_or_in_code(meaning_at, text, meaning):
    assert meaning_at(text) == meaning


def test_a_quantity_in_one_document_changes_no_answer_in_its_batch():
    annotator = Annotator.load()
    texts = ["The file has 200 KB.", *["Renew the SAN on the certificate before it expires."] * 40]
    together = annotator.annotate_documents(Document("", {"body": text}) for text in texts)
    assert [*together] == [*map(annotator.annotate, texts)]
