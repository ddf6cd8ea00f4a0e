"""Whether spelling acronyms out helps a sentence encoder to find documents.

    python -m benchmarks.vectors QUERIES DOCS... --model DIR [--sample N]

QUERIES is JSON Lines with `text` and `relevant`. A seeded sample of them is asked of the documents that are
relevant to any in the sample. A document scores as its best passage.
"""

import argparse
import random
from functools import cache
from pathlib import Path

import numpy as np

from examples.vector_search import Encoder, passages, text_of
from spellout import Annotator, Document
from spellout.cli.console import ConsoleProgress
from spellout.corpus.files import read_documents
from spellout.evaluation.queries import read_queries
from spellout.evaluation.search_comparison import TOP, ndcg

# A few very long documents would take all the time.
MAX_CHARACTERS = 6000
RESAMPLES = 10_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("queries", type=Path)
    parser.add_argument("docs", type=Path, nargs="+")
    parser.add_argument("--model", type=Path, required=True, metavar="DIR")
    parser.add_argument("--sample", type=int, default=150, metavar="N")
    arguments = parser.parse_args()

    documents = {d.id: d.fields for d in read_documents(arguments.docs) if len(text_of(d)) <= MAX_CHARACTERS}
    usable = [
        q for q in read_queries(arguments.queries) if q.relevant and q.relevant.keys() <= documents.keys()
    ]
    queries = random.Random(0).sample(usable, min(arguments.sample, len(usable)))
    ids = sorted({id for query in queries for id in query.relevant})
    written = [
        p for id in ids for p in passages(id, documents[id].get("title", ""), documents[id].get("body", ""))
    ]
    spelled_out = list(Annotator.load(arguments.model).spell_out_documents(written))
    vector = cache(Encoder().vector)

    def scores(corpus: list[Document]) -> np.ndarray:
        tracked = ConsoleProgress().track(corpus, "Encoding", len(corpus))
        vectors = np.array([vector(text_of(passage)) for passage in tracked])
        orders = (np.argsort(-vectors @ vector(query.text)) for query in queries)
        rankings = (list(dict.fromkeys(corpus[number].id for number in order))[:TOP] for order in orders)
        return np.array(
            [ndcg(ranking, query.relevant) for ranking, query in zip(rankings, queries, strict=True)]
        )

    before, after = scores(written), scores(spelled_out)
    means = np.random.default_rng(0).choice(after - before, (RESAMPLES, len(queries))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    changed = sum(one != other for one, other in zip(written, spelled_out, strict=True))
    print(f"{len(queries)} queries, {len(ids)} documents, {len(written)} passages, {changed} of them changed")
    print(f"nDCG@{TOP}: {before.mean():.3f} as written, {after.mean():.3f} spelled out")
    print(f"95% interval of the difference: {low:+.3f} to {high:+.3f}")


if __name__ == "__main__":
    main()
