import pytest

from spellout.text.patterns import LINE_FIRST, LONG_FIRST, SHORT_FIRST
from tests.support.tokens import definitions_in


def definitions(text):
    return definitions_in(text)


def as_written(text, found):
    return [(text[d.short_start : d.short_end], text[d.long_start : d.long_end]) for d in found]


def pairs(text):
    return as_written(text, definitions(text))


@pytest.mark.parametrize(
    "frame",
    [
        "Agree the {long} ({short}) first.",
        "Agree the {long}({short}) first.",
        "Agree the {long} [{short}] first.",
        "同意{long}({short})。",
        'Agree the "{long}" ("{short}") first.',
        "Agree the **{long}** (`{short}`) first.",
        "Agree the {long} (hereinafter referred to as the “{short}”).",
        "Agree the {long} (or {short}).",
        "Agree the {long} ({short} for short).",
        "Agree the {long} ({short}, see page 4).",
        "Agree the {long} ({short} in the chart).",
        "Agree a limit ({long}, {short}).",
        "Agree it (with the {long} ({short})).",
        "Agree the {long}\n({short}) first.",
        "Agree the {short} ({long}) first.",
        "Agree the {short} (short for {long}; see page 4).",
        "Here {short} stands for {long} and is set yearly.",
        "“{short}” means the {long}.",
        "{short} is an acronym for {long}.",
        "Agree the {short}, or {long}, first.",
        "Agree the {long}, or {short}, first.",
        "Agree the {long}, also known as {short}.",
        'Agree the {long}, hereafter "{short}", first.',
        "Terms\n{short}: {long}\nMore",
        "Terms\r\n- **{short}** – {long}. Set yearly.\r\n",
        "{short} = {long}",
        "| {short} | {long} | Set yearly |",
        "| {long} | {short} |",
        "{short}\t{long}\tSet yearly",
        "{long}\t{short}\n",
        "{short}      {long}\n",
        "The {long}, {short}, is set yearly.",
        "The {long}—{short}—is set yearly.",
        "The {long} -- {short} -- is set yearly.",
        "The {short}, {long}, is set yearly.",
        "The {short} – {long} – is set yearly.",
        "Terms\n{short} {long}\nMore",
        "*[{short}]: {long}",
        "“{short}” shall mean the {long} in Schedule 2.",
        '"{short}" is defined as the {long}.',
        'Agree the {long} (referred to herein as the "{short}").',
        'Agree the {long} (each, a "{short}" and together the "Targets").',
        "Agree the {long}, hereinafter called the “{short}”.",
        "Die {long} (im Folgenden „{short}“ genannt) gilt.",
        "Die {long}, kurz: {short}, gilt.",
        "{short} steht für {long}.",
        "Le {long}, ci-après dénommé « {short} », change.",
        "El {long} ({short}, por sus siglas en inglés)",
        "El {long} (en adelante, {short})",
        "Il {long} (di seguito {short})",
        "Это {long} (далее – {short})",
        "まず{long}(以下、{short}という)を決める",
        "{short}とは{long}の略です",
        "确定{long}(简称{short})",
        "Term\nMeaning\n\n{short}\n{long}\n\nMore",
    ],
)
def test_each_form_of_definition(frame):
    short, long = "RTO", "recovery time objective"
    assert pairs(frame.format(short=short, long=long)) == [(short, long)]


@pytest.mark.parametrize(
    ("before", "long", "short"),
    [
        ("Ask the", "Department of Data and Design", "DDD"),
        ("Some staff sign a", "statement of work", "SOW"),
        ("Restore the damaged", "database", "DB"),
        ("Raise the", "interrupt request level", "IRQL"),
        ("We follow the", "World Wide Web Consortium", "W3C"),
        ("It runs on", "Kubernetes", "K8s"),
        ("Plan for", "internationalization", "i18n"),
        ("It spins at 900", "revolutions per minute", "rpm"),
        ("We measured", "interleukin-2", "IL-2"),
        ("We added", "2,4-dichlorophenol", "DCP"),
        ("Eat more", "omega-3-acid ethyl esters", "AEE"),
        ("Ask the", "Head of Stores (Tools and Jigs)", "HS(T&J)"),
        ("- Agree the", "recovery time\n  objective", "RTO"),
        ("Times are in", "Coordinated Universal Time", "UTC"),
        ("Join", "Health, Safety and Environment", "HSE"),
        ("Fragen Sie die", "Österreichische Bundesbahnen", "ÖBB"),
        ("Agree the", "recovery time\nobjective", "RTO"),
        ("Before the system goes live its owner must agree the", "Recovery Time\nObjective", "RTO"),
    ],
)
def test_picks_the_right_words(before, long, short):
    assert pairs(f"{before} {long} ({short}).") == [(short, long)]


@pytest.mark.parametrize("remark", [" team", " 2.0", "'s", " Dashboard"])
def test_leaves_out_what_follows_the_name(remark):
    assert pairs(f"See the Site Reliability Engineering{remark} (SRE).") == [
        ("SRE", "Site Reliability Engineering")
    ]


def test_leaves_out_a_noun_that_gives_no_letter():
    assert pairs("Quote the purchase order number (PO).") == [("PO", "purchase order")]


def test_list_is_not_cut_at_a_comma():
    assert pairs("ACT (Assess, Contain, and Tell-all)") == [("ACT", "Assess, Contain, and Tell-all")]


@pytest.mark.parametrize(
    "text",
    [
        "Get it from the portal (PDF).",
        "Note: nothing of this expires.",
        "TIP: To improve performance, restart.",
        "We wrote the recovery plan. Tests (RPT) follow.",
        "Recovery\n\nTime Objective (RTO)",
        "Recovery\nTime Objective (RTO)",
        "Open the settings (optional).",
        "Install SQL Server (SQL).",
        "The rules apply in Indiana (ii) and elsewhere.",
        "Load the storage port library (storport.lib).",
        "A --> LB[Load Balancer]",
        "The VM is very modern.",
        "API: a proposal is pending",
        "DNS | does not start when the disk is full",
        "ML or MLOps",
        "Test it in different environments (IDEs, Web).",
        "Ask the Data Review Inspector's team (DRI: Sam).",
        "Page for severity S1 or S2.",
        "OU=Outsiders,DC=example",
        "Install PhpStorm (PHP).",
        "Give the InterfaceName [in] first.",
        "Give the specified service name (ServiceName).",
        "Make sure that Message Queuing (MSMQ) runs.",
        "YMD|yy/mm/dd",
        "Ask the release manager or the RM.",
        "Invite the sales team, ST, and others.",
        "PM please mail",
        "Bring the PC, power cable, and badge.",
        "Finish the customer record migration (CRM-1042).",
        "Export Controls for Defense Exports Claims (DEC 2015)",
        "After the audit step USD(A&S) signs.",
    ],
)
def test_no_definition(text):
    assert pairs(text) == []


def test_offsets_cover_the_whole_construct():
    text = "Our key results (KRs; see below) and RTO (recovery time objective) hold."
    assert [(d.acronym, text[d.start : d.end]) for d in definitions(text)] == [
        ("KR", "key results (KRs; see below)"),
        ("RTO", "RTO (recovery time objective)"),
    ]


@pytest.mark.parametrize(
    ("long", "short", "parts"),
    [
        (
            "Secure Sockets Layer/Transport Layer Security",
            "SSL/TLS",
            [("SSL", "Secure Sockets Layer"), ("TLS", "Transport Layer Security")],
        ),
        (
            "Active Directory Domain Services",
            "AD DS",
            [("AD", "Active Directory"), ("DS", "Domain Services")],
        ),
        ("Acme Release Board", "Acme RB", [("RB", "Release Board")]),
        ("input/output", "I/O", []),
    ],
)
def test_compound_is_one_definition_with_parts(long, short, parts):
    text = f"Use {long} ({short})."
    assert pairs(text) == [(short, long)]
    assert as_written(text, definitions(text)[0].parts) == parts


@pytest.mark.parametrize(
    ("short", "long"),
    [("UTC", "Coordinated Universal Time"), ("SNCF", "Société nationale des chemins de fer français")],
)
@pytest.mark.parametrize("before", ["", "See the "])
def test_a_name_is_taken_whole_wherever_it_starts(before, short, long):
    assert pairs(f"{before}{long} ({short})") == [(short, long)]


def test_a_placeholder_is_not_defined_by_whatever_it_stands_beside():
    assert pairs("Next are the Turbine Blade (TBD) and Test Bench (TBC).\n| TBD | Table Decoration |") == []
    assert pairs("Add the total bank debt (TBD).") == [("TBD", "total bank debt")]


@pytest.mark.parametrize("pattern", [*SHORT_FIRST, LINE_FIRST, *LONG_FIRST], ids=lambda p: p.example)
def test_each_pattern_finds_its_example(pattern):
    assert pairs(pattern.example)[0] in [("SP", "service pack"), ("RTO", "recovery time objective")]


@pytest.mark.parametrize("text", ["Key: ZB, zinc bolt; DB, database.", "ZB zinc bolt\nDB database"])
def test_a_series_vouches_for_matches_that_alone_could_be_chance(text):
    assert pairs(text) == [("ZB", "zinc bolt"), ("DB", "database")]


def test_a_loose_match_or_a_weak_cue_is_not_sound():
    text = (
        "A service pack (SP), an interrupt request level (IRQL), the big red widget (BW).\nPO: purchase order"
    )
    assert [(d.acronym, d.is_sound) for d in definitions(text)] == [
        ("SP", True),
        ("IRQL", True),
        ("BW", False),
        ("PO", False),
    ]
