"""Pearson's test of a simulated tally against known chances."""

import math
from statistics import NormalDist

import numpy as np

import xldice

UNLIKELY = 1e-6


def p_value(counts, chances):
    """An outcome that cannot happen gives 0. Neighbouring rare outcomes are pooled until 25 are expected."""
    trials = sum(counts.values())
    if any(outcome not in chances for outcome in counts):
        return 0.0
    bins = [[0, 0.0]]
    for outcome, chance in chances.items():
        if bins[-1][1] >= 25:
            bins.append([0, 0.0])
        bins[-1][0] += counts.get(outcome, 0)
        bins[-1][1] += float(chance) * trials
    if len(bins) > 1 and bins[-1][1] < 25:
        seen, expected = bins.pop()
        bins[-1] = [bins[-1][0] + seen, bins[-1][1] + expected]
    if not (freedom := len(bins) - 1):
        return 1.0
    statistic = sum((seen - expected) ** 2 / expected for seen, expected in bins)
    # Wilson and Hilferty: the cube root of a chi-square is nearly normal.
    variance = 2 / (9 * freedom)
    return NormalDist().cdf((1 - variance - (statistic / freedom) ** (1 / 3)) / math.sqrt(variance))


def by_outcome(rows):
    """Outcomes that differ as fractions can be the same in a cell."""
    amounts = {}
    for outcome, amount, *_ in rows:
        amounts[outcome] = amounts.get(outcome, 0) + amount
    return amounts


def play(stream, trials):
    """The outcomes of a stream's next trials."""
    batches = [np.empty(0)]
    stream.feed(trials, lambda batch: batches.append(batch.floats()))
    return np.concatenate(batches)


def tally(roll, trials, seed=1, *values):
    return by_outcome(xldice.DICE_SIM(roll, trials, seed, *values))


def against_exact(roll, trials, seed=1, *values):
    return p_value(tally(roll, trials, seed, *values), by_outcome(xldice.DICE_DIST(roll, *values)))
