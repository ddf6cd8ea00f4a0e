"""Whether spelling acronyms out helps a sentence encoder to find documents, alone and fused with BM25.

    python -m benchmarks.vectors QUERIES DOCS... --model DIR [--kind NAME] [--sample N] [--documents N]

QUERIES is JSON Lines with `text`, `relevant`, and optionally `kind` and `exclude`. A seeded sample of them is
asked of their relevant documents, among others drawn at random. A document scores as its best chunk. The
BM25 ranking is the same in every row, so that only the spelling out differs.
"""

import argparse
import json
import random
import shelve
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from examples.hybrid_retriever import DEPTH, MiniLM, fused, split
from spellout import Annotator, Document
from spellout.cli.console import ConsoleProgress
from spellout.corpus.files import read_documents
from spellout.evaluation.search_comparison import ndcg

# A few very long documents would take all the time.
MAX_CHARACTERS = 12_000
RESAMPLES = 10_000
K1, B = 1.2, 0.75

Embed = Callable[[Sequence[str]], np.ndarray]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("queries", type=Path)
    parser.add_argument("docs", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, required=True, metavar="DIR")
    parser.add_argument("--kind", nargs="+", metavar="NAME", help="only queries of these kinds")
    parser.add_argument("--sample", type=int, default=300, metavar="N")
    parser.add_argument("--documents", type=int, default=300, metavar="N", help="the least to search among")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache" / "spellout-vectors")
    arguments = parser.parse_args()

    queries, pages = sampled(arguments)
    # Eight-bit weights are three times as fast.
    encoder = MiniLM("onnx/model_quantized.onnx")
    arguments.cache.parent.mkdir(exist_ok=True)
    with shelve.open(arguments.cache) as vectors:

        def embed(texts: Sequence[str]) -> np.ndarray:
            new = [text for text in dict.fromkeys(texts) if text not in vectors]
            for text in ConsoleProgress().track(new, "Encoding", len(new)):
                vectors[text] = np.array(encoder.embed_query(text), np.float32)
            return np.array([vectors[text] for text in texts])

        compare(queries, pages, Annotator.load(arguments.model), embed)


def sampled(arguments: argparse.Namespace) -> tuple[list[dict], list[Document]]:
    pages = {
        d.id: d for d in read_documents(arguments.docs) if len(d.fields.get("body", "")) <= MAX_CHARACTERS
    }
    rows = map(json.loads, arguments.queries.read_text(encoding="utf-8").splitlines())
    wanted = (row for row in rows if not arguments.kind or row.get("kind") in arguments.kind)
    usable = [row for row in wanted if row["relevant"] and set(row["relevant"]) <= pages.keys()]
    queries = random.Random(0).sample(usable, min(arguments.sample, len(usable)))
    relevant = sorted({id for query in queries for id in query["relevant"]})
    ids = list(dict.fromkeys([*relevant, *random.Random(0).sample(sorted(pages), len(pages))]))
    return queries, [pages[id] for id in ids[: max(arguments.documents, len(relevant))]]


def compare(queries: list[dict], pages: list[Document], annotator: Annotator, embed: Embed) -> None:
    owners, written, spelled = [], [], []
    for page in pages:
        title, body = page.fields.get("title", ""), page.fields.get("body", "")
        written += (chunks := split(body))
        spelled += annotator.spell_out_chunks(body, split, title=title)
        owners += [page.id] * len(chunks)
    typed = [query["text"] for query in queries]
    resolved = [annotator.resolve(text).text for text in typed]
    is_changed = np.array(typed) != np.array(resolved)
    by_keyword = rankings(bm25(typed, pages), [page.id for page in pages], queries)

    def scores(questions: list[str], chunks: list[str]) -> np.ndarray:
        """A row for the vectors alone, and one for the fusion."""
        by_vector = rankings(embed(questions) @ embed(chunks).T, owners, queries)
        grades = [dict.fromkeys(query["relevant"], 1) for query in queries]
        both = by_vector, map(fused, by_keyword, by_vector)
        return np.array([[*map(ndcg, ranked, grades)] for ranked in both])

    print(
        f"{len(queries)} queries ({is_changed.sum()} changed), {len(pages)} documents, {len(written)} chunks"
    )
    print("| Spelled out | Vectors | Fused with BM25 | Vectors, changed queries | Fused, changed queries |")
    before = scores(typed, written)
    for name, after in {
        "Nothing": before,
        "Question": scores(resolved, written),
        "Chunks": scores(typed, spelled),
        "Both": scores(resolved, spelled),
    }.items():
        columns = zip([*after, *after[:, is_changed]], [*before, *before[:, is_changed]], strict=True)
        print(f"| {name} | {' | '.join(cell(*column) for column in columns)} |")


def bm25(questions: list[str], pages: list[Document]) -> np.ndarray:
    """A row for each question. Words are not stemmed."""
    vectorizer = CountVectorizer()
    counts = vectorizer.fit_transform("\n".join(page.fields.values()) for page in pages).toarray()
    holders, lengths = (counts > 0).sum(axis=0), counts.sum(axis=1, keepdims=True)
    rarity = np.log(1 + (len(pages) - holders + 0.5) / (holders + 0.5))
    weights = rarity * counts / (counts + K1 * (1 - B + B * lengths / lengths.mean()))
    scores = vectorizer.transform(questions) @ weights.T
    return np.where(scores > 0, scores, -np.inf)


def rankings(scores: np.ndarray, owners: list[str], queries: list[dict]) -> list[list[str]]:
    found = []
    for row, query in zip(scores, queries, strict=True):
        ids = dict.fromkeys(owners[n] for n in np.argsort(-row, kind="stable") if row[n] > -np.inf)
        found.append([id for id in ids if id not in query.get("exclude", ())][:DEPTH])
    return found


def cell(after: np.ndarray, before: np.ndarray) -> str:
    """nDCG@10, with the 95% bootstrap interval of its change."""
    if not (after - before).any():
        return f"{after.mean():.3f}" if len(after) else ""
    means = np.random.default_rng(0).choice(after - before, (RESAMPLES, len(after))).mean(axis=1)
    return "{:.3f} ({:+.3f} to {:+.3f})".format(after.mean(), *np.percentile(means, [2.5, 97.5]))


if __name__ == "__main__":
    main()
