"""What to try after the demo, as commands that work when pasted into the same shell."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path

from spellout.demo.ports import HOST, free_port
from spellout.demo.searches import with_spellout
from spellout.demo.stage import INDEX, Stage


def suggest(stage: Stage, query: str, text: str) -> dict[str, str]:
    """By purpose. `query` is one to search for, and `text` one with an acronym to explain."""
    model = ("--model", str(stage.model))
    # These variables would send a command to the user's real cluster.
    elsewhere = os.environ.get("SPELLOUT_URL") or os.environ.get("SPELLOUT_CLOUD_ID")
    url = ("--url", stage.engine.url) if elsewhere else ()
    port = stage.annotator_port or free_port()
    also = "; new documents get their meanings while this runs" if stage.annotator_port else ""
    address = f"{stage.engine.url}/{INDEX}/_search?pretty&filter_path=hits.hits._id"
    request = json.dumps({"query": with_spellout(stage, query)}, ensure_ascii=False)
    curl = ["curl", address, "-H", "Content-Type: application/json", "-d", request]
    search, serve = _command("search", INDEX, query, *url), _command("serve", "--port", str(port), *model)
    return {
        "Ask the engine yourself, as an application does": shlex.join(curl),
        "Search with spellout's own query; --exact takes the author's words alone": search,
        "See why an acronym gets its meaning": _command("explain", text.lstrip("- "), *model),
        f"Browse the glossary at http://{HOST}:{port}{also}": serve,
        "Run the demo on files of your own, in place of these": _command("demo", "FOLDER"),
        "Stop the node": _command("local", "stop"),
    }


def _command(*arguments: str) -> str:
    home = os.environ.get("SPELLOUT_HOME")
    prefix = f"SPELLOUT_HOME={shlex.quote(home)} " if home and "--model" not in arguments else ""
    return prefix + shlex.join([*_program(), *arguments])


def _program() -> list[str]:
    """As the user must type it: after `make demo`, spellout is not on the PATH."""
    script, on_path = Path(sys.argv[0]), shutil.which("spellout")
    if script.name != "spellout":
        return [sys.executable, "-m", "spellout"]
    return ["spellout" if on_path and script.samefile(on_path) else sys.argv[0]]
