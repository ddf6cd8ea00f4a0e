"""A hybrid LangChain retriever over an index, with the question spelled out and, if you wish, the chunks.

    make demo
    .venv/bin/pip install langchain-core langchain-text-splitters huggingface-hub onnxruntime tokenizers
    .venv/bin/python examples/hybrid_retriever.py "how soon do we install a new sp?"

It only reads the index. The first run downloads a sentence encoder of 90 MB.
"""

import argparse
import os
from collections import Counter
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import snapshot_download
from langchain_core.documents import Document
from langchain_core.embeddings import Embeddings
from langchain_core.retrievers import BaseRetriever
from langchain_core.vectorstores import InMemoryVectorStore
from langchain_text_splitters import RecursiveCharacterTextSplitter
from opensearchpy import OpenSearch, helpers  # Its searches work on Elasticsearch too.
from tokenizers import Tokenizer

from spellout import Annotator

split = RecursiveCharacterTextSplitter(chunk_size=800, chunk_overlap=0).split_text
DEMO_MODEL = Path(os.environ.get("SPELLOUT_HOME", "~/.local/share/spellout"), "demo-model").expanduser()
DEPTH = 50
# The usual constant of reciprocal rank fusion.
DAMPING = 60


class HybridRetriever(BaseRetriever):
    """Fuses the engine's ranking of pages with the vector store's, and returns each page's nearest chunk."""

    annotator: Annotator
    engine: OpenSearch
    index: str
    store: InMemoryVectorStore  # Any other store will do, with `filter` written in its way.
    k: int = 4
    # Helps only where askers write out what the pages shorten. See docs/questions.md.
    spell_out_chunks: bool = False

    def add_pages(self) -> None:
        # Without `_source_excludes`, the spellout object would reach the metadata, and from there the prompt.
        for hit in helpers.scan(self.engine, index=self.index, _source_excludes="spellout"):
            page = hit["_source"] | {"id": hit["_id"]}
            body, title = page.pop("body", ""), page.get("title", "")
            if self.spell_out_chunks:
                chunks = self.annotator.spell_out_chunks(body, split, title=title)
            else:
                chunks = split(body)
            self.store.add_documents([Document(chunk, metadata=page) for chunk in chunks])

    def _get_relevant_documents(self, query: str) -> list[Document]:
        by_words = self.annotator.rewrite({"multi_match": {"query": query, "fields": ["title", "body"]}})
        found = self.engine.search(
            index=self.index, body={"query": by_words, "size": DEPTH, "_source": False}
        )
        by_keyword = [hit["_id"] for hit in found["hits"]["hits"]]

        question = self.annotator.resolve(query).text
        nearest: dict[str, Document] = {}
        for chunk in self.store.similarity_search(question, DEPTH):
            nearest.setdefault(chunk.metadata["id"], chunk)

        def best_chunk(id: str) -> list[Document]:
            if id in nearest:
                return [nearest[id]]
            return self.store.similarity_search(question, 1, filter=lambda chunk: chunk.metadata["id"] == id)

        return [chunk for id in fused(by_keyword, list(nearest))[: self.k] for chunk in best_chunk(id)]


def fused(*rankings: list[str]) -> list[str]:
    scores: Counter[str] = Counter()
    for ranking in rankings:
        scores.update({id: 1 / (DAMPING + rank) for rank, id in enumerate(ranking, 1)})
    return [id for id, _ in scores.most_common()]


class MiniLM(Embeddings):
    """A small encoder that needs no account. Any other of LangChain's embeddings will do."""

    def __init__(self, network: str = "onnx/model.onnx") -> None:
        folder = Path(
            snapshot_download("Xenova/all-MiniLM-L6-v2", allow_patterns=[network, "tokenizer.json"])
        )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._network = onnxruntime.InferenceSession(folder / network, options)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()

    def embed_query(self, text: str) -> list[float]:
        ids = np.array([self._tokenizer.encode(text).ids[:256]], np.int64)
        given = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        mean = self._network.run(None, given)[0][0].mean(axis=0)
        return (mean / np.linalg.norm(mean)).tolist()

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("question")
    parser.add_argument("--url", default="http://127.0.0.1:9200")
    parser.add_argument("--index", default="spellout-demo")
    parser.add_argument("--model", default=DEMO_MODEL)
    parser.add_argument("--spell-out-chunks", action="store_true")
    arguments = parser.parse_args()

    retriever = HybridRetriever(
        annotator=Annotator.load(arguments.model),
        engine=OpenSearch(arguments.url),
        index=arguments.index,
        store=InMemoryVectorStore(MiniLM()),
        spell_out_chunks=arguments.spell_out_chunks,
    )
    retriever.add_pages()
    for chunk in retriever.invoke(arguments.question):
        print(f"{chunk.metadata.get('title', chunk.metadata['id'])}\n  {chunk.page_content}\n")


if __name__ == "__main__":
    main()
