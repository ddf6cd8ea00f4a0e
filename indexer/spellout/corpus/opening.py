"""Opening a user's file, and the sentence for each way in which that fails."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from spellout.errors import InputError

MAX_WHOLE_FILE_BYTES = 256 * 2**20

# A row of a file, after its place for messages: "line 3" or "item 3".
Row = tuple[str, dict[str, Any]]


def format_of(path: Path) -> str:
    """The ending that names the format: ".csv" for both "a.CSV" and "a.csv.gz"."""
    name = path.name.lower().removesuffix(".gz")
    # Apple Mail exports a folder that holds a file with this name.
    return ".mbox" if name == "mbox" else Path(name).suffix


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it ends in .gz. A failure to read them becomes an InputError."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            yield cast(IO[bytes], stream)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a complete gzip file; compress or copy it again.") from error
    except OSError as error:
        raise cannot_open(path, error) from error


def cannot_open(path: Path | str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{path} does not exist; check the path.")
    return InputError(f"{path} cannot be read ({error.strerror}); check the path and its permissions.")


def read_whole(stream: IO[bytes], name: str) -> bytes:
    """For formats that cannot be read a piece at a time."""
    content = bytearray()
    while piece := stream.read(2**20):
        content += piece
        if len(content) > MAX_WHOLE_FILE_BYTES:
            raise too_large(name)
    return bytes(content)


def too_large(name: str) -> InputError:
    return InputError(
        f"{name} is over the limit of {MAX_WHOLE_FILE_BYTES // 2**20} MiB for a file that is read whole; "
        "split it, or convert it to JSON Lines."
    )


def decode(content: bytes, name: str, line: int = 1) -> str:
    """`line` is the number of the line on which `content` starts."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(f"{name}, line {line}: the text is not UTF-8; save the file as UTF-8.") from error
    if "\0" in text:
        line += text.count("\n", 0, text.index("\0"))
        raise InputError(
            f"{name}, line {line}: NUL bytes mean binary data or UTF-16; save the file as UTF-8."
        )
    return text


def read_text(path: Path) -> str:
    with opened(path) as stream:
        return decode(read_whole(stream, str(path)), str(path))
