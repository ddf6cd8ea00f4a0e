"""JSON objects that remember how they were written.

Parsing and serialising again would change a user's document: 1.10 becomes 1.1, and a keyword field
no longer matches it. So a document is written back as the text that was read, with one member changed.
The standard library's parser tells where a value ends, and takes big integers and lone surrogates.
"""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

_value_at = json.JSONDecoder().raw_decode
_serialise = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode
# Enough for text that has been parsed once, and so is known to be JSON.
_PUNCTUATION = re.compile(r"[ \t\n\r,:]*")
# A quote inside a string has a backslash before it, so this matches only the end of a key.
_SOURCE_KEY = re.compile(r'"_source"\s*:\s*(?=\{)')


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


class Verbatim(dict[str, Any]):
    """A parsed object, and its `text` from brace to brace. Do not change it in place."""

    __slots__ = ("text",)

    def __init__(self, parsed: Mapping[str, Any], text: str) -> None:
        super().__init__(parsed)
        self.text = text

    @classmethod
    def at(cls, text: str, start: int = 0) -> "Verbatim":
        """The object whose opening brace is at `start`."""
        parsed, end = _value_at(text, start)
        return cls(parsed, text[start:end])

    @classmethod
    def of(cls, parsed: Mapping[str, Any]) -> "Verbatim":
        return parsed if isinstance(parsed, Verbatim) else cls(parsed, dumps(parsed))

    @property
    def line(self) -> str:
        """For a bulk request. A line feed can stand only between tokens, where a space means the same."""
        return self.text.replace("\n", " ")

    def inner(self, key: str) -> "Verbatim":
        """The value of a member that is an object."""
        member = self._member(key)
        return Verbatim(self[key], self.text[member.value_start : member.end])

    def with_member(self, key: str, value: Any) -> "Verbatim":
        """In the place of the key's present value, or else last."""
        if key in self:
            member = self._member(key)
            text = self.text[: member.value_start] + dumps(value) + self.text[member.end :]
        else:
            text = f"{self.text[:-1]}{',' if self else ''}{dumps(key)}:{dumps(value)}}}"
        return Verbatim({**self, key: value}, text)

    def without(self, key: str) -> "Verbatim":
        """Undoes the adding of a member, to the byte."""
        if key not in self:
            return self
        member = self._member(key)
        head, tail = self.text[: member.start], self.text[member.end :]
        text = head.rpartition(",")[0] + tail if "," in head else head + tail.replace(",", "", 1)
        return Verbatim({name: value for name, value in self.items() if name != key}, text)

    def _member(self, key: str) -> _Member:
        # Of two with one key, parsers keep the last.
        return [member for member in self._members() if member.key == key][-1]

    def _members(self) -> Iterator[_Member]:
        text, end = self.text, 1
        while text[start := _next_value(text, end)] != "}":
            key, end = _value_at(text, start)
            value_start = _next_value(text, end)
            _, end = _value_at(text, value_start)
            yield _Member(key, start, value_start, end)


def dumps(value: Any) -> str:
    """Compact. Half of a surrogate pair has no UTF-8 form, so it becomes the escape that it came from."""
    return _serialise(value).encode(errors="backslashreplace").decode()


def items(array: str) -> Iterator[str]:
    """The text of each item of an array that is known to be JSON."""
    end = array.index("[") + 1
    while array[start := _next_value(array, end)] != "]":
        _, end = _value_at(array, start)
        yield array[start:end]


def parse_answer(text: str) -> Any:
    """An engine's answer, in which each _source is Verbatim. It is, unless `filter_path` was asked for."""
    envelope, sources, end = [], [], 0
    while key := _SOURCE_KEY.search(text, end):
        try:
            sources.append(Verbatim.at(text, key.end()))
        except RecursionError:
            raise json.JSONDecodeError("Nested too deeply", text, key.end()) from None
        # Engines write no bare NaN, so it can hold each source's place.
        envelope += [text[end : key.end()], "NaN"]
        end = key.end() + len(sources[-1].text)
    sources.reverse()
    return json.loads("".join([*envelope, text[end:]]), parse_constant=lambda name: _taken(sources, name))


def _taken(sources: list[Verbatim], constant: str) -> Verbatim:
    if not sources:
        raise ValueError(f"{constant} is not JSON")
    return sources.pop()


def _next_value(text: str, position: int) -> int:
    skipped = _PUNCTUATION.match(text, position)
    return skipped.end() if skipped else position
