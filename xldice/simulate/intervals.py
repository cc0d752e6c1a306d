"""An estimate with its 95% interval. Square roots are the only functions used, as every platform rounds them alike."""

import math
from fractions import Fraction
from typing import NamedTuple

from xldice.core import terms, tree
from xldice.core.builtin import Shape
from xldice.core.builtins import pools
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.simulate.prizes import caution_unseen
from xldice.simulate.sizes import reach
from xldice.simulate.summaries import Sums

_Z = 1.959963984540054
_STUDENT = (12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851, 2.364624252)
# The Poisson means under which one, two or three hits or more have a chance of 5%.
_FEW_HITS = {1: 0.051293294, 2: 0.355361511, 3: 0.817691447}


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    standard_error: float


def is_event(node: Node, names: frozenset[str] = frozenset()) -> bool:
    """Whether the tree alone shows that it gives only 1 or 0. `names` are those that are known to."""
    match node:
        case tree.Logic():
            return True
        case tree.Call(function) if function.gives is Shape.TRUTH:
            return True
        case tree.Constant(value):
            return value in (0, 1)
        case tree.Call(pools.total, (pool,)):
            return is_event(pool, names)
        case tree.Name(name):
            return name in names
        case tree.Let(name, value, body):
            return is_event(body, names | {name} if is_event(value, names) else names)
        case tree.Given(roll):
            return is_event(roll, names)
        case tree.If():
            return all(is_event(child, names) for child in node.children[1:])
        case tree.Lookup(_, table, default):
            return all(result in (0, 1) for _, result in table.rows) and (not default or is_event(default, names))
        case tree.Dice(tree.Constant(1), tree.Constant(die)):
            return all(face in (0, 1) for face, _ in die.faces.rows)
        case tree.Call(pools.count, (tree.Dice(tree.Constant(1), die), _)):
            return not terms.explodes(die)
    return False


def estimate(checked: Roll, sums: Sums) -> Estimate:
    """The mean of a run, with Wilson's interval for an event and Student's for any other roll."""
    roll = checked.filled()
    trials, total, squares = sums.so_far
    mean = float(Fraction(total, trials))
    scatter = Fraction(squares * trials - total * total, trials**3)
    if not roll.random:
        return Estimate(mean, mean, mean, 0.0)
    if is_event(roll):
        return Estimate(mean, *chance_interval(int(total), trials), _root(scatter))
    caution_unseen(roll, trials, _root(scatter))
    if not scatter:
        # Every trial gave the same. Some other outcome may still be as likely as an event that was never seen.
        margin = chance_interval(0, trials)[1] * max(reach(roll, {}), abs(mean), 1)
        return Estimate(mean, mean - margin, mean + margin, 0.0)
    error = _root(scatter * trials / (trials - 1))
    margin = student(trials - 1) * error
    return Estimate(mean, mean - margin, mean + margin, error)


def _root(number: Fraction) -> float:
    """The square root of a number that may itself be out of a float's range."""
    half = (number.numerator.bit_length() - number.denominator.bit_length()) // 2
    return math.ldexp(math.sqrt(number / Fraction(4) ** half), half)


def chance_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's interval, widened beside the fewest hits or misses, where it is known to be too narrow."""
    misses = trials - hits
    spread = _Z * math.sqrt(hits * misses / trials + _Z * _Z / 4)
    low, high = ((hits + _Z * _Z / 2 + side) / (trials + _Z * _Z) for side in (-spread, spread))
    if hits in _FEW_HITS:
        low = min(low, _FEW_HITS[hits] / trials)
    if misses in _FEW_HITS:
        high = max(high, 1 - _FEW_HITS[misses] / trials)
    return low if hits else 0.0, high if misses else 1.0


def student(freedom: int) -> float:
    """The 97.5% point of Student's t, by Fisher's expansion once that is good to five digits."""
    if freedom <= len(_STUDENT):
        return _STUDENT[freedom - 1]
    square = _Z * _Z
    terms = (
        (square + 1) / 4,
        ((5 * square + 16) * square + 3) / 96,
        (((3 * square + 19) * square + 17) * square - 15) / 384,
        ((((79 * square + 776) * square + 1482) * square - 1920) * square - 945) / 92160,
    )
    return _Z * (1 + math.fsum(term / freedom**power for power, term in enumerate(terms, 1)))
