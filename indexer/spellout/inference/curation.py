"""The user's decisions, laid over the model without learning again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spellout.inference.answer import Answer, abstention
from spellout.model.decisions import Decision
from spellout.model.lexicon import Lexicon
from spellout.ranking.features import Table
from spellout.text.spellings import meaning_key, name_words

# The context similarity from which a rival that the company uses keeps a document from an approved meaning.
CLEAR_CONTEXT = 0.08
# A runner-up replaces a rejected winner only if nearly everybody means it.
SAFE_RUNNER_UP = 0.8


@dataclass
class Ruling:
    """All decisions on one acronym. Approved meanings come with their sense, where the model has it."""

    approved: list[tuple[Decision, int | None]] = field(default_factory=list)
    rejected_keys: set[str] = field(default_factory=set)
    rejected_senses: set[int] = field(default_factory=set)

    def forbids(self, meaning: str, sense: int | None) -> bool:
        """A rejection without a meaning covers all but the approved.

        Rejecting one spelling and approving another only renames a meaning.
        """
        is_rejected = (
            not self.rejected_keys.isdisjoint(["", meaning_key(meaning)]) or sense in self.rejected_senses
        )
        return is_rejected and self.approval(meaning, sense) is None

    def rejects_spelling(self, phrase: str) -> bool:
        return meaning_key(phrase) in self.rejected_keys and self.approval(phrase, None) is None

    def approval(self, meaning: str, sense: int | None) -> Decision | None:
        for decision, own in self.approved:
            if meaning_key(decision.meaning) == meaning_key(meaning) or (own is not None and own == sense):
                return decision
        return None

    def on_definition(self, defined: Answer) -> Answer:
        meaning = defined.meaning or ""
        if self.forbids(meaning, defined.sense):
            return abstention("the glossary rejects the meaning that the document gives")
        approval = self.approval(meaning, defined.sense)
        return defined._replace(meaning=approval.meaning) if approval else defined

    def overrule(self, answer: Answer, ranked: Sequence["Ranked"], words: Sequence[str]) -> Answer:
        """`answer` is the model's; `ranked` its candidates, the one it chose first."""
        allowed = [c for c in ranked if not self.forbids(c.meaning, c.sense)]
        first = ranked[0] if ranked and ranked[:1] == allowed[:1] else None
        if self.approved:
            approved = [c for c in allowed if self.approval(c.meaning, c.sense)]
            to_beat = max((c.context for c in approved), default=0)
            if (
                first
                and first not in approved
                and first.is_the_companys
                and first.context > max(to_beat, CLEAR_CONTEXT)
            ):
                return answer
            return self._among_approved(answer, approved, words)
        if first or not (ranked or "" in self.rejected_keys):
            return answer
        if allowed and allowed[0].public_popularity >= SAFE_RUNNER_UP:
            best = allowed[0]
            return Answer(best.meaning, best.public_popularity, "public", "its rival is rejected", best.sense)
        return abstention("the glossary rejects the likeliest meaning")

    def _among_approved(self, answer: Answer, ranked: Sequence["Ranked"], words: Sequence[str]) -> Answer:
        if len(self.approved) == 1:
            return _approved(*self.approved[0], 1.0, "the glossary approves it")
        present = set(name_words(" ".join(set(words))))
        overlaps = [
            len(present.intersection(name_words(f"{d.meaning} {d.description}"))) for d, _ in self.approved
        ]
        most, second = sorted(overlaps, reverse=True)[:2]
        by_words = self.approved[overlaps.index(most)] if most > second else None
        is_model_sure = answer.meaning is not None and ranked and answer.sense == ranked[0].sense
        # The model knows no context for a meaning that was added by hand, so its own words speak for it.
        if by_words and (not is_model_sure or (by_words[1] is None and ranked[0].context < CLEAR_CONTEXT)):
            return _approved(*by_words, (most + 1) / (most + second + 2), "the document has its words")
        if is_model_sure and (decision := self.approval(ranked[0].meaning, ranked[0].sense)):
            return _approved(
                decision, answer.sense, answer.confidence, "it is the likeliest approved meaning"
            )
        return abstention("the document does not choose among the approved meanings", answer.confidence)


@dataclass(frozen=True)
class Ranked:
    meaning: str
    sense: int
    context: float
    public_popularity: float
    is_the_companys: bool

    @classmethod
    def of(cls, table: Table, row: int, lexicon: Lexicon) -> "Ranked":
        number = int(table.sense[row])
        sense, columns = lexicon.senses[number], table.columns
        context = max(
            columns[name][row] for name in ("context_similarity", "document_similarity", "spelled_out")
        )
        return cls(
            sense.meaning,
            number,
            float(context),
            round(float(columns["public_popularity"][row]), 3),
            sense.source != "public",
        )


def rulings(decisions: Iterable[Decision], lexicon: Lexicon) -> dict[str, Ruling]:
    found: dict[str, Ruling] = {}
    for decision in decisions:
        if decision.state == "draft":
            continue
        ruling = found.setdefault(decision.acronym, Ruling())
        sense = lexicon.sense_for(decision.acronym, decision.meaning)
        if decision.state == "rejected":
            ruling.rejected_keys.add(meaning_key(decision.meaning))
            if sense is not None:
                ruling.rejected_senses.add(sense)
        elif not ruling.approval(decision.meaning, sense):
            ruling.approved.append((decision, sense))
    return found


def _approved(decision: Decision, sense: int | None, confidence: float, reason: str) -> Answer:
    return Answer(decision.meaning, round(confidence, 3), "glossary", reason, sense)
