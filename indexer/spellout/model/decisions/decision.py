"""One decision on one meaning of an acronym."""

import dataclasses
import re
from dataclasses import dataclass
from typing import Literal, cast, get_args

MAX_ACRONYM_CHARACTERS = 40
MAX_MEANING_CHARACTERS = 300

State = Literal["approved", "rejected", "draft"]
# The acronym, the meaning in any case, and the section. A glossary has one decision for each.
Key = tuple[str, str, str]

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True)
class Decision:
    """Rejecting the meaning "" gives the acronym no meaning at all. A draft has no effect.

    An approval is one meaning among its rivals, unless it is for `always`: then only a definition in the
    document beats it. With a `section`, a decision holds only there, and outranks those that have none.
    `replaces` is the learned wording that this one corrects; what was learned about it still counts.
    """

    acronym: str
    meaning: str
    state: State
    description: str = ""
    url: str = ""
    always: bool = False
    section: str = ""
    replaces: str = ""

    @property
    def key(self) -> Key:
        return self.acronym, self.meaning.casefold(), self.section

    @property
    def scope(self) -> tuple[str, str]:
        """The decisions that share it are rivals."""
        return self.forms[-1], self.section

    @property
    def forms(self) -> tuple[str, ...]:
        """The acronyms that it applies to: one approved in lower case stands for the capitals too."""
        is_both = self.state == "approved" and self.acronym.islower()
        return (self.acronym, self.acronym.upper()) if is_both else (self.acronym,)

    @property
    def format(self) -> int:
        """The oldest format that can say it, so that older releases refuse only what they would misread."""
        return 2 if self.always or self.section or self.replaces else 1

    @property
    def subject(self) -> str:
        section = f" (in {self.section})" if self.section else ""
        return f"{self.acronym}: {self.meaning or 'every meaning'}{section}"

    def with_notes_of(self, other: "Decision") -> "Decision":
        """Where it has none of its own."""
        notes = ("description", "url", "replaces")
        return dataclasses.replace(self, **{n: getattr(self, n) or getattr(other, n) for n in notes})

    def cells(self) -> dict[str, object]:
        return dataclasses.asdict(self) | {"always": "yes" if self.always else "", "format": self.format}

    def fault(self) -> str | None:
        """What keeps this decision out of a glossary, if anything does."""
        if not self.acronym:
            return "the acronym is empty"
        if len(self.acronym) > MAX_ACRONYM_CHARACTERS:
            return f"the acronym is longer than {MAX_ACRONYM_CHARACTERS} characters"
        if self.state not in get_args(State):
            return f"the state {self.state!r} is not approved, rejected or draft"
        if not self.meaning and self.state != "rejected":
            return f"{self.acronym} has no meaning"
        if len(self.meaning) > MAX_MEANING_CHARACTERS:
            return f"the meaning of {self.acronym} is longer than {MAX_MEANING_CHARACTERS} characters"
        if _CONTROL.search("".join([*self.key, self.description, self.url, self.replaces])):
            return f"the entry for {self.acronym!r} holds a control character"
        return None

    def tidied(self) -> "Decision":
        """With single spaces and no line breaks, so that one decision is one line."""
        cells = (self.acronym, self.meaning, self.state.lower(), self.description, self.url, self.replaces)
        acronym, meaning, state, description, url, replaces = (" ".join(cell.split()) for cell in cells)
        always, section = self.always and state == "approved", self.section.strip()
        return Decision(acronym, meaning, cast(State, state), description, url, always, section, replaces)
