"""Tests a language model, and asks it the open questions if it passes. A failure costs only its answers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from spellout.learning.asking.proposals import current_answer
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
from spellout.model.lexicon import Lexicon
from spellout.progress import Progress

TEST_QUESTIONS = 50
# With fewer, not even a model that gets all of them right reaches the pass mark.
FEWEST_TEST_QUESTIONS = 9
AT_ONCE = 4
_CHARACTERS_PER_TOKEN = 4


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
