"""E-mail: one message, or a mailbox of them. Attachments are left out."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.errors import MessageError
from email.message import EmailMessage
from typing import IO, Any, cast

import webencodings

from spellout.corpus.opening import Row, decode
from spellout.errors import InputError
from spellout.text.readable.html import page_text

# Not every program escapes a sentence that starts with "From", so a separator must have a time or be bare.
_SEPARATOR = re.compile(rb"From (?:\s*$|.{0,300}? \w{3} +\d\d? +\d\d?:\d\d)")
_ENCODED_WORD = re.compile(r"(?<==\?)[^\s?*]+(?=[^\s?]*\?[BbQq]\?)")


class MailboxError(InputError):
    """Some messages of a mailbox cannot be read. Its owner can seldom mend them."""


def mbox_rows(stream: IO[bytes], name: str) -> Iterator[Row]:
    """A faulty message is left out, and named once all the others have been read."""
    faults, number = [], 0
    for number, message in enumerate(_messages(stream), 1):
        try:
            yield f"message {number}", message_row(message, f"{name}, message {number}")
        except InputError as error:
            faults.append(str(error))
    if faults:
        raise MailboxError(f"{faults[0]} Messages left out: {len(faults):,} of {number:,}.")


def _messages(stream: IO[bytes]) -> Iterator[bytes]:
    # The standard library's mailbox module opens the file for writing and cannot read a stream.
    lines: list[bytes] = []
    for line in (line for piece in stream for line in piece.splitlines(keepends=True)):
        if lines and _SEPARATOR.match(line):
            yield b"".join(lines)
            lines.clear()
        if lines or not line.isspace():
            lines.append(line[1:] if line.startswith(b">From ") else line)
    if lines:
        yield b"".join(lines)


def message_row(content: bytes, place: str) -> dict[str, Any]:
    content = content.removeprefix(b"\xef\xbb\xbf").lstrip()
    message = email.message_from_bytes(content, policy=email.policy.default)
    if not message.keys():
        raise InputError(
            f"{place} has no e-mail headers; save the message as .eml, or rename the file to .txt."
        )
    try:
        body = _text(message, place)
        sent = getattr(message["date"], "datetime", None)
        details = {
            # Unlike a position, it stays the same when other messages leave the mailbox.
            "id": str(message["message-id"] or "").strip("<> "),
            "from": _header(message, "from", place),
            "date": sent.isoformat() if sent else "",
        }
        subject = _header(message, "subject", place).strip()
    except (LookupError, ValueError, AttributeError, MessageError) as error:
        raise InputError(f"{place} is a malformed e-mail ({error}); export it again or remove it.") from error
    return {"title": subject, "body": body} | {key: value for key, value in details.items() if value}


def _header(message: EmailMessage, name: str, place: str) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    header = message.policy.header_fetch_parse(name, _ENCODED_WORD.sub(lambda label: _codec(label[0]), raw))
    # The library puts replacement marks for the bytes that it cannot decode, and has no strict mode.
    if "\ufffd" in header:
        raise _wrong_charset(f"{place}: the {name} line is not in UTF-8 or a character set of its own")
    return str(header)


def _codec(charset: str) -> str:
    """Mail programs write more than they name, as web pages do: "iso-8859-1" means Windows-1252."""
    as_browsers_read = webencodings.lookup(charset)
    name = str(as_browsers_read.codec_info.name) if as_browsers_read else charset
    return "gb18030" if name == "gbk" else name


def _wrong_charset(fault: str) -> InputError:
    return InputError(f"{fault}; correct the charset that the message names, or save it again as UTF-8.")


def _text(part: EmailMessage, place: str) -> str:
    """What a mail program shows. A picture in the middle of a message cuts its text into several parts."""
    if part.is_attachment():
        return ""
    if part.get_content_maintype() == "multipart":
        if not part.is_multipart():
            raise ValueError("the boundary between its parts is missing")
        texts = filter(None, (_text(cast(EmailMessage, inner), place) for inner in part.iter_parts()))
        return next(texts, "") if part.get_content_subtype() == "alternative" else "\n\n".join(texts)
    if part.get_content_type() not in ("text/plain", "text/html"):
        return ""
    payload = part.get_payload(decode=True)
    assert isinstance(payload, bytes)
    charset = part.get_content_charset()
    try:
        text = payload.decode(_codec(charset)) if charset else decode(payload, f"{place}, body")
    except UnicodeDecodeError as error:
        raise _wrong_charset(f"{place}: the body is not in {charset}") from error
    text = re.sub(r"\r\n?", "\n", text)
    if str(part.get_param("format")).lower() == "flowed":
        text = _unwrapped(text, keeps_space=str(part.get_param("delsp")).lower() != "yes")
    return page_text(text)[1] if part.get_content_subtype() == "html" else text.strip()


def _unwrapped(flowed: str, *, keeps_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next, if that is quoted as deeply."""
    pieces: list[str] = []
    open_depth = None
    for line in flowed.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth:
            pieces.append("\n" + ">" * depth + " " * bool(depth))
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words if keeps_space or open_depth is None else words[:-1])
    return "".join(pieces)
