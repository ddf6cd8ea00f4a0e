"""Writes docs/commands.md from the real --help: python -m tests.support.command_reference"""

from collections import Counter
from pathlib import Path
from textwrap import fill

from spellout.cli.main import command_tree

PAGE = Path(__file__).resolve().parents[2] / "docs" / "commands.md"
_WIDTH = 115
_SHARED_FROM = 3
_INTRODUCTION = """\
# Commands

<!-- Generated from --help by `python -m tests.support.command_reference`; edit the commands instead. -->

Results go to standard output, in UTF-8. Progress and warnings go to standard error. Options come after
the command's name. DOCS are files or folders, and `-` is standard input. INDEX is an index, alias, pattern or
data stream.

| Exit status | Means |
|---|---|
| 0 | Success. |
| 1 | Failure, with one sentence that names the cause and the remedy; or the output's reader went away. |
| 2 | Wrong usage, such as an unknown option. |
| 130 | Ctrl-C. |
"""


def contexts(command=None, name="spellout", parent=None):
    """One for each command and group, the root first."""
    command = command or command_tree()
    context = command.context_class(command, parent, name)
    yield context
    for child in command.list_commands(context) if hasattr(command, "commands") else ():
        yield from contexts(command.commands[child], child, context)


def page():
    commands = [context for context in contexts() if not hasattr(context.command, "commands")]
    uses = Counter(row for context in commands for row in options(context))
    shared = [row for row, count in uses.items() if count >= _SHARED_FROM]
    sections = (section(context, shared) for context in commands)
    return "\n".join([_INTRODUCTION, table(shared, "Shared option"), *sections])


def options(context):
    for option in context.command.params:
        if option.param_type_name == "option" and (record := option.get_help_record(context)):
            yield tuple(" ".join(cell.split()).replace("|", r"\|") for cell in record)


def section(context, shared):
    rows = list(options(context))
    usage = [context.command_path, *context.command.collect_usage_pieces(context)[1:]]
    usage += [f"[{row[0].split()[0]}]" for row in rows if row in shared]
    own = [row for row in rows if row not in shared]
    text = fill(" ".join(context.command.help.split()), _WIDTH, break_on_hyphens=False)
    heading = context.command_path.removeprefix("spellout ")
    return f"## {heading}\n\n`{' '.join(usage)}`\n\n{text}\n" + (f"\n{table(own, 'Option')}" if own else "")


def table(rows, heading):
    return f"| {heading} | Does |\n|---|---|\n" + "".join(f"| `{name}` | {text} |\n" for name, text in rows)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
