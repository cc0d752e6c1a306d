"""Calls in any position. Each situation is rolled from the tables of those that it calls, which are kept.

Where a situation recurs, or lies too deep, only the part of its table that is known so far is used, and the chance
of the rest is *lost*. Round by round more is known, until less is lost than the cut.
"""

import math
from collections.abc import Generator, Iterable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from xldice import budget, limits
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.choices import Choice, Decision, Player, decided, worth
from xldice.core.records import magnitude
from xldice.core.tree import Function, Node
from xldice.errors import Impossible
from xldice.exact.evaluation import value_of
from xldice.exact.plan import run
from xldice.exact.plan.rewrite import wrapped
from xldice.exact.play import bounds
from xldice.exact.process.flow import NEGLIGIBLE_SHARE
from xldice.exact.process.graph import call_in_words
from xldice.exact.process.reach import refuse_depth, refuse_growth
from xldice.exact.process.routines import Calls, Later, as_if, body_of, counted, prepared_part, recurring_with
from xldice.exact.roller import Roller
from xldice.exact.weights import precision
from xldice.exact.weights.distribution import Chance, Distribution
from xldice.exact.weights.joint import Joint, Scope
from xldice.exact.weights.mixture import cases_of, every, mix
from xldice.exact.weights.operators import truth

Situation = tuple[Function, tuple[Any, ...]]
_FIRST_DEPTH = 64
_SETTLING_ROUNDS = 32


class Known(Node):
    """A roll whose distribution has been worked out."""

    random = True

    def __init__(self, table: Distribution, is_pool: bool) -> None:
        self.table = self._own = table
        self.is_pool, self._hash = is_pool, id(table)
        # The cache reckons what a key holds by its length.
        self.length = 1 + int(table.held_bytes / 400)


class Partial(NamedTuple):
    """What is known of a roll so far. `kept` is the chance that it accounts for, and `lost` is the rest."""

    roll: Node | None
    """The roll, given that nothing is lost. It calls nothing that comes back. None if all is lost."""
    kept: Chance = 1
    lost: float = 0.0
    is_complete: bool = True


_UNKNOWN = Partial(None, 0, 1.0, is_complete=False)
Work = Generator[Situation, Partial, Partial]
"""Yields each situation that it needs, and is sent what is known of that."""


def outcomes(roll: Roller, call: tree.Apply, scope: Scope, player: Player | None = None) -> Distribution:
    """The distribution of a call. Without a player, each choice is made from the tables of all its options."""
    return Rounds(roll, call, player).outcomes(scope)


class Rounds:
    """Rolls a call round by round, until it is all known or less is lost than the cut."""

    def __init__(self, roll: Roller, call: tree.Apply, player: Player | None = None) -> None:
        self._player = player
        self.decisions: dict[Situation, Decision] = {}
        self._roll, self._call, self._calls = roll, call, Calls(recurring_with(call.function))
        self._known: dict[Situation, Partial] = {}
        self._ways: dict[tuple[Any, ...], list[tuple[Chance, Node, Scope]]] = {}
        self._held = self._widest = 0.0
        self._deepest, self._first = 0, ""
        self._recurs = self._is_too_deep = self._has_dropped = False

    def outcomes(self, scope: Scope) -> Distribution:
        now, lefts, widths = precision.current(), [1.0], [0.0]
        depth = limits.CALL_DEPTH if now.whole else _FIRST_DEPTH
        while not (found := self._round(scope, depth)).is_complete:
            if now.whole:
                precision.cut()
            if found.lost < now.cut:
                grows = self._has_dropped or self._is_too_deep or self._widest > widths[len(widths) // 2]
                precision.cut(precision.Followed(depth=grows * len(lefts) * self._deepest, grows=self._is_too_deep))
                break
            lefts.append(found.lost)
            widths.append(self._widest)
            self._check_pace(lefts, now.cut, depth)
            if self._is_too_deep:
                depth = (
                    depth + 2
                    if self._recurs and found.roll
                    else min(depth * (2 if found.roll else 16), limits.CALL_DEPTH + 1)
                )
        now.note(precision.Followed(widest=self._widest))
        if self.decisions and now.followed.is_cut:
            size = min([abs(decision.mean) for decision in self.decisions.values() if decision.mean], default=1)
            if now.cut * bounds.beyond_cut(self._call, scope, now) > bounds.TRUSTED * size:
                raise precision.TooShallowError
        assert found.roll
        return self._roll(found.roll, scope)

    def _check_pace(self, lefts: list[float], cut: float, depth: int) -> None:
        done, name = len(lefts) - 1, self._first
        if depth > limits.CALL_DEPTH and self._is_too_deep:
            refuse_depth(name)
        if done >= _SETTLING_ROUNDS and not done & (done - 1):
            earlier, later = (math.log(lefts[done // k // 2] / lefts[done // k]) * 2 * k / done for k in (2, 1))
            if later <= 0.7 * earlier + 1e-12 and later * 25 * done < math.log(lefts[done] / cut):
                refuse_growth(name)

    def _round(self, scope: Scope, depth: int) -> Partial:
        """One depth-first pass over the calls. Its stack is a list, so that Python's does not limit the depth."""
        path: list[tuple[Situation | None, Work]] = [(None, self._partial(self._call, scope))]
        is_open: dict[Situation, bool] = {}
        sent: Any = None
        self._is_too_deep = self._has_dropped = False
        while True:
            try:
                with precision.among(len(self._known)):
                    wanted = path[-1][1].send(sent)
            except StopIteration as stop:
                sent, (situation, _) = stop.value, path.pop()
                if situation is None:
                    return stop.value  # type: ignore[no-any-return]
                is_open[situation], sent = False, self._keep(situation, sent)
                continue
            budget.spend(3000)
            sent = self._known.get(wanted, _UNKNOWN)
            if wanted in is_open:
                self._recurs |= is_open[wanted]
            elif len(path) > depth and not sent.is_complete:
                self._is_too_deep = True
            elif not sent.is_complete:
                is_open[wanted], sent = True, None
                path.append((wanted, self._situation(*wanted)))
                self._deepest, self._first = max(self._deepest, len(path)), self._first or call_in_words(*wanted)

    def _situation(self, function: Function, arguments: tuple[Any, ...]) -> Work:
        scope = {name.name: value for name, value in zip(function.parameters, arguments, strict=True)}
        if isinstance(function, Choice):
            return (yield from self._chosen(function, arguments, scope))
        return self._tabled((yield from self._partial(body_of(function), scope)), scope)

    def _chosen(self, choice: Choice, arguments: tuple[Any, ...], scope: Scope) -> Work:
        if self._player:
            options: Sequence[Any] = [self._player.decisions(choice, [arguments])[0].option]
        else:
            options = choice.options(value_of(choice.source, scope))
        parts = []
        for roll, named in map(choice.taking, options):
            inner = {**scope, **named}
            parts.append(self._tabled((yield from self._partial(prepared_part(roll), inner)), inner))
            if self._player:
                return parts[0]
            if not parts[-1].is_complete:
                if self._recurs:
                    raise Impossible(
                        f"{choice.name} can come back to the same situation, and the result of that call is compared, "
                        "capped or otherwise not just added to or multiplied: carry the score in an argument instead"
                    )
                return _UNKNOWN
        means = [_mean(part.roll.table, choice.aim) for part in parts if isinstance(part.roll, Known)]
        decision = self.decisions[choice, arguments] = decided(choice, options, means)
        return parts[options.index(decision.option)]

    def _keep(self, situation: Situation, part: Partial) -> Partial:
        if isinstance(part.roll, Known):
            table = part.roll.table
            if not part.is_complete:
                chances = (table := table.in_floats()).weights * float(part.kept)
                if (is_negligible := chances < min(precision.current().cut * NEGLIGIBLE_SHARE, chances.max())).any():
                    table, self._has_dropped = table.where((~is_negligible).tolist()), True
                lost = part.lost + float(chances[is_negligible].sum())
                # Rounding would grow from round to round if the two were not kept to a sum of 1.
                kept = 1 - lost if lost < 0.5 else float(part.kept)
                part = Partial(
                    Known(table, part.roll.is_pool), kept, lost if lost < 0.5 else 1 - kept, is_complete=False
                )
            self._widest = max(self._widest, *map(magnitude, (table.outcomes[0], table.outcomes[-1], situation[1])))
            earlier = self._known.get(situation, _UNKNOWN).roll
            self._held += table.held_bytes - (earlier.table.held_bytes if isinstance(earlier, Known) else -1000)
            budget.hold(self._held)
        self._known[situation] = part
        return part

    def _tabled(self, part: Partial, scope: Scope) -> Partial:
        if part.roll is None or isinstance(part.roll, Known):
            return part
        return part._replace(roll=Known(self._roll(part.roll, scope), part.roll.is_pool))

    def _cases(self, part: Partial, scope: Scope) -> list[tuple[Chance, Any]]:
        return cases_of(self._roll(part.roll, scope)) if part.roll else []

    def _partial(self, node: Node, scope: Scope) -> Work:
        if not self._calls(node):
            return Partial(node)
        budget.spend(15_000)
        if isinstance(node, tree.Logic | tree.Lookup) and any(map(self._calls, node.children[1:])):
            node = as_if(node)
        if isinstance(node, tree.Apply) and node.function in self._calls.functions:
            return (yield from self._applied(node, scope))
        if not any(map(self._calls, node.children[1 if node.binds else node.lazy_from :])):
            return (yield from self._together(node, scope))
        if isinstance(node, tree.Let) and not self._calls(node.value):
            return (yield from self._mixed(Partial(node), self._named(node, scope)))
        if isinstance(node, tree.Loop):
            return Partial(node)
        leading = counted(node.times) if isinstance(node, tree.Repeat) else node.children[0]
        first = yield from self._partial(leading, scope)
        if first.roll is None:
            return first
        match node:
            case tree.If(_, then, otherwise):
                cases = cases_of(truth(self._roll(first.roll, scope)))
                ways = [(chance, then if holds else otherwise, scope) for chance, holds in cases]
            case tree.Let(name, _, body):
                ways = [(chance, body, {**scope, name: value}) for chance, value in self._cases(first, scope)]
            case tree.Each():
                ways = [(chance, _for_each(node, hand), scope) for chance, hand in self._cases(first, scope)]
            case _:
                return (yield from self._repeated(first, node.children[1], scope))
        return (yield from self._mixed(first, ways))

    def _together(self, node: Node, scope: Scope) -> Work:
        """What is known of a node that rolls each child exactly once, with that of its calls in their place."""
        parts = []
        for child in node.children:
            parts.append((yield from self._partial(child, scope)))
            if parts[-1].roll is None:
                return _UNKNOWN
        return reduce(_both, parts)._replace(roll=node.with_children([part.roll for part in parts if part.roll]))

    def _applied(self, call: tree.Apply, scope: Scope) -> Work:
        first, choices = Partial(call), []
        for argument in call.arguments:
            if (part := (yield from self._partial(argument, scope))).roll is None:
                return _UNKNOWN
            first = _both(first, part)
            choices.append(self._cases(part, scope))
        parts = []
        for chance, arguments in every(*choices):
            parts.append((chance, (yield call.function, arguments)))
        return _after(first, parts)

    def _named(self, let: tree.Let, scope: Scope) -> list[tuple[Chance, Node, Scope]]:
        """Each way that the names at the top of a roll can fall, and what is left to roll."""
        key = (let, *[scope[name] for name in sorted(let.free)])
        if key not in self._ways:
            bindings, body = {}, let
            while isinstance(body, tree.Let) and not self._calls(body.value) and body.name not in bindings:
                bindings[body.name], body = body.value, body.body  # type: ignore[assignment]
            start = Joint.certain({name: scope[name] for name in let.free})
            leaves = run.leaves(self._roll, wrapped(bindings, Later(body)), start)
            self._ways[key] = [(x, rest.children[0], way) for rest, rows in leaves for x, way in run.ways(rest, rows)]
            self._held += 500 * len(self._ways[key])
        return self._ways[key]

    def _mixed(self, first: Partial, ways: Iterable[tuple[Chance, Node, Scope]]) -> Work:
        parts = []
        for chance, node, scope in ways:
            parts.append((chance, self._tabled((yield from self._partial(node, scope)), scope)))
        return _after(first, parts)

    def _repeated(self, first: Partial, roll: Node, scope: Scope) -> Work:
        assert first.roll
        counts = self._roll(first.roll, scope)
        one = (yield from self._partial(roll, scope)) if counts.outcomes[-1] else Partial(tree.Constant(0))
        if one.is_complete:
            return first._replace(roll=tree.Repeat(first.roll, one.roll or roll))
        budget.spend(len(counts) * 3000)
        sizes, chances = np.array(counts.outcomes, dtype=float), counts.chances()
        kept = chances * float(one.kept) ** sizes
        lost = chances * (-np.expm1(sizes * math.log1p(-one.lost)) if one.lost < 0.5 else 1 - float(one.kept) ** sizes)
        if not kept.any():
            return _UNKNOWN
        table = Distribution(counts.outcomes, kept, 1.0).where((kept > 0).tolist())
        many = tree.Repeat(Known(table, is_pool=False), one.roll or tree.Constant(0))
        return _both(first, Partial(many, float(kept.sum()), float(lost.sum()), is_complete=False))._replace(roll=many)


def _mean(table: Distribution, aim: str | None) -> float:
    """The mean of a table by an aim, or 0 if it is within rounding of 0."""
    budget.spend(5000 + 600 * len(table))
    terms = table.chances() * np.array([worth(outcome, aim) for outcome in table.outcomes], dtype=float)
    return mean if abs(mean := math.fsum(terms)) > 1e-14 * abs(terms).sum() else 0.0


def _both(first: Partial, second: Partial) -> Partial:
    """The first of two independent rolls, with the chances that both are kept and that either is lost."""
    if second.is_complete:
        return first
    return Partial(first.roll, first.kept * second.kept, first.lost + first.kept * second.lost, is_complete=False)


def _after(first: Partial, parts: Sequence[tuple[Chance, Partial]]) -> Partial:
    """The mixture of some parts whose tables are known, with the chance that `first` has lost taken off."""
    known = [(chance * part.kept, part.roll) for chance, part in parts if isinstance(part.roll, Known)]
    is_complete = all(part.is_complete for _, part in parts)
    kept = 1 if is_complete else float(sum(chance for chance, _ in known))
    if not kept:
        return _UNKNOWN
    budget.spend(len(parts) * 4000)
    table = mix((chance / kept if kept != 1 else chance, roll.table) for chance, roll in known)
    lost = 0.0 if is_complete else sum(chance * part.lost for chance, part in parts)
    return _both(Partial(Known(table, known[0][1].is_pool), kept, lost, is_complete), first)


def _for_each(each: tree.Each, hand: tuple[Any, ...]) -> Node:
    """The pool that `each` makes of a hand."""
    taken = [(face,) for face in hand] if len(each.binds) == 1 else [(x, hand.count(x)) for x in dict.fromkeys(hand)]
    bodies = [wrapped(dict(zip(each.binds, map(tree.Constant, values), strict=True)), each.body) for values in taken]
    return tree.Call(pools.merge, *bodies)
