"""A weighted sum of features, corrected by boosted trees.

LightGBM trains the trees; they are kept and applied as plain arrays. So the stored format is ours,
and annotating neither imports LightGBM (seconds) nor needs its OpenMP runtime.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spellout.arrays import Floats, Ints

DEPTH = 4
_LEAVES = 2**DEPTH
_ROWS_AT_ONCE = 256


@dataclass
class Trees:
    """Full binary trees in heap order, a row each: node n has children 2n and 2n + 1, and the root is 1."""

    features: list[str]
    splits: Ints
    thresholds: Floats
    leaves: Floats

    @classmethod
    def from_lightgbm(cls, dump: Mapping[str, Any]) -> "Trees":
        shape = (len(dump["tree_info"]), _LEAVES)
        trees = cls(dump["feature_names"], np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape))

        def copy(tree: int, node: Mapping[str, Any], place: int) -> None:
            if place >= _LEAVES:
                trees.leaves[tree, place - _LEAVES] = node["leaf_value"]
                return
            trees.splits[tree, place] = node.get("split_feature", 0)
            trees.thresholds[tree, place] = node.get("threshold", 0)
            # A leaf above the last level is copied down both sides.
            copy(tree, node.get("left_child", node), 2 * place)
            copy(tree, node.get("right_child", node), 2 * place + 1)

        for number, tree in enumerate(dump["tree_info"]):
            copy(number, tree["tree_structure"], 1)
        return trees

    def predict(self, columns: Mapping[str, Floats]) -> Floats:
        rows = matrix(columns, self.features)
        return np.concatenate(
            [self._predict(rows[n : n + _ROWS_AT_ONCE]) for n in range(0, len(rows), _ROWS_AT_ONCE)]
        )

    def _predict(self, rows: Floats) -> Floats:
        tree_starts = np.arange(0, self.splits.size, _LEAVES)
        row_starts = np.arange(0, rows.size, rows.shape[1])[:, None]
        node = np.ones((1, 1), np.int64)
        for _ in range(DEPTH):
            at = tree_starts + node
            node = 2 * node + (rows.take(row_starts + self.splits.take(at)) > self.thresholds.take(at))
        sums: Floats = self.leaves.take(tree_starts - _LEAVES + node).sum(axis=1)
        return sums


@dataclass
class Scorer:
    """The weights alone serve a corpus that is too thin to train trees on."""

    weights: Mapping[str, float] = field(default_factory=dict)
    trees: Trees | None = None

    def linear(self, columns: Mapping[str, Floats]) -> Floats:
        return np.asarray(sum(weight * columns[name] for name, weight in self.weights.items()))

    def score(self, columns: Mapping[str, Floats]) -> Floats:
        linear = self.linear(columns)
        return linear if self.trees is None else linear + self.trees.predict(columns)


def _untrained_ranker() -> Scorer:
    return Scorer(
        {
            "prior": 1.0,
            "constant": -1.5,
            "public_popularity": 0.5,
            "context_similarity": 3.0,
            "context_root": 5.0,
            "document_similarity": 3.0,
            "document_root": 4.0,
            "left_neighbor": 0.5,
            "right_neighbor": 0.5,
            "full_name_percentage": 0.5,
            "spelled_out": 1.0,
            "spelled_out_name": 1.0,
            "is_guess": 0.0,
            "is_familiar": 0.0,
            "extra_letters": 0.0,
            "unknown_prior": 0.0,
            "section_shift": 1.0,
            "brevity": 0.0,
            "taken_for_granted": 0.4,
        }
    )


def _untrained_estimator() -> Scorer:
    return Scorer({"log_odds": 1.0})


@dataclass
class Scorers:
    """Li et al.'s three models: the ranker, the confidence estimator and the final selector."""

    ranker: Scorer = field(default_factory=_untrained_ranker)
    estimator: Scorer = field(default_factory=_untrained_estimator)
    selector: Scorer = field(default_factory=_untrained_estimator)


def matrix(columns: Mapping[str, Floats], features: list[str]) -> Floats:
    return np.array([columns[name] for name in features], np.float32).T.copy()
