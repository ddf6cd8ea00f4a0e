"""Which context model to learn. The command line imports this, so it imports nothing heavy."""

from dataclasses import dataclass
from typing import Literal

ContextKind = Literal["tfidf", "doc2vec", "transformer"]
Doc2VecVariant = Literal["dbow", "dm"]

DEFAULT_ENCODER = "Xenova/all-MiniLM-L6-v2"


@dataclass(frozen=True)
class ContextChoice:
    """With "tfidf" the fast model decides alone."""

    kind: ContextKind = "tfidf"
    variant: Doc2VecVariant = "dm"
    encoder: str = DEFAULT_ENCODER
