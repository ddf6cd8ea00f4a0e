"""Names for array types, and the few array idioms that several stages share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Features = dict[str, Floats]


def at(features: Features, rows: Ints) -> Features:
    return {name: values[rows] for name, values in features.items()}


def joined(parts: Sequence[Features]) -> Features:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def run_starts(groups: Ints) -> Ints:
    """Where each run of equal values begins."""
    is_start = np.ones(len(groups), np.bool_)
    is_start[1:] = groups[1:] != groups[:-1]
    return is_start.nonzero()[0]


def rank_in_run(groups: Ints) -> Ints:
    """0, 1, 2, ... within each run of equal values."""
    starts = run_starts(groups)
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))


def group_sums(values: Floats | Mask, groups: Ints) -> Floats:
    """For each value, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups])


def shares(values: Floats, groups: Ints) -> Floats:
    """Each value as a part of its group's sum; 0 where the sum is 0."""
    return values / np.maximum(group_sums(values, groups), 1e-9)


def ranges(starts: Ints, limits: Ints) -> Ints:
    """The numbers of each range, end to end."""
    lengths = limits - starts
    return np.asarray(np.arange(lengths.sum()) + np.repeat(starts - np.cumsum(lengths) + lengths, lengths))


def cells(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    """Those of a sparse matrix, which gives no array when asked for none."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0, np.float32)
