"""The tiny wiki, with pages that give a curator something to do."""

from spellout.corpus.base import FileCorpus
from spellout.learning.learn import learn
from tests.support.wiki import WIKI, write_rows

MARKUP = '<img src=x onerror="document.title=1"> & <b>co</b>'
_PLACES = ["north", "south", "east", "west", "harbour", "airport"]
_BODIES = [
    *(f"😀 The QZX at the {place} depot is late, so the QZX desk will call you." for place in _PLACES),
    *(f"Send the WVT to the {place} office, with a ULONG, a UINT32 and a JoHu." for place in _PLACES[:4]),
    *(f"Crews in the {place} need a YKR before they may start work." for place in _PLACES[:2]),
    "The Quick Zone Export runs each night, and the QZX tells the depot.",
    "Each Quick Zone Export is logged beside its QZX.",
    "Install the latest SP and reboot the server after the update.",
    "Ask the SP site owner for permissions to the document library.",
    "Each virtual machine (VM) is distributed across racks. Restart the VM.",
    "A purchase requisition (PR) needs a signature.",
    "Raise a purchase requisition (PR) for anything over the limit.",
    "The Zanzibar Merger Plan (ZMP) is for the board alone.",
    "Nobody here knows what the ZMP is.",
]
PAGES = [*WIKI, *({"id": f"note-{n}", "title": f"Note {n}", "body": body} for n, body in enumerate(_BODIES))]


def learn_pages(folder):
    corpus = FileCorpus([write_rows(folder / "pages.jsonl", PAGES)])
    learn(corpus, folder / "model")
    return folder / "model"
