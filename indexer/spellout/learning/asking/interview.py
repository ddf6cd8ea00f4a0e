"""Tests a language model, asks it the open questions if it passes, and makes candidates of its answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from multiprocessing.pool import ThreadPool
from pathlib import Path
from threading import Event

from spellout.learning.asking.answers import (
    PASS_MARK,
    Answer,
    Transcript,
    read_transcripts,
    write_transcripts,
)
from spellout.learning.asking.endpoint import Endpoint, EndpointError, RefusedError
from spellout.learning.asking.questions import (
    INSTRUCTIONS,
    PHRASES,
    SCHEMA,
    SENTENCES,
    Question,
    open_questions,
    questions_of_the_test,
    read_reply,
)
from spellout.model.evidence import Evidence
from spellout.model.extending import extended
from spellout.model.lexicon import Lexicon
from spellout.model.model import Model
from spellout.model.public import PublicMeaning
from spellout.progress import Progress
from spellout.text.spellings import are_variants

TEST_QUESTIONS = 50
# With fewer, not even a model that gets all of them right reaches the pass mark.
FEWEST_TEST_QUESTIONS = 9
AT_ONCE = 4
_CHARACTERS_PER_TOKEN = 4
# By the number of meanings given, each one's share of the acronym's uses.
_SHARES = {0: (), 1: (1.0,), 2: (2 / 3, 1 / 3)}


@dataclass(frozen=True)
class Ask:
    """`limit` is how many of the most doubtful acronyms are to have an answer, old or new."""

    endpoint: Endpoint
    limit: int


class Interview:
    """Says what it would send, and sends nothing until `hold`."""

    def __init__(
        self, ask: Ask, folder: Path, lexicon: Lexicon, evidence: Evidence, progress: Progress
    ) -> None:
        self._endpoint, self._folder, self._progress = ask.endpoint, folder, progress
        self._others = read_transcripts(folder)
        own = self._transcript = self._others.pop(ask.endpoint.model, Transcript())
        unasked = [q for q in questions_of_the_test(lexicon, evidence) if q.acronym not in own.marks]
        self.test = unasked[: max(0, TEST_QUESTIONS - len(own.marks))]
        self.questions = [
            q for q in open_questions(lexicon, evidence)[: ask.limit] if not current_answer(own, q)
        ]
        if len(own.marks) + len(self.test) < FEWEST_TEST_QUESTIONS:
            self.test, self.questions = [], []
            progress.note(
                f"Warning: the documents define too few acronyms to test {ask.endpoint.model}, "
                f"so it is asked nothing; the test needs {FEWEST_TEST_QUESTIONS}."
            )
            return
        if not (self.test or own.has_passed):
            self.questions = []
        characters = sum(len(INSTRUCTIONS) + len(q.text) for q in (*self.test, *self.questions))
        progress.note(
            f"To send to {ask.endpoint.model} at {ask.endpoint.place}: {len(self.test):,} questions to test "
            f"it and, if it passes, {len(self.questions):,} more; about "
            f"{characters // _CHARACTERS_PER_TOKEN:,} tokens. Each has an acronym, and up to {SENTENCES} "
            f"sentences and {PHRASES} phrases from the documents."
        )

    def hold(self) -> None:
        name, own = self._endpoint.model, self._transcript
        try:
            for question, answer in self._answers(self.test, "Testing the language model"):
                own.marks[question.acronym] = question.mark(answer)
            if own.marks:
                self._progress.note(_verdict(name, own))
            for question, answer in self._answers(self.questions if own.has_passed else [], "Asking it"):
                own.answers[question.acronym] = answer
        except EndpointError as error:
            self._progress.note(f"Warning: {error}. Learning goes on with the answers so far.")
        finally:
            # Also after Ctrl-C, since answers cost money.
            if own.marks:
                write_transcripts(self._folder, self._others | {name: own})

    def _answers(self, questions: Sequence[Question], step: str) -> Iterator[tuple[Question, Answer]]:
        """Yields every answer that came, and then raises the first failure that would hit any question."""
        if not questions:
            return
        stop, failures = Event(), list[EndpointError]()

        def ask(question: Question) -> Answer | None:
            try:
                if not stop.is_set():
                    return read_reply(question, self._endpoint.reply(INSTRUCTIONS, question.text, SCHEMA))
            except EndpointError as error:
                failures.append(error)
                if not isinstance(error, RefusedError):
                    stop.set()
            return None

        # Unlike an executor, this pool lets Ctrl-C end the program while a request is waiting.
        with ThreadPool(AT_ONCE) as threads:
            answers = self._progress.track(threads.imap(ask, questions), step, len(questions))
            yield from ((q, answer) for q, answer in zip(questions, answers, strict=True) if answer)
        if fatal := [error for error in failures if not isinstance(error, RefusedError)]:
            raise fatal[0]
        if failures:
            self._progress.note(f"Warning: {len(failures):,} questions were refused: {failures[0]}.")


def _verdict(name: str, transcript: Transcript) -> str:
    (right, count), (low, high) = transcript.score, transcript.interval
    figures = (
        f"it gave a usable answer to {count} of {len(transcript.marks)} questions, and {right} were right "
        f"(precision {low:.2f} to {high:.2f}, with 95% confidence)"
    )
    if transcript.has_passed:
        return f"{name} passed the test: {figures}."
    return f"Warning: {name} failed the test, and changes nothing: {figures}. It needs at least {PASS_MARK}."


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
