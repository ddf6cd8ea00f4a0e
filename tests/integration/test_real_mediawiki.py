"""`public fetch` against MediaWiki itself, as Debian packages it, on SQLite and PHP's own server."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import httpx
import pytest

from spellout.model.public import read_public
from tests.support.nodes import free_port
from tests.support.service import wait_until

HOME = Path("/usr/share/mediawiki")
PAGES = {
    "TQ": "* [[Task queue]]\n* [[Tidal quay]]\n{{disambiguation}}",
    "Task queue": "A '''task queue''' (TQ) hands jobs to workers.",
    "Broker": "It fills the task queue, or TQ, with jobs.",
    "Tidal quay": "Boats moor at a '''tidal quay''' (TQ).",
    "LHB": "#REDIRECT [[Lunar harvest board]]",
    "Lunar harvest board": "The lunar harvest board counts moon crops.",
}


@pytest.fixture
def api(tmp_path):
    if not (HOME.is_dir() and shutil.which("php")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make mediawiki` installs what this needs")
    address, settings = f"127.0.0.1:{free_port()}", tmp_path / "LocalSettings.php"
    environment = os.environ | {"MW_CONFIG_FILE": str(settings)}

    def maintain(script, *arguments, text=""):
        command = ["php", HOME / "maintenance" / script, *arguments]
        subprocess.run(command, input=text, text=True, env=environment, check=True)

    database = ["--dbtype=sqlite", f"--dbpath={tmp_path}", f"--confpath={tmp_path}", "--scriptpath="]
    maintain(
        "install.php", *database, f"--server=http://{address}", "--pass=only-for-this-test", "Wiki", "Admin"
    )
    pages = "".join(
        f"<page><title>{title}</title><ns>0</ns><revision><text>{escape(text)}</text></revision></page>"
        for title, text in PAGES.items()
    )
    maintain("importDump.php", text=f"<mediawiki>{pages}</mediawiki>")
    maintain("rebuildtextindex.php")
    with subprocess.Popen(["php", "-S", address, "-t", HOME], env=environment) as server:
        try:
            wait_until(lambda: answers(f"http://{address}/api.php"))
            yield f"http://{address}/api.php"
        finally:
            server.terminate()


def answers(url):
    try:
        return httpx.get(url, params={"action": "query", "format": "json"}, trust_env=False).is_success
    except httpx.TransportError:
        return False


def test_meanings_come_from_a_disambiguation_page_and_a_redirect(api, tmp_path):
    output = tmp_path / "public.jsonl"
    options = [
        "--api",
        api,
        "--contact",
        "team@example.org",
        "--output",
        output,
        "--cache",
        tmp_path / "cache",
    ]
    subprocess.run([sys.executable, "-m", "spellout", "public", "fetch", "TQ", "LHB", *options], check=True)
    found = {meaning.meaning.lower(): meaning for meaning in read_public(output)}
    assert found.keys() == {"task queue", "tidal quay", "lunar harvest board"}
    assert found["task queue"].popularity > found["tidal quay"].popularity
    assert "workers" in found["task queue"].context
