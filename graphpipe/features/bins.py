"""Bins for histograms of node features. Each set of nine edges makes ten bins."""

import numpy as np

from graphpipe.arrays import Floats, Ints

BINS = 10
TENTHS: Floats = np.arange(1, BINS) / BINS
COUNTS = np.array([1.0, 2, 3, 4, 5, 8, 16, 32, 64])
HALVES = np.logspace(-9, -1, BINS - 1, base=2)
MAGNITUDES = np.logspace(-2, 6, BINS - 1)

SLACK = 1e-6
"""Symmetric graphs have values right on an edge, which rounding must not push below it."""


def bins_of(values: Floats, edges: Floats) -> Ints:
    """The number of edges at or below each value."""
    return np.searchsorted(edges * (1 - SLACK), values, side="right")


def unit_bins(values: Floats) -> Ints:
    """The bin of each value, among ten equal ones on [0, 1]."""
    return bins_of(values, TENTHS)
