"""Progress, notes and warnings on stderr: bars on a terminal, plain lines in a log."""

import sys
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from spellout.errors import InputError
from spellout.progress import Advance, Progress

SECONDS_BETWEEN_LOG_LINES = 10
_DIRECTION_OVERRIDES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def note(message: str) -> None:
    """It may quote a document or the engine."""
    print(*map(harmless, message.split("\n")), sep="\n", file=sys.stderr)


def harmless(text: str) -> str:
    """The same length, without the characters that would steer a terminal."""
    return "".join(
        "\N{REPLACEMENT CHARACTER}"
        if unicodedata.category(character) in ("Cc", "Cs")
        or unicodedata.bidirectional(character) in _DIRECTION_OVERRIDES
        else character
        for character in text
    )


class ConsoleProgress(Progress):
    @contextmanager
    def step(self, description: str, total: int | None = None) -> Iterator[Advance]:
        with (_bar if sys.stderr.isatty() else _log_lines)(description, total) as advance:
            yield advance

    def note(self, message: str) -> None:
        note(message)


@contextmanager
def _bar(description: str, total: int | None) -> Iterator[Advance]:
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.TextColumn("{task.description:<32}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
    ) as bars:
        task = bars.add_task(description, total=total)
        yield lambda amount: bars.advance(task, amount)
        done = bars.tasks[0].completed or 1
        bars.update(task, total=done, completed=done)


@contextmanager
def _log_lines(description: str, total: int | None) -> Iterator[Advance]:
    done = 0
    started = logged = time.monotonic()

    def log() -> None:
        amount = f"{done:,}/{total:,}" if total else f"{done:,}" if done else "done"
        print(f"{description}: {amount} ({time.monotonic() - started:.0f} s)", file=sys.stderr)

    def advance(amount: int) -> None:
        nonlocal done, logged
        done += amount
        if time.monotonic() - logged >= SECONDS_BETWEEN_LOG_LINES:
            logged = time.monotonic()
            log()

    yield advance
    log()


class Unreadable:
    """Reports each unreadable file once, however many passes meet it, and lets the command go on."""

    def __init__(self) -> None:
        self._reported: set[str] = set()

    def __call__(self, error: InputError) -> None:
        if str(error) not in self._reported:
            self._reported.add(str(error))
            note(f"Warning: {error}")

    def exit_if_any(self) -> None:
        if count := len(self._reported):
            files = "1 file" if count == 1 else f"{count:,} files"
            raise InputError(
                f"{files} could not be read to the end, and all others were; "
                "mend or remove what is named above and run the command again."
            )
