import pytest

from spellout.text.scan import Known
from tests.support.tokens import scan

PUBLIC = "ML AI DSA API CPU SOAP JSON RPC SHA OPC IT US WHO PM AM IV DEC CA DC ID HTTP"
KNOWN = Known(
    acronyms=frozenset([*PUBLIC.split(), "RFC", "HR", "USD", "TF-IDF"]),
    own=frozenset(["RFC", "HR", "USD"]),
    words=frozenset(["follow"]),
    lower_case=frozenset(["mr", "pto"]),
)


def written(text):
    found = scan(text, KNOWN)
    return [found.text[span.start : span.end] for span in found.acronyms]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Use ML-KEM with TF-IDF.", ["ML-KEM", "TF-IDF"]),
        ("Sign with ML-DSA.", ["DSA"]),
        ("See AI-12, HR-340 and API-77.", []),
        ("See RFC-9110 on JSON-RPC, SHA-256 and HTTP(S).", ["RFC", "JSON", "RPC", "SHA", "HTTP"]),
        ("Ask the A/OPC or OPC(P), then USD(Q&Z).", ["A/OPC", "OPC(P)", "USD"]),
        ("A CPU-bound, non-US FOLLOW-UP", ["CPU", "US"]),
        ("Ship MeshDAS, not GetFile or UserID.", ["MeshDAS"]),
        ("We gave interleukin-2 (IL-2). IL-2 helps, IL-6 not.", ["IL-2", "IL-2"]),
        ("Ask Naval Sea Systems Command (NAVSEASYSCOM). NAVSEASYSCOM pays.", ["NAVSEASYSCOM"] * 2),
        ("The Zinc Audit Office (Z. A. O.), unlike J. R. Doe", ["Z. A. O."]),
    ],
)
def test_tokens_are_taken_whole(text, expected):
    assert written(text) == expected


def test_two_letters_count_inside_a_token_only_on_a_curators_word_and_never_in_a_ticket():
    own = frozenset(["QA", "ML"])
    found = scan("Use QA-EMEA, QA-12 and ML-KEM", Known(own, own, curated=frozenset(["QA"])))
    assert [span.acronym for span in found.acronyms] == ["QA", "ML-KEM"]


@pytest.mark.parametrize(
    "text",
    [
        "at 3 PM, 9:30 AM, 4PM, 10-11 AM or 5 P.M.",
        "See annex IV, Parts II and IV, or the reign of Henry IV.",
        "Terms\nIV. Payment",
        "Delivery (DEC 2015), due 15 DEC or on 1-DEC-2016",
        "It is in Washington DC, or Washington, D.C.",
        "Fresno CA 93650\nSan Luis Obispo, CA 93401-1234\nBoise, ID 83702",
        "Our office in Los Angeles, CA moves to Fresno, CA, in May.",
    ],
)
def test_look_alikes_are_left_alone(text):
    assert written(text) == []


@pytest.mark.parametrize(
    ("text", "acronym"),
    [
        ("We hired 3 PMs.", "PMs"),
        ("The 2024 PM plan", "PM"),
        ("Start IV fluids.", "IV"),
        ("Ask the DEC first.", "DEC"),
        ("It comes from Root CA today.", "CA"),
        ("Look for Event ID 10016.", "ID"),
        ("Fill the Name, ID, and Type.", "ID"),
    ],
)
def test_the_same_letters_elsewhere_are_acronyms(text, acronym):
    assert written(text) == [acronym]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("HOW TO CHECK THE API AND THE CPU", ["API", "CPU"]),
        ("API KEYS AND HOW TO GET THEM", ["API"]),
        ("TELL US WHO HAS IT AND USE SOAP FROM ACME", []),
        ("HOW TO FILE THE ZAF\n\nUse the zinc audit form (ZAF).", ["ZAF", "ZAF"]),
    ],
)
def test_a_heading_in_capitals_keeps_the_known_acronyms_that_are_no_words(text, expected):
    assert written(text) == expected


def test_lower_case_acronyms_are_whole_words_outside_code():
    text = "mr up? é pto, Mr Doe, mrs, émr, my_mr, mr-12, example.com/mr/1, pto@example.com (mr)"
    assert [(text[start:end], acronym) for start, end, acronym in scan(text, KNOWN).acronyms] == [
        ("mr", "MR"),
        ("pto", "PTO"),
        ("mr", "MR"),
    ]


def test_two_small_letters_after_a_number_are_a_unit():
    assert written("ask mr for 1 mr, or 3 pto days") == ["mr", "pto"]
