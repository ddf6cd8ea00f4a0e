"""Vector search over a folder of Markdown pages, as written and with their acronyms spelled out.

    pip install huggingface-hub onnxruntime tokenizers
    spellout learn examples/wiki --model wiki-model
    python examples/vector_search.py examples/wiki "service pack" --model wiki-model

The first run downloads a sentence encoder of 90 MB.
"""

import argparse
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from spellout import Annotator, Document

ENCODER = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
PASSAGE_CHARACTERS = 800


class Encoder:
    """Any other encoder will do, or the API of a service."""

    def __init__(self, name: str = ENCODER) -> None:
        folder = Path(snapshot_download(name, allow_patterns=["onnx/model.onnx", "tokenizer.json"]))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(folder / "onnx/model.onnx", options)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    def vector(self, text: str) -> np.ndarray:
        ids = np.array([self._tokenizer.encode(text).ids[:MAX_TOKENS]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._network.run(None, given)[0][0].mean(axis=0)
        return mean / np.linalg.norm(mean)


def passages(id: str, title: str, body: str) -> list[Document]:
    """Cut first and spell out afterwards, so that every passage has the meanings of its own acronyms."""
    parts = [""]
    for word in body.split(" "):
        if len(parts[-1]) + len(word) > PASSAGE_CHARACTERS:
            parts.append("")
        parts[-1] += word + " "
    return [Document(id, {"title": title, "body": part}) for part in parts]


def text_of(passage: Document) -> str:
    return "\n".join(passage.fields.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("query")
    parser.add_argument("--model", help="a model folder; without one, only the starter glossary is known")
    arguments = parser.parse_args()

    written = []
    for page in sorted(arguments.folder.rglob("*.md")):
        title, _, body = page.read_text(encoding="utf-8").partition("\n")
        written += passages(str(page), title.lstrip("# "), body)
    spelled_out = list(Annotator.load(arguments.model).spell_out_documents(written))

    encoder = Encoder()
    query = encoder.vector(arguments.query)
    for heading, documents in (("As written", written), ("Spelled out", spelled_out)):
        print(f"{heading}:")
        scored = [(float(encoder.vector(text_of(each)) @ query), each.fields["title"]) for each in documents]
        for score, title in sorted(scored, reverse=True)[:5]:
            print(f"  {score:.2f}  {title}")


if __name__ == "__main__":
    main()
