"""Names for array types, and the few array idioms that several stages share."""

import math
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


def rows_where(mask: Mask) -> Ints:
    """`np.flatnonzero` without its wrappers, which on one short text cost more than the work."""
    return mask.nonzero()[0]


def paired(first: Ints, second: Ints) -> Ints:
    """One number for each pair, which sorts as the pairs do. Both must fit 32 bits."""
    return np.asarray((first.astype(np.int64) << 32) + second)


def run_starts(groups: Ints) -> Ints:
    """Where each run of equal values begins."""
    return rows_where(_starts_run(groups))


def runs(groups: Ints) -> tuple[Ints, Ints]:
    """The value of each run of equal values, and the number of each value's run."""
    is_start = _starts_run(groups)
    return groups[is_start], is_start.cumsum() - 1


def rank_in_run(groups: Ints) -> Ints:
    """0, 1, 2, ... within each run of equal values."""
    rows = np.arange(len(groups))
    return np.asarray(rows - np.maximum.accumulate(rows * _starts_run(groups)))


def _starts_run(groups: Ints) -> Mask:
    is_start = np.empty(len(groups), np.bool_)
    is_start[:1] = True
    np.not_equal(groups[1:], groups[:-1], out=is_start[1:])
    return is_start


def group_sums(values: Floats | Mask, groups: Ints) -> Floats:
    """For each value, the sum over its group."""
    return np.asarray(np.bincount(groups, values)[groups])


def shares(values: Floats, groups: Ints) -> Floats:
    """Each value as a part of its group's sum; 0 where the sum is 0."""
    return values / np.maximum(group_sums(values, groups), 1e-9)


def ranges(starts: Ints, limits: Ints) -> Ints:
    """The numbers of each range, end to end."""
    lengths = limits - starts
    return np.asarray(np.arange(lengths.sum()) + (limits - lengths.cumsum()).repeat(lengths))


def interval(right: int, total: int) -> tuple[float, float]:
    """Where the true share lies, 19 times in 20 (Wilson). With no trials, anywhere from 0 to 1."""
    z = 1.96
    middle = (right + z**2 / 2) / (total + z**2)
    half = z * math.sqrt(right * (total - right) / max(total, 1) + z**2 / 4) / (total + z**2)
    return max(0, middle - half), min(1, middle + half)


def cells(matrix: Any, rows: Ints, columns: Ints) -> Floats:
    """Those of a sparse matrix, which gives no array when asked for none."""
    return np.asarray(matrix[rows, columns]) if len(rows) else np.empty(0, np.float32)
