"""What the lexicon holds after learning from a few pages whose counts can be taken by hand."""

import pytest

import spellout
from spellout.corpus.base import FileCorpus
from spellout.glossary.entries import glossary_entries
from spellout.model.public import PublicMeaning, write_public
from tests.unit.core.corpora import documents, filler, learned, meaning_in, meanings_of, mined

QF_PAGES = [
    "Clean the quartz filter (QF) weekly. A quartz filter clogs, and a spare quartz filter helps.",
    "The QF hums, so swap the quartz filter.",
    "Order a quartz filter from the depot.",
    "Send the quota forecast (QF) to finance.",
    "The quota forecast is late.",
    "The quota forecast is wrong.",
    "Ask about the QF.",
]


def facts_of(lexicon, acronym, meaning):
    number = lexicon.sense_for(acronym, meaning)
    return {name: float(column[number]) for name, column in lexicon.facts._asdict().items()}


def features_of(folder, text):
    [explanation] = spellout.Annotator.load(folder / "model").explain(text)
    return {candidate.meaning: candidate.features for candidate in explanation.candidates}


def test_candidates_come_from_definitions_initials_public_knowledge_and_the_glossary(tmp_path):
    write_public(tmp_path / "public", [PublicMeaning("ZBR", "zero bug release", 0.3, {})])
    (tmp_path / "terms.csv").write_text("acronym,meaning\nZBR,zebra crossing\n")
    pages = [f"On day {day} the zinc bracket rack was full, so the ZBR was moved." for day in range(6)]
    pages += ["File the zone budget report (ZBR) on Friday.", *filler(60)]
    lexicon = learned(tmp_path, pages, public=[tmp_path / "public"], glossary=tmp_path / "terms.csv")
    assert {sense.meaning: sense.source for sense in lexicon.senses} == {
        "zone budget report": "corpus",
        "zinc bracket rack": "corpus",
        "zero bug release": "public",
        "zebra crossing": "glossary",
    }


@pytest.mark.parametrize(
    ("acronym", "pages"),
    [
        ("ZBR", ["The zinc bracket rack is full, like the ZBR.", *filler(60)]),
        ("ZBR", ["The zinc bracket rack is full.", "The ZBR is full."] * 6 + filler(60)),
        ("ZBR", ["The zinc bracket rack is full, like the ZBR."] * 6 + ["The zinc bracket rack."] * 60),
        ("ID", [f"Your ID is disabled on day {day}." for day in range(6)] + filler(60)),
    ],
    ids=["together once", "never together", "together by chance", "no phrase"],
)
def test_matching_initials_alone_is_at_most_a_guess(tmp_path, acronym, pages):
    lexicon = learned(tmp_path, pages)
    assert not lexicon.facts.is_attested[lexicon.senses_of.get(acronym, [])].any()


NAMED = [f"On day {day} we asked the Zinc Bracket Registry for parts." for day in range(3)]


def test_a_common_name_is_a_guess_at_its_initials_that_context_must_confirm(tmp_path):
    lexicon = learned(tmp_path, [*NAMED, "Ask the ZBR.", *filler(60)])
    annotator = spellout.Annotator.load(tmp_path / "model")
    assert meanings_of(lexicon, "ZBR") == {"Zinc Bracket Registry"}
    assert meaning_in(annotator, "The Zinc Bracket Registry has parts. We asked the ZBR for parts.")
    assert meaning_in(annotator, "Lunch at ZBR is soup.") is None


@pytest.mark.parametrize(
    ("acronym", "pages"),
    [
        ("ZBR", [f"Zinc Bracket Registry\n\nIt opens on day {day}." for day in range(3)]),
        ("ZB", [page.replace(" Registry", "") for page in NAMED]),
        ("ZBR", [*NAMED, *(f"Ask the ZBR on day {day}." for day in range(20))]),
        ("ZBR", NAMED[:1]),
    ],
    ids=["only a heading", "two letters", "far rarer than the acronym", "one page"],
)
def test_a_name_that_could_match_by_chance_is_no_guess(tmp_path, acronym, pages):
    assert meanings_of(learned(tmp_path, [*pages, f"Ask the {acronym}.", *filler(60)]), acronym) == set()


OTHER_TERMS = [
    f"On day {day} we saw the {first}ine {second}ole {third}ump at work."
    for first, second, third in zip("bcdfglmnprst", "cdfglmnprstb", "dfglmnprstbc", strict=True)
    for day in range(2)
]


@pytest.mark.parametrize(
    ("acronym", "phrase", "pages", "is_guess"),
    [
        ("ZKQ", "zinc kettle quota", 2, True),
        ("ZKQ", "zinc kettle quota", 1, False),
        ("ZKQO", "Zinc Kettle Quota Office", 1, True),
        ("OUZK", "Office of the Under Zinc Keeper", 2, True),
        ("ZOK", "zinc of kettles", 2, True),
    ],
    ids=["a term", "a term on one page", "a long name on one page", "two link words", "two words and a link"],
)
def test_terms_and_rare_names_are_guesses_too(tmp_path, acronym, phrase, pages, is_guess):
    own = [f"On day {day} we asked about the {phrase}." for day in range(pages)]
    lexicon = learned(tmp_path, [*own, f"Ask the {acronym}.", *OTHER_TERMS])
    assert meanings_of(lexicon, acronym) == ({phrase} if is_guess else set())


def test_a_defined_compound_teaches_its_pieces(tmp_path):
    pages = [f"On day {day} ask the Zinc Board Chair for Quotas and Fees (ZBC(Q&F))." for day in range(2)]
    lexicon = learned(tmp_path, pages)
    assert [meanings_of(lexicon, acronym) for acronym in ("ZBC(Q&F)", "ZBC", "Q&F")] == [
        {"Zinc Board Chair for Quotas and Fees"},
        {"Zinc Board Chair"},
        {"Quotas and Fees"},
    ]


def test_an_adjective_in_capitals_is_no_unresolved_acronym(tmp_path):
    learned(tmp_path, [f"On day {day} click OK, unless the ZQ is NULL." for day in range(3)])
    mentions = spellout.Annotator.load(tmp_path / "model").annotate("Click OK if the ZQ is NULL.").mentions
    assert [mention.acronym for mention in mentions] == ["ZQ"]


def test_a_guess_at_an_acronym_that_nobody_uses_is_neither_counted_nor_listed(tmp_path):
    summary = spellout.learn(documents([*NAMED, *filler(60)]), tmp_path / "model", starter=False)
    annotator = spellout.Annotator.load(tmp_path / "model")
    assert (summary.meanings, glossary_entries(annotator)) == (0, [])
    assert [entry.state for entry in glossary_entries(annotator, "ZBR")] == ["guessed"]


@pytest.mark.parametrize(("times", "meanings"), [(1, 1), (6, 2)])
def test_a_near_miss_is_a_mistake_only_while_few_make_it(tmp_path, times, meanings):
    names = ["zinc bracket rack"] * 20 + ["zone bracket rack"] * times
    pages = [f"Bolt the {name} (ZBR) to the warehouse wall on day {day}." for day, name in enumerate(names)]
    assert len(meanings_of(learned(tmp_path, [*pages, *filler(60)]), "ZBR")) == meanings


def test_a_meaning_that_the_glossary_rejects_is_not_learned(tmp_path):
    (tmp_path / "terms.csv").write_text("acronym,meaning,state\nQF,Quota Forecasts,rejected\n")
    lexicon = learned(tmp_path, QF_PAGES, glossary=tmp_path / "terms.csv")
    assert meanings_of(lexicon, "QF") == {"quartz filter"}


def test_counts_and_both_popularities(tmp_path):
    lexicon = learned(tmp_path, QF_PAGES)
    names = ("definitions", "occurrences", "with_meaning", "with_acronym", "with_both", "with_both_by_chance")
    quartz, quota = (facts_of(lexicon, "QF", meaning) for meaning in ("quartz filter", "quota forecast"))
    assert [quartz[name] for name in names] == pytest.approx([1, 5, 3, 4, 2, 3 * 4 / 7])
    assert [quota[name] for name in names] == pytest.approx([1, 3, 3, 4, 1, 3 * 4 / 7])
    features = features_of(tmp_path, "The QF.")
    assert {m: (f["marginal_popularity"], f["conditional_popularity"]) for m, f in features.items()} == {
        "quartz filter": pytest.approx((5 / 8, 2 / 3), abs=0.001),
        "quota forecast": pytest.approx((3 / 8, 1 / 3), abs=0.001),
    }


def test_variants_merge_under_the_commonest_and_pool_their_counts(tmp_path):
    """Li et al.'s own example, in section 4.3."""
    forms = ["Certificate Authority"] * 3 + ["Cert Auth", "Certificate Authorities", "Cost Analysis"]
    lexicon = learned(tmp_path, [f"On day {day}, ask the {form} (CA)." for day, form in enumerate(forms)])
    assert meanings_of(lexicon, "CA") == {"Certificate Authority", "Cost Analysis"}
    table = lexicon.senses[lexicon.sense_for("CA", "Certificate Authority")].spellings
    assert {"certificate authority", "cert auth", "certificate authorities"} <= set(table)
    assert facts_of(lexicon, "CA", "Cert Auth")["definitions"] == 5
    assert features_of(tmp_path, "The CA.")["Certificate Authority"]["marginal_popularity"] == round(5 / 6, 3)
    annotation = spellout.Annotator.load(tmp_path / "model").annotate("Ask the Cert Auth (CA).")
    assert [mention.meaning for mention in annotation.mentions] == ["Certificate Authority"]
    assert annotation.definitions == [spellout.Definition("CA", "Cert Auth")]


def test_context_is_the_words_nearby_on_the_same_page(tmp_path):
    pages = [
        f"Faraway {'and ' * 20} rinse the quartz filter (QF) with vinegar {'and ' * 20} distant",
        "Budget the quota forecast (QF) for revenue",
        "Soak a quartz filter overnight",
        *filler(5),
    ]
    lexicon = learned(tmp_path, pages)
    quartz, quota = (
        set(lexicon.context_words(lexicon.sense_for("QF", m))) for m in ("quartz filter", "quota forecast")
    )
    assert quartz - {"quartz", "filter"} == {"rinse", "vinegar", "soak", "overnight"}
    assert quota - {"quota", "forecast"} == {"budget", "revenue"}


def test_neighbors_and_the_words_of_the_name_are_features(tmp_path):
    learned(tmp_path, ["Rinse quartz filter housing. The quartz filter (QF).", "The quota forecast (QF)."])
    features = features_of(tmp_path, "Rinse QF housing to save the quartz.")
    quartz, quota = features["quartz filter"], features["quota forecast"]
    for name in ("left_neighbor", "right_neighbor", "context_similarity"):
        assert quartz[name] > quota[name] == 0
    assert (quartz["full_name_percentage"], quota["full_name_percentage"]) == (0.5, 0)


def test_public_context_tells_meanings_that_no_document_spells_out(tmp_path):
    meanings = [
        PublicMeaning("QF", "quartz filter", 0.45, {"rinse": 1, "vinegar": 1}),
        PublicMeaning("QF", "quota forecast", 0.45, {"revenue": 1, "finance": 1}),
    ]
    write_public(tmp_path / "public", meanings)
    learned(tmp_path, ["Ask about the QF.", *filler(5)], public=[tmp_path / "public"])
    annotator = spellout.Annotator.load(tmp_path / "model")
    assert meaning_in(annotator, "Rinse the QF in vinegar.") == "quartz filter"
    assert meaning_in(annotator, "Finance wants revenue in the QF.") == "quota forecast"


def test_a_small_sample_still_finds_a_rare_definition_and_counts_every_document(tmp_path):
    pages = [*QF_PAGES, *filler(300)]
    result = mined(tmp_path, [{"body": page} for page in pages], sample_megabytes=0.002)
    assert len(result.tokens.pages) < 20
    quartz = facts_of(result.lexicon(), "QF", "quartz filter")
    assert [quartz[name] for name in ("definitions", "with_meaning", "with_acronym")] == [1, 3, 4]


def test_language_chooses_the_stop_words_and_lemmas(tmp_path):
    pages = ["A belső minőség (BM) és a házak.", *filler(5)]

    def context(language):
        return set(learned(tmp_path, pages, language=language).context_words(0))

    assert context("en") & {"és", "házak", "ház"} == {"és", "házak"}
    assert context("hu") & {"és", "házak", "ház"} == {"ház"}


def test_the_corpus_shows_which_tokens_in_capitals_are_words(tmp_path):
    pages = [
        "Read the BLURP in the ZBRQ, says the QF.",
        *(f"The blurp of day {n} is on the qf." for n in range(6)),
    ]
    learned(tmp_path, pages)
    mentions = spellout.Annotator.load(tmp_path / "model").annotate("A BLURP, a ZBRQ and a QF.").mentions
    assert [mention.acronym for mention in mentions] == ["ZBRQ", "QF"]


def test_only_acronyms_in_use_are_counted_beyond_the_sample(tmp_path, monkeypatch):
    asked, count = [], FileCorpus.count
    monkeypatch.setattr(FileCorpus, "count", lambda *given: asked.extend(given[1]) or count(*given))
    mined(
        tmp_path, [{"body": page} for page in (*QF_PAGES, *filler(300))], sample_megabytes=0.002, starter=True
    )
    assert {pair.acronym for pair in asked} == {"QF"}
