"""Recursive definitions. The calls that all the trials make at one depth are rolled together.

They run on a trampoline. A part of a body that holds a call is a task: a generator that yields the calls that it waits
for, and is sent their results. The tasks of all depths wait in a list, so Python's stack is only one body deep.
"""

from collections.abc import Generator, Sequence
from typing import Any, NamedTuple

import numpy as np

from xldice import limits
from xldice.core import tree
from xldice.core.tree import Node
from xldice.errors import TooBig
from xldice.simulate import batching, pools, sizes
from xldice.simulate.arrays import Index, Values, no_dice
from xldice.simulate.branches import taken_branches
from xldice.simulate.lowering import holds_a_call, lowered
from xldice.simulate.mixing import gathered, joined
from xldice.simulate.pieces import Pieces, Ragged, all_pools, dice_in, pieces_of, under
from xldice.simulate.pool_nodes import collected, spread
from xldice.simulate.rolling import dice_of, outcomes_of, reading, rolled
from xldice.simulate.scope import Scope
from xldice.simulate.work import CALL, spend

Rolled = Any
"""Outcomes or pools, as `rolling.rolled` gives them."""

# The calls in each octave of depths get this much room, so that all depths together hold a bounded amount.
_ROOM = 4 * sizes.ROOM
_MOST_WAITING = 2**24


class Request(NamedTuple):
    """A call that a task waits for, made by all the trials of a scope."""

    function: tree.Function
    arguments: list[Rolled]
    scope: Scope


Task = Generator[list[Request], list[Rolled], Any]


@outcomes_of(tree.Apply)
def _outcomes(node: tree.Apply, scope: Scope) -> Values:
    return reading(pools.total, node, scope) if node.is_pool else _finished(node, scope)


@dice_of(tree.Apply)
def _dice(node: tree.Apply, scope: Scope) -> Pieces:
    return pieces_of(_finished(node, scope))


def _finished(node: tree.Apply, scope: Scope) -> Rolled:
    """The trampoline: runs the call to its end. Each task on the stack answers the requests of the one below it."""
    waiting: list[tuple[Task, int]] = [(_task(node, scope), 0)]
    answer: Any = None
    while waiting:
        task, held = waiting[-1]
        try:
            requests = task.send(answer)
        except StopIteration as ended:
            waiting.pop()
            answer = ended.value
            continue
        held += sum(map(_weight, requests))
        if len(waiting) > limits.CALL_DEPTH or held > _MOST_WAITING:
            raise TooBig(
                f'"{node.function.name}" may never end: one trial was {len(waiting) - 1:,} calls deep and still going. '
                "Give it a stop that it must reach, or write it with repeat"
            )
        waiting.append((_answers(requests, len(waiting)), held))
        answer = None
    return answer


def _weight(request: Request) -> int:
    """Roughly how many numbers are held in memory while this call is waited for."""
    own = zip(request.function.parameters, request.arguments, strict=True)
    return request.scope.size + sum(dice_in(argument) // 8 for parameter, argument in own if parameter.is_pool)


def _together(tasks: Sequence[Task]) -> Task:
    """The results of tasks that do not depend on each other, so that their calls can be made at once."""
    results: list[Any] = [None] * len(tasks)
    answers: dict[int, Any] = dict.fromkeys(range(len(tasks)))
    while True:
        asked = {}
        for at, answer in answers.items():
            try:
                asked[at] = tasks[at].send(answer)
            except StopIteration as ended:
                results[at] = ended.value
        if not asked:
            return results
        given = iter((yield [request for requests in asked.values() for request in requests]))
        answers = {at: [next(given) for _ in requests] for at, requests in asked.items()}


def _answers(requests: list[Request], depth: int) -> Task:
    """The result of each request. Those for one function are joined into one call."""
    alike: dict[tree.Function, list[Request]] = {}
    for request in requests:
        alike.setdefault(request.function, []).append(request)
    results = yield from _together([_called(own, depth) for own in alike.values()])
    by_function = {function: iter(own) for function, own in zip(alike, results, strict=True)}
    return [next(by_function[request.function]) for request in requests]


def _called(requests: list[Request], depth: int) -> Task:
    """Makes several requests for one function as one call, with their trials end to end. Gives each one's result."""
    function, _, first = requests[0]
    ends = np.cumsum([request.scope.size for request in requests]).tolist()
    size = ends[-1]
    spend(0, 6 * CALL * len(requests))
    places = [
        np.arange(end - x.scope.size, end) if len(requests) > 1 else None for x, end in zip(requests, ends, strict=True)
    ]
    names = {}
    for at, parameter in enumerate(function.parameters):
        parts = [request.arguments[at] for request in requests]
        if parameter.is_pool:
            names[parameter.name] = _mixed(list(zip(places, parts, strict=True)), size, are_pools=True)
        else:
            names[parameter.name] = joined(parts).decoded().tightened()
    trials = None if first.trials is None else np.concatenate([request.scope.trials for request in requests])
    scope = Scope(first.tray, size, names, trials)
    each = sizes.call_bytes(
        function, tuple(_magnitude(names[x.name], size, is_pool=x.is_pool) for x in function.parameters)
    )
    pieces = []
    for index in batching.batches(size, (each << depth.bit_length() - 1) * sizes.ROOM // _ROOM):
        pieces.append((index, (yield from _task(function.body, scope.narrowed(index)))))
    results = _mixed(pieces, size, are_pools=function.body.is_pool)
    return [results.of_trials(index) for index in places]


def _magnitude(argument: Rolled, trials: int, *, is_pool: bool) -> int:
    """The power of 2 above a number's size, or above the dice in a pool."""
    if is_pool:
        return 1 << (dice_in(argument) // trials).bit_length()
    is_number = not argument.is_symbolic and argument.table is None
    return 1 << max(-argument.low, argument.high).bit_length() if is_number else 1


def _mixed(pieces: list[tuple[Index, Rolled]], size: int, *, are_pools: bool) -> Rolled:
    """The outcomes or pools of several groups of trials, as those of all the trials."""
    if len(pieces) == 1:
        return pieces[0][1]
    if are_pools:
        return all_pools((piece for index, own in pieces for piece in under(index, pieces_of(own))), size)
    return gathered(pieces, size)


def _task(written: Node, scope: Scope) -> Task:
    """`rolling.rolled` as a task, for a node that may hold calls."""
    if not holds_a_call(written):
        return rolled(written, scope)
    spend(0, 2 * CALL)
    match node := lowered(written):
        case tree.Apply(function, arguments):
            own = yield from _together([_task(argument, scope) for argument in arguments])
            [result] = yield [Request(function, own, scope)]
            return result
        case tree.Let():
            # Calls that do not wait for each other are made at once.
            lets = [node]
            while isinstance(body := lets[-1].body, tree.Let) and body.value.free.isdisjoint(x.name for x in lets):
                lets.append(body)
            named = yield from _together([_task(let.value, scope) for let in lets])
            for let, values in zip(lets, named, strict=True):
                scope = scope.naming(let.name, values)
            return (yield from _task(body, scope))
        case tree.If(condition):
            taken = list(taken_branches(node, (yield from _task(condition, scope)), scope))
            results = yield from _together([_task(branch, some) for _, branch, some in taken])
            pieces = [(index, result) for (index, _, _), result in zip(taken, results, strict=True)]
            return _mixed(pieces, scope.size, are_pools=node.is_pool)
    assert isinstance(node, tree.Each)
    spreads = list(spread(node, pieces_of((yield from _task(node.pool, scope))), scope))
    results = iter((yield from _together([_task(node.body, inner) for *_, inner in spreads if inner])))
    dice: list[tuple[Index, Values]] = []
    for index, some, times, inner in spreads:
        each: Values | Ragged = next(results) if inner else no_dice(some.size)
        dice += under(index, collected(some, times, each))
    return all_pools(dice, scope.size)
