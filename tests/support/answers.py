"""What the present version of the rules answers. To renew the record: python -m tests.support.answers

Nothing is learned here and confidences may differ a little, so every machine gives the same result.
To cover a new rule, add a row that has only a "text" to the record, and renew it.
"""

import hashlib
import json
import sys
from pathlib import Path

from spellout import Annotator, Document
from spellout.indexed.fields import index_fields
from spellout.inference.identity import RULES_VERSION
from spellout.model.starter import STARTER_FOLDER, read_rows

RECORD = Path(__file__).with_name("answers.jsonl")
TRAINED = Path(__file__).parents[1] / "stored/format-2/model"
TOLERANCE = 0.015


def recorded():
    header, *rows = map(json.loads, RECORD.read_text(encoding="utf-8").splitlines())
    return header, rows


def present(rows):
    """A row marked "trained" is answered by a stored model, the others by the starter glossary."""
    starter = json.dumps(sorted(row for path in STARTER_FOLDER.glob("*.tsv") for row in read_rows(path)))
    header = {"rules": RULES_VERSION, "starter": hashlib.sha256(starter.encode()).hexdigest()[:12]}
    annotators, answered = {False: Annotator.load(), True: Annotator.load(TRAINED)}, []
    for row in rows:
        document = Document("", {"body": row["text"]}, row.get("section"))
        [fields] = index_fields(annotators[row.get("trained", False)], [document])
        confidences = [mention.pop("confidence") for mention in fields["mentions"]]
        fields = {name: value for name, value in fields.items() if value and name not in ("model", "digest")}
        answered.append(row | {"fields": json.loads(json.dumps(fields)), "confidences": confidences})
    return header, answered


def changes(was, now):
    """The recorded texts whose answers differ, and the starter glossary if it does."""

    def is_same(old, new):
        pairs = zip(old["confidences"], new["confidences"], strict=True)
        return old["fields"] == new["fields"] and all(abs(a - b) <= TOLERANCE for a, b in pairs)

    pairs = zip(was[1], now[1], strict=True)
    changed = [old["text"] for old, new in pairs if "fields" in old and not is_same(old, new)]
    return changed + ["(the starter glossary)"] * (was[0]["starter"] != now[0]["starter"])


def renew():
    was = recorded()
    header, rows = now = present(was[1])
    if header["rules"] <= was[0]["rules"] and (changed := changes(was, now)):
        sys.exit(f"Answers changed, as for {changed[0]!r}. Raise RULES_VERSION first.")
    lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in (header, *rows))
    RECORD.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    renew()
