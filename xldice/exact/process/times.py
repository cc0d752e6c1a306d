"""`times`: each state is rolled once, and then the chances of all of them are stepped together."""

import numpy as np

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Builtin, whole
from xldice.core.records import magnitude
from xldice.core.tree import Node
from xldice.exact.process.flow import AT, STEP_WORK, Moves
from xldice.exact.process.graph import START, TARGET, Graph
from xldice.exact.process.routines import Routine, ending_in
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Distribution, Weights, normalised
from xldice.exact.weights.joint import Column, Joint, Pile, Scope, summed

_STEPS = Builtin("steps", (whole("the number of steps", 0),), lambda steps: steps)
_WHOLE_WORK = 5_000_000
_SQUARED_STATES = 600
"""With no more than these, many steps are taken at once, as a power of a matrix."""


def count_of(loop: tree.Loop) -> Node:
    return tree.Call(_STEPS, loop.stop)


def outcomes(roll: Roller, loop: tree.Loop, scope: Scope) -> Distribution:
    counts = roll(count_of(loop), scope)
    step = Routine([loop.name], fixed={name: scope[name] for name in loop.next.free - {loop.name}})
    step.parts = [ending_in(step, loop.next)]
    graph, most = Graph(roll, ending_in(step, loop.start), scope), counts.outcomes[-1]
    graph.forget_chances()
    now = precision.current()
    while graph.depth <= most and not graph.is_complete:
        graph.deepen()
        if len(graph) > _SQUARED_STATES or now.whole:
            budget.foresee(most * STEP_WORK)
    # Every step leaves out the cut again, and a long run adds those up.
    if now.followed.is_cut and most * now.cut * precision.MARGIN > 1:
        raise precision.TooShallowError
    states = [arguments[0] if routine is step else 0 for routine, arguments in graph.situations]
    budget.spend(len(states) * 1000)
    now.note(precision.Followed(widest=max(map(magnitude, states))))
    moves, ended, done = Moves(graph), Pile(), -1
    here = Joint.of({AT: Column(np.array([START]))}, {}, np.ones(1), 1)
    for count, weight in counts.items():
        here, done = _stepped(moves, here, count - done, can_square=graph.is_complete and not now.whole), count
        ended.add(here.times(counts.share(weight)))
    found = (joint := ended.joint()).distribution(joint.column(AT)).mapped(states.__getitem__)
    return found if found.whole else normalised(found.outcomes, found.weights)


def _stepped(moves: Moves, here: Joint, steps: int, *, can_square: bool) -> Joint:
    size = len(moves.counts)
    squaring = steps.bit_length() * (100_000 + size**3 / 5 + size**2 * 20)
    if (
        can_square
        and size <= _SQUARED_STATES
        and steps > 100
        and squaring < steps * (STEP_WORK + 30 * len(moves.joint))
    ):
        budget.spend(squaring)
        return _by_squaring(moves, here.in_floats(), steps)
    if size <= _SQUARED_STATES and steps > 2:
        return _by_vector(moves, here, steps)
    budget.foresee(steps * STEP_WORK)
    for _ in budget.paced(range(steps)):
        moved = Pile()
        for pairs in moves.made_from(here):
            moved.add(Joint.of({AT: pairs.column(TARGET)}, {}, pairs.weights, pairs.total).merged())
        here = moved.joint()
    return here


def _by_vector(moves: Moves, here: Joint, steps: int) -> Joint:
    """Where the states are few, every one has its place in a vector, whether or not it can be reached yet."""
    size, moved = len(moves.counts), moves.joint
    bits = here.total.bit_length() + steps * moved.total.bit_length() if here.whole and moved.whole else 0
    work = steps * (10_000 + len(moved) * precision.product_work(bits / 2, bits / steps))
    is_small = precision.current().whole or (bits < 2000 and work < _WHOLE_WORK)
    if bits and is_small and precision.stays_whole(work, table_bytes=len(moved) * bits / 7):
        start, weights, total = here.exact_weights(), moved.exact_weights(), here.total * moved.total**steps
    else:
        start, weights, total = here.in_floats().weights, moved.in_floats().weights, 1.0
    budget.spend(steps * (8000 + 20 * len(moved)))
    at = here.column(AT).codes.astype(np.intp)
    vector, possible = np.zeros(size, dtype=start.dtype), np.zeros(size, dtype=bool)
    vector[at], possible[at] = start, True
    is_steady = False
    for _ in range(steps):
        # Soon the same states are possible at every step, and then so are the same moves.
        if not is_steady:
            live = possible[moves.sources]
            sources, targets, own = moves.sources[live], moves.targets[live], weights[live]
            before, possible = possible, np.zeros(size, dtype=bool)
            possible[targets] = True
            is_steady = before.tobytes() == possible.tobytes()
        vector = summed(vector[sources] * own, targets, size)
    at = possible.nonzero()[0]
    return Joint.single_of(AT, Column(at), vector[at], total)


def _by_squaring(moves: Moves, here: Joint, steps: int) -> Joint:
    """Beside the chances go the ways that are possible, since a float may underflow."""
    size, at = len(moves.counts), here.column(AT).codes
    matrix, links = np.zeros((size, size)), np.zeros((size, size), dtype=np.float32)
    np.add.at(matrix, (moves.sources, moves.targets), moves.joint.in_floats().weights)
    links[moves.sources, moves.targets] = 1
    chances: Weights = np.bincount(at, here.weights, size)
    possible = np.bincount(at, minlength=size).astype(np.float32)
    while steps:
        if steps & 1:
            chances, possible = chances @ matrix, np.sign(possible @ links)
        if steps := steps >> 1:
            matrix, links = _stochastic(matrix @ matrix), np.sign(links @ links)
    at = possible.nonzero()[0]
    return Joint.of({AT: Column(at)}, {}, chances[at], 1.0)


def _stochastic(matrix: Weights) -> Weights:
    """Each squaring would double the rounding error of a row's sum."""
    scaled: Weights = matrix / np.maximum(matrix.sum(axis=1, keepdims=True), 0.5)
    return scaled
