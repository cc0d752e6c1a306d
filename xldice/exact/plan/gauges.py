"""Gauges: the accumulators that a walk keeps for some readings.

Readings that are only added up share one gauge, and a gauge that is only compared can be capped.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Gathered, Stepped
from xldice.core.builtins import maths
from xldice.core.numbers import Rational
from xldice.core.tree import Node
from xldice.exact.plan.rewrite import VISIT_WORK, Term, opposite, sum_of, terms_of

Multiples = tuple[tuple[Rational, int], ...]
"""A linear combination of readings: the factor and the place of each."""
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "<>": "<>"}


class Gauge(NamedTuple):
    multiples: Multiples
    tests: tuple[tuple[str, Node], ...]
    """If it is only ever compared with numbers that are known before the walk, those comparisons."""


class Problem(NamedTuple):
    """A group of pools, their readings, and the results that the roll needs of them.

    It holds no name from the roll but its free ones, so that like groups of pools are worked out once.
    """

    pools: tuple[tuple[str, Node], ...]
    readings: tuple[Node, ...]
    gauges: tuple[tuple[str, Gauge], ...]
    results: Node
    """A `Row` of formulas in the gauges. They become the columns "=0", "=1" and so on."""
    free: frozenset[str]


def gauged(readings: Sequence[Node], results: Node) -> tuple[dict[str, Gauge], Node]:
    """The gauges by name, and the results in terms of them. `results` uses "#0" for the first reading, and so on."""
    inner = {name for node in tree.walk(results) for name in node.binds}
    apart = _Gauges(readings, inner, adds=False)
    plain = apart.of(results)
    if len(readings) > 1:
        together = _Gauges(readings, inner, adds=True)
        added = together.of(results)
        if len(together.uses) < len(apart.uses):
            return together.named(), added
    return apart.named(), plain


class _Gauges:
    def __init__(self, readings: Sequence[Node], inner: set[str], *, adds: bool) -> None:
        """`inner` are the names that the results bind for themselves."""
        self._inner = inner
        self._places = {f"#{place}": place for place in range(len(readings))}
        self._addable = {name for name, place in self._places.items() if adds and _can_be_added(readings[place])}
        self.uses: dict[Multiples, list[tuple[str, Node] | None]] = {}

    def named(self) -> dict[str, Gauge]:
        return {
            f"gauge {place}": Gauge(multiples, () if None in uses else tuple(filter(None, uses)))
            for place, (multiples, uses) in enumerate(self.uses.items())
        }

    def _name(self, multiples: Multiples, use: tuple[str, Node] | None = None, is_pool: bool = False) -> Node:
        self.uses.setdefault(multiples, []).append(use)
        return tree.Name(f"gauge {list(self.uses).index(multiples)}", is_pool)

    def _split_terms(self, terms: list[Term]) -> tuple[Multiples, list[Term]]:
        """The multiples of readings in a sum, and its other terms."""
        times: dict[int, Rational] = defaultdict(int)
        others = []
        for sign, operand in terms:
            match operand:
                case tree.Name(name) if name in self._addable:
                    times[self._places[name]] += 1 if sign == "+" else -1
                case tree.Arithmetic(
                    (tree.Constant(by), tree.Name(name)) | (tree.Name(name), tree.Constant(by)), ("*",)
                ) if name in self._addable and isinstance(by, Rational):
                    times[self._places[name]] += by if sign == "+" else -by
                case _:
                    others.append((sign, operand))
        return tuple((by, place) for place, by in sorted(times.items())), others

    def _reads_no_pool(self, node: Node) -> bool:
        return node.free.isdisjoint(self._places)

    def _is_known_before(self, target: Node) -> bool:
        """Whether a target has its value before the walk starts."""
        return self._reads_no_pool(target) and target.free.isdisjoint(self._inner)

    def of(self, node: Node) -> Node:
        if self._reads_no_pool(node):
            return node
        budget.spend(VISIT_WORK + 500 * len(node.children))
        match node:
            case tree.Name(name):
                return self._name(((1, self._places[name]),), is_pool=node.is_pool)
            case tree.Arithmetic() if node.is_sum:
                multiples, others = self._split_terms(terms_of(node))
                if len(multiples) > 1:
                    return sum_of([("+", self._name(multiples)), *((sign, self.of(x)) for sign, x in others)])
            case tree.Call(function, (left, right)) if function.name in maths.COMPARE:
                multiples, others = self._split_terms(terms_of(left) + opposite(terms_of(right)))
                if len(multiples) > 1:
                    target = sum_of(opposite(others))
                    gauge = self._name(multiples, (function.name, target) if self._is_known_before(target) else None)
                    return tree.Call(function, gauge, self.of(target))
                for symbol, reading, target in ((function.name, left, right), (_MIRRORED[function.name], right, left)):
                    place = self._places.get(reading.name) if isinstance(reading, tree.Name) else None
                    if place is not None and self._is_known_before(target):
                        gauge = self._name(((1, place),), (symbol, target))
                        return tree.Call(maths.COMPARE[symbol], gauge, target)
        return node.rebuilt(self.of)


def _can_be_added(reading: Node) -> bool:
    form = reading.function.by_face if isinstance(reading, tree.Call) and not reading.is_pool else None
    return form is not None and not isinstance(form, Gathered) and not (isinstance(form, Stepped) and form.peak)
