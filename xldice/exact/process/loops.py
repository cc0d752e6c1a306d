"""Loops. `repeat` and `steps` are solved as a Markov chain if their states can be listed, and else played forward."""

import math
from contextlib import suppress

from xldice import limits
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.builtins.symbols import Field
from xldice.core.records import magnitude
from xldice.core.tree import Node
from xldice.errors import TooBig
from xldice.exact.kernels.sums import shifted
from xldice.exact.plan.rewrite import ZERO, sum_of, terms_of
from xldice.exact.process import chains, forward, times
from xldice.exact.process.loop_bound import most_states
from xldice.exact.process.loop_states import NeverEndsError, States
from xldice.exact.process.routines import ONE, names_in
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Chance, Distribution, from_chances
from xldice.exact.weights.joint import Scope

_FEW_STATES = 500


def as_sum(loop: tree.Loop) -> Node | None:
    """The loop as its start plus a number of rolls, if each step only adds a roll and the stop ignores the state."""
    state, terms = ("+", tree.Name(loop.name)), terms_of(loop.next)
    if loop.name in loop.stop.free or state not in terms:
        return None
    terms.remove(state)
    if not terms or loop.name in (added := sum_of(terms)).free:
        return None
    steps = times.count_of(loop) if loop.function == "times" else tree.Loop("steps", loop.name, ZERO, ZERO, loop.stop)
    if loop.function == "steps":
        return steps if not (loop.start.children or added.children) else None
    return sum_of([("+", loop.start), ("+", tree.Call(pools.total, tree.Repeat(steps, added)))])


def as_call(loop: tree.Loop) -> Node | None:
    """A `repeat` or `steps` as a definition that calls itself, if its state is a pool or has fields.

    Such states are many, and nothing in the text shows whether they have an end.
    """

    def made() -> Node | None:
        state, parts = tree.Name(loop.name, loop.start.is_pool), tree.Logic("and", [loop.next, loop.stop])
        if not (state.is_pool or any(isinstance(x.kind, Field) and state in x.children for x in tree.walk(parts))):
            return None
        outer, function = names_in(loop.stop, loop.next, but=loop.name), tree.Function()
        again = tree.Apply(function, [loop.next, *outer], loop.is_pool)
        ends = (state, again) if loop.function == "repeat" else (ZERO, tree.Arithmetic([ONE, again], "+"))
        function.name, function.written, function.parameters = "", 1, (state, *outer)
        function.body = tree.If(loop.stop, *ends)
        return tree.Apply(function, [loop.start, *outer], loop.is_pool)

    return None if loop.function == "times" else remembered((as_call, loop), made, loop.length)


def outcomes(roll: Roller, loop: tree.Loop, scope: Scope) -> Distribution:
    if simpler := as_sum(loop) or as_call(loop):
        return roll(simpler, scope)
    if loop.function == "times":
        return times.outcomes(roll, loop, scope)
    states, chain = _explored(roll, loop, scope)
    if chain is None:
        with precision.among(math.inf):
            endings, steps = forward.played(states)
        _note(states, None)
        return (
            from_chances(endings).mapped(states.outcomes.__getitem__)
            if loop.function == "repeat"
            else _without_first_step(from_chances(steps))
        )
    if loop.function == "steps":
        return _without_first_step(chains.step_counts(chain))
    return chains.endings(chain).mapped(states.outcomes.__getitem__)


def _without_first_step(steps: Distribution) -> Distribution:
    """The number of steps, less the chain's first, which only rolls the start."""
    return shifted(steps, -1)


def mean_steps(roll: Roller, loop: tree.Loop, scope: Scope) -> Chance | None:
    """The mean number of steps, found without their table. None if the loop's states cannot be listed."""

    def solved() -> Chance | None:
        chain = _explored(roll, loop, scope)[1]
        return None if chain is None else chains.mean_steps(chain) - 1

    return remembered((mean_steps, loop, *[scope[name] for name in sorted(loop.free)]), solved, loop.length)


def _explored(roll: Roller, loop: tree.Loop, scope: Scope) -> tuple[States, chains.Chain | None]:
    """A loop's states, and its Markov chain unless they are too many to list."""
    now = precision.current()
    states = States(
        roll(loop.start, scope),
        lambda state: roll(loop.next, {**scope, loop.name: state}),
        lambda state: roll(loop.stop, {**scope, loop.name: state}),
    )
    chain = None
    try:
        with precision.among(math.inf), suppress(_OutgrownError):
            chain = _listed(states, limits.LOOP_STATES if now.whole else _FEW_STATES)
            if chain is None and not now.whole:
                chain = _listed(states, most_states(roll, loop, scope))
    except NeverEndsError:
        if not now.followed.is_cut or now.cut == precision.CUTS[-1]:
            raise
        raise precision.TooShallowError from None
    if chain is None and not states.can_stop:
        with precision.among(math.inf):
            chain = states.chain(limits.LOOP_STATES)
        if chain is None and not states.can_stop:
            forward.refuse_growth()
    if chain is None:
        return states, None
    steps = float(chains.mean_steps(chain)) if now.followed.is_cut else None
    # Every step leaves out the cut again, and a long wait adds those up.
    if steps and steps * now.cut * precision.MARGIN > 1:
        raise precision.TooShallowError
    _note(states, steps)
    return states, chain


class _OutgrownError(Exception):
    """The states have passed what a cell can hold."""


def _listed(states: States, most: int) -> chains.Chain | None:
    try:
        return states.chain(most)
    except TooBig:
        if _widest(states) > 1e200 and states.can_stop:
            raise _OutgrownError from None
        raise


def _widest(states: States) -> float:
    return max(map(magnitude, states.numbers), default=0.0)


def _note(states: States, mean_steps: float | None) -> None:
    now = precision.current()
    now.note(precision.Followed(steps=(mean_steps or 0) * math.e * -math.log(now.cut), widest=_widest(states)))
