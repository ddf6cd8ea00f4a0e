"""A stand-in for an OpenAI-compatible chat endpoint, on loopback.

    python -m tests.support.language_model PROPOSALS MODEL [PORT]

replays PROPOSALS, whose rows have an acronym, a meaning and context words between tabs. For any other acronym
it gives the meaning that the documents of the model folder MODEL define most often, and so passes the test.
"""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from spellout.model.folder import load


def known(*meanings):
    """The reply for some pairs of a meaning and its context words."""
    listed = [{"meaning": meaning, "context": words.split()} for meaning, words in meanings]
    return json.dumps({"verdict": "known", "meanings": listed})


class LanguageModel(ThreadingHTTPServer):
    """`replies` are by acronym. `fault` may give a status and a body for a request, or "drop"."""

    def __init__(self, replies, port=0):
        super().__init__(("127.0.0.1", port), _Handler)
        self.replies, self.requests, self.fault = replies, [], lambda request: None
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    @property
    def asked(self):
        return [request["question"]["acronym"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        question = json.loads(request["messages"][-1]["content"])
        request |= {"question": question, "path": self.path, "key": self.headers["Authorization"]}
        self.server.requests.append(request)
        if (fault := self.server.fault(request)) == "drop":
            return
        reply = self.server.replies.get(question["acronym"], '{"verdict": "unsure", "meanings": []}')
        status, body = fault or (200, json.dumps({"choices": [{"message": {"content": reply}}]}))
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    proposals, folder, *port = sys.argv[1:]
    lexicon, meanings = load(Path(folder))[1].lexicon, {}
    for row in Path(proposals).read_text(encoding="utf-8").splitlines():
        acronym, *meaning = row.split("\t")
        meanings.setdefault(acronym, []).append(meaning)
    for acronym, senses in lexicon.senses_of.items():
        if lexicon.facts.definitions[usual := max(senses, key=lexicon.facts.definitions.__getitem__)]:
            meanings.setdefault(acronym, [(lexicon.senses[usual].meaning, "")])
    server = LanguageModel({acronym: known(*own) for acronym, own in meanings.items()}, *map(int, port))
    print(server.url, flush=True)
    server.serve_forever()
