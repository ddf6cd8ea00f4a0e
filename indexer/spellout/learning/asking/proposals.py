"""The stored answers of a language model that passed its test, as candidates in a model."""

from collections.abc import Mapping
from dataclasses import replace

from spellout.learning.asking.answers import Answer, Transcript
from spellout.learning.asking.questions import Question, open_questions
from spellout.model.evidence import Evidence
from spellout.model.extending import extended
from spellout.model.model import Model
from spellout.model.public import PublicMeaning
from spellout.text.spellings import are_variants

# By the number of meanings given, each one's share of the acronym's uses.
_SHARES = {0: (), 1: (1.0,), 2: (2 / 3, 1 / 3)}


def current_answer(transcript: Transcript, question: Question) -> Answer | None:
    """A meaning that was copied from a document lapses with that document, which may be restricted by now."""
    answer = transcript.answers.get(question.acronym)
    if answer and all(question.holds(each.meaning) for each in answer.proposals if each.is_copied):
        return answer
    return None


def with_proposals(model: Model, evidence: Evidence, transcripts: Mapping[str, Transcript]) -> Model:
    """Those of the last language model that passed. Marks what it calls no acronym in `evidence`.

    Each weighs as a public meaning would whose share of uses is the language model's precision. The counts in
    `evidence` stay as they were without proposals, so that the review queue still leads curators to them.
    """
    if not (passed := [pair for pair in transcripts.items() if pair[1].has_passed]):
        return model
    name, transcript = passed[-1]
    lexicon, new = model.lexicon, []
    senses, popularity = list(lexicon.senses), lexicon.facts.public_popularity.copy()
    is_attested = lexicon.facts.is_attested
    for question in open_questions(lexicon, evidence):
        acronym, answer = question.acronym, current_answer(transcript, question) or Answer([])
        evidence.acronyms[acronym].is_no_acronym = answer.is_no_acronym
        for proposal, share in zip(answer.proposals, _SHARES[len(answer.proposals)], strict=True):
            weight, rivals = transcript.precision * share, lexicon.senses_of.get(acronym, ())
            same = next((n for n in rivals if are_variants(proposal.meaning, senses[n].meaning)), None)
            if same is None:
                # A word that no document has now could only have come from one that is gone.
                words = [word for word in proposal.context if word in lexicon.vocabulary.term_of]
                new.append(PublicMeaning(acronym, proposal.meaning, weight, dict.fromkeys(words, 1.0)))
            elif not is_attested[same]:
                senses[same], popularity[same] = senses[same]._replace(source="proposed"), weight
    lexicon = replace(lexicon, senses=senses, facts=lexicon.facts._replace(public_popularity=popularity))
    return replace(model, lexicon=extended(lexicon, new, "proposed"), proposed_by=name)
