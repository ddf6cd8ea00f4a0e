"""The `spellout` command, and the one place where an error becomes a sentence and an exit status."""

import errno
import gc
import io
import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from spellout.cli import (
    annotate,
    dashboards,
    demo,
    evaluate,
    glossary,
    learn,
    local,
    public,
    reindex,
    search,
    serve,
    setup,
    status,
)
from spellout.errors import SpelloutError

COMMANDS_BY_TASK = {
    "Get started, in this order": ("setup", "run"),
    "Try it": ("demo", "search", "explain", "annotate", "evaluate", "mcp", "local"),
    "Improve the meanings": ("learn", "glossary", "public", "rollback"),
    "Operate": ("status", "serve", "reindex", "index", "plugin", "pause", "resume", "teardown", "dashboards"),
}


def _summary(command: Any) -> str:
    return " ".join((command.help or "").partition("\n\n")[0].split())


class _ByTask(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return [name for names in COMMANDS_BY_TASK.values() for name in names]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for task, names in COMMANDS_BY_TASK.items():
            with formatter.section(task):
                formatter.write_dl([(name.ljust(width), _summary(self.commands[name])) for name in names])


app = typer.Typer(
    cls=_ByTask,
    help="Learn what a company's acronyms mean, and index the meanings in Elasticsearch or OpenSearch.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for commands in (demo, learn, annotate, serve, setup, status, search, reindex, evaluate):
    app.add_typer(commands.app)
app.add_typer(glossary.app, name="glossary")
app.add_typer(public.app, name="public")
app.add_typer(dashboards.app, name="dashboards")
app.add_typer(local.app, name="local")
app.add_typer(local.plugin_app, name="plugin")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"spellout {version('spellout')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def command_tree() -> Any:
    """The root command. Lists of commands wrap each summary, where Typer would cut it short."""

    def summarise(command: Any) -> Any:
        command.short_help = _summary(command)
        for child in getattr(command, "commands", {}).values():
            summarise(child)
        return command

    return summarise(typer.main.get_command(app))


def main() -> None:
    """Exits with 1 on failure, 2 on wrong usage and 130 on Ctrl-C."""
    # A batch makes many short-lived objects and no cycles, so frequent collections find nothing.
    gc.set_threshold(50_000)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Results are UTF-8 in every locale, as the input is.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        try:
            command_tree().main(prog_name="spellout")
        finally:
            _flush_results()
    except SpelloutError as error:
        sys.exit(f"Error: {error}")
    except BrokenPipeError:
        sys.exit(1)
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            sys.exit(f"Error: The disk is full{place}; free some space and run the command again.")
        sys.exit(f"Error: {error.strerror or error}{place}; mend that and run the command again.")


def _flush_results() -> None:
    """Left to Python's exit, a closed pipe or a full disk would print an exception."""
    try:
        if sys.stdout:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise
