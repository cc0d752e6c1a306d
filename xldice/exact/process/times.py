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
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Distribution, Weights, normalised
from xldice.exact.weights.joint import Column, Joint, Pile, Scope, summed_by_kind

_STEPS = Builtin("steps", (whole("the number of steps", 0),), lambda steps: steps)
_WHOLE_WORK = 5_000_000
_SHARED_STEPS = 32
_SQUARED_STATES = 600
"""With no more states than this, many steps are taken at once, as a power of a matrix."""


def count_of(loop: tree.Loop) -> Node:
    return tree.Call(_STEPS, loop.stop)


def outcomes(roll: Roller, loop: tree.Loop, scope: Scope) -> Distribution:
    counts = roll(count_of(loop), scope)
    graph, now = _explored(roll, loop, scope, most := counts.outcomes[-1]), precision.current()
    # Every step leaves out the cut again, and a long run adds those up.
    if now.followed.is_cut and most * now.cut * precision.MARGIN > 1:
        raise precision.TooShallowError
    states = [0, 0, *[arguments[0] for _, arguments in graph.situations[START + 1 :]]]
    budget.spend(len(states) * 1000)
    now.note(precision.Followed(widest=max(map(magnitude, states))))
    moves, ended, done = Moves(graph), Pile(), -1
    here = Joint.of({AT: Column(np.array([START]))}, {}, np.ones(1), 1)
    for count, weight in counts.items():
        here, done = _stepped(moves, here, count - done, graph), count
        ended.add(here.times(counts.share(weight)))
    found = (joint := ended.joint()).distribution(joint.column(AT)).mapped(states.__getitem__)
    return found if found.whole else normalised(found.outcomes, found.weights)


def _explored(roll: Roller, loop: tree.Loop, scope: Scope, steps: int) -> Graph:
    """The states that so many steps can come to. Loops that differ only in their counts share the first of them."""
    names = (loop.next.free - {loop.name}) | loop.start.free
    shared_steps = min(2 ** steps.bit_length() // 2, _SHARED_STEPS)

    def begun() -> Graph:
        step = Routine([loop.name], fixed={name: scope[name] for name in loop.next.free - {loop.name}})
        step.parts = [ending_in(step, loop.next)]
        graph = Graph(roll, ending_in(step, loop.start), scope)
        graph.forget_chances()
        while graph.depth <= shared_steps and not graph.is_complete and len(graph) <= _SQUARED_STATES:
            graph.deepen()
        graph.moves()
        return graph

    subject = _explored, loop.name, loop.start, loop.next, shared_steps, *[scope[name] for name in sorted(names)]
    graph = remembered(subject, begun, loop.length)
    graph = graph if graph.is_complete else graph.copy()
    while graph.depth <= steps and not graph.is_complete:
        if len(graph) > _SQUARED_STATES or precision.current().whole:
            budget.foresee(steps * STEP_WORK)
        graph.deepen()
    return graph


def _stepped(moves: Moves, here: Joint, steps: int, graph: Graph) -> Joint:
    """The chances of the states after so many more steps, by the quickest of three methods."""
    size, can_square = len(graph), graph.is_complete and not precision.current().whole
    squaring = steps.bit_length() * (100_000 + size**3 / 5 + size**2 * 20)
    if (
        can_square
        and size <= _SQUARED_STATES
        and steps > 100
        and squaring < steps * (STEP_WORK + 30 * len(moves.joint))
    ):
        budget.spend(squaring)
        return _by_squaring(moves, here.in_floats(), steps)
    if size > _SQUARED_STATES:
        budget.foresee(steps * STEP_WORK)
    for done in budget.paced(range(steps)):
        is_dense = not here.whole and 2 * moves.counts[here.column(AT).codes].sum() > len(moves.joint)
        if (is_dense or size <= _SQUARED_STATES) and steps - done > 2:
            return _by_vector(moves, here, steps - done)
        moved = Pile()
        for pairs in moves.made_from(here):
            moved.add(Joint.of({AT: pairs.column(TARGET)}, {}, pairs.weights, pairs.total).merged())
        here = moved.joint()
    return here


def _by_vector(moves: Moves, here: Joint, steps: int) -> Joint:
    """Every state has its place in a vector, whether or not it can be reached yet."""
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
        vector = summed_by_kind(vector[sources] * own, targets, size)
    at = possible.nonzero()[0]
    return Joint.rolled({AT: Column(at)}, vector[at], total)


def _by_squaring(moves: Moves, here: Joint, steps: int) -> Joint:
    """Steps by a power of the transition matrix. A second matrix keeps what is possible, since floats underflow."""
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
