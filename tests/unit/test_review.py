"""The order of the review queue and of lookup results."""

from spellout.glossary.entries import GlossaryEntry
from spellout.service.review import Review


def entry(acronym, meaning, state="learned", *, documents=10, share=1.0, certainty=0.5):
    return GlossaryEntry(acronym, meaning, state, "corpus", share, documents, certainty=certainty)


def queued(entries, unresolved=()):
    return [(question.acronym, question.meaning) for question in Review(entries, unresolved).queue]


def test_the_most_used_and_least_certain_come_first():
    entries = [
        entry("AA", "used and sure", documents=100, certainty=0.9),
        entry("BB", "rare and unsure", documents=2),
        entry("CC", "used and unsure", documents=100),
    ]
    assert [acronym for acronym, _ in queued(entries, [("DD", 30)])] == ["CC", "DD", "AA", "BB"]


def test_what_is_decided_or_never_used_is_not_asked():
    entries = [
        entry("AA", "settled", "approved"),
        entry("AA", "public rival", "public"),
        entry("AA", "learned rival"),
        entry("BB", "unused", "public", documents=0),
        entry("CC", "", "rejected"),
    ]
    assert queued(entries, [("CC", 10)]) == [("AA", "learned rival")]


def test_drafts_and_acronyms_left_without_a_meaning_are_asked():
    entries = [entry("AA", "wrong", "rejected"), entry("BB", "proposed", "draft", share=0, certainty=1)]
    assert queued(entries) == [("AA", None), ("BB", "proposed")]


def test_lookup_puts_the_acronym_before_prefixes_and_meanings():
    review = Review(
        [
            entry("ISP", "internet service provider", documents=99),
            entry("RT", "response time", documents=90),
            entry("SPF", "sender policy framework", documents=50),
            entry("SP", "service pack", documents=1),
        ],
        [],
    )
    assert [article.acronym for article in review.search("sp")] == ["SP", "SPF", "RT"]
    assert [article.acronym for article in review.search("ISPs")] == ["ISP"]


def test_an_acronym_with_only_guesses_is_asked_as_unresolved():
    assert queued([entry("ZBR", "Zinc Bracket Registry", "guessed")]) == [("ZBR", None)]
