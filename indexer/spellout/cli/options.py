"""Options that several commands share."""

import inspect
import os
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from spellout.engine.address import DEFAULT_URL
from spellout.errors import InputError

if TYPE_CHECKING:
    from spellout.engine.connection import Engine

DEFAULT_MODEL = Path("spellout-model")

Model = Annotated[
    Path | None,
    typer.Option(
        "--model",
        envvar="SPELLOUT_MODEL",
        metavar="DIR",
        help=f"The model folder. Default: ./{DEFAULT_MODEL}.",
    ),
]
Url = Annotated[
    str | None,
    typer.Option(
        "--url",
        envvar="SPELLOUT_URL",
        metavar="URL",
        help=f"The engine. Default: the local node if it runs, else {DEFAULT_URL}.",
    ),
]
Fields = Annotated[
    str | None,
    typer.Option(
        "--fields",
        metavar="NAMES",
        help="Text fields, separated by commas. Default: the model's, else title,body.",
    ),
]
MinConfidence = Annotated[
    float | None,
    typer.Option(metavar="P", help="Abstain below this confidence, from 0 to 1. Default: 0.6."),
]
Index = Annotated[str, typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream.")]
Docs = Annotated[list[Path], typer.Argument(metavar="DOCS", help="Files or folders; - is standard input.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Lets a command take a dataclass of options as one parameter. Typer sees the fields in its place."""
    own = inspect.signature(command).parameters
    groups: dict[str, Any] = {n: each.annotation for n, each in own.items() if is_dataclass(each.annotation)}
    members = {name: inspect.signature(group).parameters for name, group in groups.items()}

    @wraps(command)
    def flat(**given: Any) -> None:
        made = {name: group(*map(given.pop, members[name])) for name, group in groups.items()}
        command(**given, **made)

    parameters = [each for name in own for each in members.get(name, {name: own[name]}).values()]
    signature = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in parameters])
    flat.__signature__, flat.__annotations__ = signature, {}  # type: ignore[attr-defined]
    return flat


def engine_for(url: str | None) -> "Engine":
    """--url, else the Cloud ID, else the running local node, else the default port."""
    from spellout.engine.connection import connect

    if url or os.environ.get("SPELLOUT_CLOUD_ID"):
        return connect(url)
    from spellout.local.node import running_url

    return connect(running_url())


def model_to_read(option: Path | None) -> Path | None:
    """The folder that the user named, else the default one if it is there, else no model."""
    from spellout.model.folder import awaits_model

    folder = option or (DEFAULT_MODEL if DEFAULT_MODEL.is_dir() else None)
    return None if folder and awaits_model(folder) else folder


def model_if_any(option: Path | None) -> Path | None:
    """For commands that may come before the first `learn`: the folder may be absent or empty."""
    folder = model_to_read(option)
    return folder if folder and any(folder.glob("[!.]*")) else None


def field_names(option: str | None) -> tuple[str, ...] | None:
    if option is None:
        return None
    names = tuple(dict.fromkeys(name.strip() for name in option.split(",") if name.strip()))
    if not names:
        raise InputError("--fields names no field; write it like --fields title,body.")
    return names
