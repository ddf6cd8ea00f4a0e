"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

from spellout.engine.address import DEFAULT_URL
from spellout.errors import InputError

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
Index = Annotated[str, typer.Argument(metavar="INDEX", help="An index, alias, pattern or data stream.")]
Docs = Annotated[list[Path], typer.Argument(metavar="DOCS", help="Files or folders; - is standard input.")]


def model_to_read(option: Path | None) -> Path | None:
    """The folder that the user named, else the default one if it is there, else no model."""
    from spellout.model.folder import awaits_model

    folder = option or (DEFAULT_MODEL if DEFAULT_MODEL.is_dir() else None)
    return None if folder and awaits_model(folder) else folder


def field_names(option: str | None) -> tuple[str, ...] | None:
    if option is None:
        return None
    names = tuple(dict.fromkeys(name.strip() for name in option.split(",") if name.strip()))
    if not names:
        raise InputError("--fields names no field; write it like --fields title,body.")
    return names
