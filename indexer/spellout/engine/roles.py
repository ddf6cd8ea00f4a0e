"""Who may read which fields of an index, as either engine's security tells it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from spellout.engine.connection import Engine, Json
from spellout.engine.errors import NOT_OFFERED

PRIVILEGE = {
    "elasticsearch": "the cluster privilege read_security",
    "opensearch": "a role in plugins.security.restapi.roles_enabled",
}


@dataclass(frozen=True, slots=True)
class Rule:
    """One entry of a role. A field is seen if a pattern of `shown` matches it, and none of `hidden`."""

    indices: Sequence[str]
    shown: Sequence[str]
    hidden: Sequence[str]

    def hides(self, field: str) -> bool:
        return not _matches(self.shown, field) or _matches(self.hidden, field)


@dataclass(frozen=True, slots=True)
class Grant:
    """What one role or API key may see of an index. `holder` names it: "the role support"."""

    holder: str
    rules: Sequence[Rule]

    def hides(self, field: str) -> bool:
        """By any of its rules, as which of them counts depends on the name that a reader searches."""
        return any(rule.hides(field) for rule in self.rules)

    def shows(self, field: str) -> bool:
        return not all(rule.hides(field) for rule in self.rules)


def grants_on(engine: Engine, names: Collection[str]) -> list[Grant]:
    """The limited grants on any of these indices, aliases, data streams and patterns.

    None where the cluster has no security. Raises AccessError if these credentials may not read them.
    """
    read = _opensearch_roles if engine.kind == "opensearch" else _elasticsearch_roles
    grants = []
    for holder, rules in read(engine):
        own = [rule for rule in rules if any(_reaches(rule.indices, name) for name in names)]
        if any(rule.hidden or "*" not in rule.shown for rule in own):
            grants.append(Grant(holder, own))
    return grants


def _elasticsearch_roles(engine: Engine) -> Iterator[tuple[str, list[Rule]]]:
    def rules(role: Json) -> Iterator[Rule]:
        for entry in role.get("indices", ()):
            fields = entry.get("field_security", {"grant": ["*"]})
            yield Rule(entry["names"], fields.get("grant", ()), fields.get("except", ()))

    for name, role in engine.find("/_security/role", absent=NOT_OFFERED).items():
        # Elastic's own roles limit fields only in its own indices, whatever their patterns reach.
        if not role.get("metadata", {}).get("_reserved"):
            yield f"the role {name}", list(rules(role))
    keys = engine.find("/_security/api_key", params={"active_only": True}, absent=NOT_OFFERED)
    for key in keys.get("api_keys", ()):
        roles = (key.get("role_descriptors") or {}).values()
        yield f"the API key {key['name']}", [rule for role in roles for rule in rules(role)]


def _opensearch_roles(engine: Engine) -> Iterator[tuple[str, list[Rule]]]:
    def rule(entry: Json) -> Rule:
        fields = entry.get("fls") or ()
        hidden = [field[1:] for field in fields if field.startswith("~")]
        shown = [field for field in fields if not field.startswith("~")] or ["*"]
        masked = [field.partition("::")[0] for field in entry.get("masked_fields") or ()]
        return Rule(entry.get("index_patterns", ()), shown, hidden + masked)

    for name, role in engine.find("/_plugins/_security/api/roles", absent=NOT_OFFERED).items():
        yield f"the role {name}", [rule(entry) for entry in role.get("index_permissions", ())]


def _reaches(patterns: Sequence[str], name: str) -> bool:
    """`name` may end in a star. A regular expression or a user's attribute may stand for any index."""
    return any(
        pattern.startswith("/")
        or _matches([re.sub(r"\$\{.*?\}", "*", pattern)], name)
        or ("*" in name and _matches([name], pattern))
        for pattern in patterns
    )


def _matches(patterns: Sequence[str], name: str) -> bool:
    return any(
        re.fullmatch(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), name)
        for pattern in patterns
    )
