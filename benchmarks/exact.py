"""The exact engine beside icepool. Each timing is the least CPU time of some new processes, after one trivial call."""

import gc
import multiprocessing
import os
import statistics
import sys
import time
from itertools import pairwise
from unittest import mock

import xldice
from benchmarks import icepool_rolls as peer
from benchmarks.memory import peak_megabytes
from xldice.catalogue import mentions, rolls
from xldice.exact import odds

TRIES = 5
# Noise is a small share of a run this long, so it is not tried again.
LONG_SECONDS = 3
# Windows counts CPU time in steps of 16 ms.
CLOCK = time.perf_counter if sys.platform == "win32" else time.process_time
STAGES = ["Reading", "Checking", "Engine", "Table"]
LARGE = ["1000d6", "100d100", "50d100kh25", "10000d6"]
SIZES = range(1, 21)
SWEEP = ("DICE_PROB", "count(@1d10,>=8)>=@2", [[size] for size in SIZES], [list(SIZES)])


def ours(name, *arguments):
    try:
        return getattr(xldice, name)(*arguments)
    except xldice.DiceError as error:
        return error.code


def theirs(text):
    """A new process is handed the text, since a lambda cannot be pickled."""
    return peer.table(peer.ROLLS[text]())


def stages(text):
    """The milliseconds of each of `STAGES` for one roll. A stage keeps its result, which the next one uses."""
    times = [CLOCK()]
    mentions.template(text, frozenset())
    times.append(CLOCK())
    roll = rolls.read(text, "roll", [])
    times.append(CLOCK())
    odds(roll)
    times.append(CLOCK())
    xldice.DICE_DIST(text)
    times.append(CLOCK())
    return [(end - start) * 1000 for start, end in pairwise(times)]


def _timed(jobs):
    runs = []
    for work, *arguments in jobs:
        # Or a collection of what the imports left would fall into one side's time or the other's, by luck.
        gc.collect()
        # After the collection, which empties the processor's caches.
        if work in (ours, stages):
            xldice.DICE_DIST("d2")
        else:
            peer.table(peer.d(2))
        start = CLOCK()
        answer = work(*arguments)
        runs.append(((CLOCK() - start) * 1000, peak_megabytes(), answer))
    return runs


def least(*jobs, tries=TRIES):
    """The quickest run of each job. Each new process does them all in turn, so a slow spell falls on all alike."""
    # The idle threads of numpy's BLAS spin for a while after it loads, and that would count as CPU time.
    with (
        mock.patch.dict(os.environ, OPENBLAS_NUM_THREADS="1"),
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        runs = [pool.apply(_timed, (jobs,))]
        while len(runs) < tries and max(run[0] for run in runs[0]) < LONG_SECONDS * 1000:
            runs.append(pool.apply(_timed, (jobs,)))
    return [min(own, key=lambda run: run[0]) for own in zip(*runs, strict=True)]


def cold(work, *arguments, tries=TRIES):
    """Milliseconds, the peak megabytes of the process, and the answer."""
    return least((work, *arguments), tries=tries)[0]


def race(title, call, work, *arguments):
    """xldice goes first, so whatever the two share is warm only for icepool."""
    (our_time, _, answer), (their_time, _, expected) = least((ours, *call), (work, *arguments))
    if isinstance(answer, str):
        sys.exit(f"{title}: xldice gives {answer}")
    # The two may end an endless roll's table at different rows.
    for row, expected_row in zip(answer, expected, strict=False):
        if any(abs(ours - theirs) > 1e-12 for ours, theirs in zip(row, expected_row, strict=True)):
            sys.exit(f"{title}: xldice gives {row} and icepool {expected_row}")
    print(f"| {title} | {our_time:.2f} | {their_time:.1f} | {their_time / our_time:.1f} |", flush=True)
    return our_time, their_time


def races(entries):
    """Prints a table, from each title, our text, and icepool's work and its argument. Gives both times by text."""
    print("| Work | xldice, ms | icepool, ms | Times as fast |\n|---|--:|--:|--:|")
    times = {text: race(title, ("DICE_DIST", text), *work) for title, text, *work in entries}
    mean = statistics.geometric_mean(their_time / our_time for our_time, their_time in times.values())
    print(f"| **Geometric mean of these {len(times)}** | | | **{mean:.0f}** |")
    return times


def profile(their_times):
    """Prints where the time of each roll goes, and how it would compare if the engine took as little as for `d3`."""
    print(f"\n| Roll | {' | '.join(STAGES)} | Times as fast with no kernel |\n|---|--:|--:|--:|--:|--:|")
    found, bounds, engine = {text: cold(stages, text)[2] for text in ["d3", *their_times]}, {}, STAGES.index("Engine")
    for text, parts in found.items():
        if text in their_times:
            bounds[text] = their_times[text] / (sum(parts) - parts[engine] + found["d3"][engine])
        shown = " | ".join(f"{part * 1000:,.0f}" for part in parts)
        print(f"| `{text}` | {shown} | {f'{bounds[text]:.1f}' if text in bounds else ''} |")
    print(f"| **Geometric mean** | | | | | **{statistics.geometric_mean(bounds.values()):.0f}** |")


def main():
    print(f"## Exact odds, beside icepool {peer.VERSION}\n")
    times = races((f"`{text}`", text, theirs, text) for text in peer.ROLLS)
    race("20 by 20 sweep, icepool rolling for each cell", SWEEP, peer.sweep_by_cell, SIZES, SIZES)
    race("20 by 20 sweep, icepool rolling once a row", SWEEP, peer.sweep_by_row, SIZES, SIZES)
    race("`DICE_BATTLE(30,30)`", ("DICE_BATTLE", 30, 30), peer.battle, 30, 30)
    profile({text: their_time for text, (_, their_time) in times.items()})
    print("\n| Large roll | xldice, ms | Share of icepool's time for `100d6` |\n|---|--:|--:|")
    for text in LARGE:
        milliseconds = cold(ours, "DICE_DIST", text)[0]
        print(f"| `{text}` | {milliseconds:.1f} | {milliseconds / times['100d6'][1]:.2f} |", flush=True)
