"""`annotate` as a real process: workers, signals, pipes and locales."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from tests.support.wiki import write_rows
from tests.unit.core.corpora import company_rows

PATIENCE = 120
ROWS = 4000


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    """More batches than are read ahead, and more output than a pipe holds."""
    return write_rows(tmp_path_factory.mktemp("rows") / "rows.jsonl", company_rows(ROWS))


@pytest.fixture
def start(company):
    @contextmanager
    def start(*arguments, stdout=subprocess.PIPE, **environment):
        with subprocess.Popen(
            [sys.executable, "-m", "spellout", *arguments, "--model", company / "model"],
            stdout=stdout,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""} | environment,
            start_new_session=True,
        ) as process:
            try:
                yield process
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)

    return start


def ending(process):
    """Waits for the workers too, since they hold the same pipes. Leaves out lines of progress."""
    stdout, stderr = process.communicate(timeout=PATIENCE)
    messages = [line for line in stderr.decode().splitlines() if not line.startswith("Annotating: ")]
    return process.returncode, stdout, messages


def test_two_workers_print_what_one_does_up_to_a_bad_line(start, rows, tmp_path):
    (tmp_path / "bad.jsonl").write_text('{"id": "last", "body": "A QF."}\n{"id"\n')
    command = ("annotate", rows, tmp_path / "bad.jsonl", "--workers")
    with start(*command, "1") as one, start(*command, "2") as two:
        status, stdout, [message] = ending(one)
        assert ending(two) == (status, stdout, [message])
    assert [json.loads(line)["id"] for line in stdout.splitlines()] == [*map(str, range(ROWS)), "last"]
    assert status == 1
    assert "bad.jsonl, line 2" in message


def test_ctrl_c_ends_every_process_in_silence(start, rows):
    # A test run in the background would pass on an ignored signal.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with start("annotate", rows, "--workers", "2") as process:
        signal.signal(signal.SIGINT, before)
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        status, _, messages = ending(process)
    assert (status, messages) == (130, [])


def test_a_reader_that_leaves_ends_annotate_in_silence(start, rows):
    with start("annotate", rows, "--workers", "2") as process:
        process.stdout.readline()
        process.stdout.close()
        status, _, messages = ending(process)
    assert (status, messages) == (1, [])


def test_a_reader_that_has_left_ends_a_short_command_in_silence(start):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe, start("explain", "A QF.", stdout=pipe) as process:
        assert ending(process) == (1, None, [])


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="this system has no /dev/full")
def test_a_full_disk_is_one_sentence(start):
    with Path("/dev/full").open("wb") as full, start("explain", "A QF.", stdout=full) as process:
        status, _, [message] = ending(process)
    assert status == 1
    assert message.startswith("Error: The disk is full;")


def test_a_killed_worker_is_one_sentence(start, rows):
    with start("annotate", rows, "--workers", "2") as process:
        process.stdout.readline()
        psutil.Process(process.pid).children()[0].kill()
        status, _, [message] = ending(process)
    assert status == 1
    assert message.startswith("Error: A worker was killed")


def test_workers_do_not_outlive_a_killed_parent(start, rows):
    with start("annotate", rows, "--workers", "2") as process:
        process.stdout.readline()
        assert len(psutil.Process(process.pid).children()) == 2
        process.kill()
        assert ending(process)[0] == -signal.SIGKILL


def test_results_are_utf_8_in_any_locale(start):
    with start("explain", "The Łódź Quality Board (ŁQB).", PYTHONIOENCODING="ascii") as process:
        assert ending(process)[1].decode().startswith("ŁQB: Łódź Quality Board")
