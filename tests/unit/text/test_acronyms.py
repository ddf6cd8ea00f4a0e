import pytest

from spellout.text.acronyms import dictionary_form
from spellout.text.texts import AcronymSpan
from tests.support.tokens import find_acronyms


def written(text):
    return [text[span.start : span.end] for span in find_acronyms(text)]


FORMS = """SLA IT B2B E2E R&D P&L FP&A AT&T I/O A/B S/MIME 2D SaaS IPv6 DoS iSCSI mRNA S3 K8s EC2 SP2 2FA 5G
IPsec FedRAMP EBITDA ISO27001 ÖBB МИД ΔΕΗ"""


@pytest.mark.parametrize("form", FORMS.split())
@pytest.mark.parametrize("frame", ["{}", "Ask about {} today.", "(see {})", "“{}”, she said", "- **{}**:"])
def test_finds_each_kind_of_acronym(form, frame):
    start = frame.index("{")
    assert find_acronyms(frame.format(form)) == [AcronymSpan(start, start + len(form), form)]


@pytest.mark.parametrize(
    ("form", "acronym"),
    [
        ("SLAs", "SLA"),
        ("OSes", "OS"),
        ("PhDs", "PhD"),
        ("M&As", "M&A"),
        ("I/Os", "I/O"),
        ("U.S.", "US"),
        ("U.S.A", "USA"),
        ("Ph.D.", "PhD"),
        ("O\u0308BB", "ÖBB"),
    ],
)
def test_span_is_as_written_and_acronym_is_the_dictionary_form(form, acronym):
    assert find_acronyms(f"the {form} here") == [AcronymSpan(4, 4 + len(form), acronym)]
    assert dictionary_form(form) == acronym


@pytest.mark.parametrize("apostrophe", "'’")
def test_possessive_is_outside_the_span(apostrophe):
    assert written(f"the CFO{apostrophe}s desk") == ["CFO"]
    assert dictionary_form(f"CFO{apostrophe}s") == "CFO"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("over HTTP/HTTPS only", ["HTTP", "HTTPS"]),
        ("CI/CD, TCP/IP and PL/SQL", ["CI", "CD", "TCP", "IP", "PL", "SQL"]),
        ("an SP-based, non-EU PCI-DSS audit", ["SP", "EU", "PCI-DSS"]),
        ("a 16GB disk", ["GB"]),
        ("call the AWS IAM API", ["AWS", "IAM", "API"]),
        ("send an HTTP GET", ["HTTP", "GET"]),
        ("请使用API接口", ["API"]),
        ("🙂 SLA\u00a0KPI", ["SLA", "KPI"]),
        ("HOW TO USE THE VPN\nAsk IT.", ["VPN", "IT"]),
        ("Use the API. IT IS NOT SAFE", ["API"]),
    ],
)
def test_acronyms_in_company(text, expected):
    assert written(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "it is I, A man",
        "SharePoint and GitLab on iPhone",
        "set MAX_RETRY_COUNT or _DEBUG",
        "error 0x8007000E, C000021A or FFFFFFFF",
        "{3F2504E0-4F89-11D3-ABCD-0305E82C3301}",
        "https://example.com/API/v2?mode=SSO",
        r"C:\WINDOWS\INF and /etc/SSL/certs",
        "open README.md or SETUP.EXE",
        "echo $PATH %TEMP% HR@example.com",
        "article KB4012212",
        "PLEASE READ THIS BEFORE YOU START",
        "SELECT * FROM ORDERS WHERE ID = 3",
        "CONFIGURATION",
    ],
)
def test_capitals_that_are_no_acronyms(text):
    assert written(text) == []
