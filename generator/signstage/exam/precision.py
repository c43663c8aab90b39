"""COCO's 101-point average precision, on all frames and with each drive left out in turn."""

import numpy as np

from signstage.pictures import Array

RECALLS = np.linspace(0, 1, 101)


def average_precision(hits: Array, truth_count: int) -> float:
    """`hits` says of each detection, by falling score, whether it found a box."""
    ranks = np.flatnonzero(hits) + 1
    return _area(np.arange(1, len(ranks) + 1), ranks, truth_count)


def without_each_unit(hits: Array, units: Array, truth_counts: Array) -> Array:
    """The average precision if one unit's frames were not there, for each unit.

    `units` gives each detection's unit, and `truth_counts` each unit's boxes.
    A unit that holds all the boxes cannot be left out, and gets the full value.
    """
    ranks, total = np.flatnonzero(hits) + 1, int(truth_counts.sum())
    found = np.arange(1, len(ranks) + 1)
    values = np.full(len(truth_counts), _area(found, ranks, total))
    order = np.argsort(units, kind="stable")
    starts = np.searchsorted(units[order], np.arange(len(truth_counts) + 1))
    for unit in np.flatnonzero(truth_counts < total):
        own = order[starts[unit] : starts[unit + 1]]
        own_before = np.searchsorted(own, ranks - 1, side="right")
        own_hits = np.concatenate([[0], np.cumsum(hits[own])])[own_before]
        values[unit] = _area(found - own_hits, ranks - own_before, total - truth_counts[unit])
    return values


def _area(found: Array, claimed: Array, truth_count: int) -> float:
    envelope = np.maximum.accumulate((found / np.maximum(claimed, 1))[::-1])[::-1]
    reached = np.searchsorted(found / truth_count, RECALLS)
    return float(envelope[reached[reached < len(envelope)]].sum() / len(RECALLS))
