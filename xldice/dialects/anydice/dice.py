"""AnyDice's dice. Each can give its odds, from the exact engine's kernels, and its tree in the core.

Neither is made until it is asked for, so a roll that is too big for a table can still be simulated. Every mention of
a die is a fresh roll, as in the core.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import BUILTINS, VALUE, builtin
from xldice.core.builtins import dice, maths, pools
from xldice.core.tree import Constant, Node
from xldice.core.values import Die as CoreDie
from xldice.core.values import Faces
from xldice.dialects.anydice import arithmetic, hands
from xldice.errors import BadValue, TooBig
from xldice.exact import engine
from xldice.exact.answers.questions import planned
from xldice.exact.kernels import keep, sums
from xldice.exact.weights import operators, precision
from xldice.exact.weights.distribution import Distribution, certain, evenly, normalised, tabled
from xldice.exact.weights.mixture import mix

_ONE = Constant(1)


@builtin("anydice rounded", VALUE, words="{0}")
def _rounded(outcome: int) -> int:
    """Marks a die whose chances were worked out in floats, so that asking it for a fraction is refused."""
    if precision.current().whole:
        raise TooBig("the program's chances are too long to keep as fractions: use DICE_MEAN or DICE_PROB")
    return outcome


def _normalised(odds: Distribution) -> Distribution:
    """Scales float weights to a total of 1, or their error would double whenever a loop adds a die to itself."""
    return odds if odds.whole else normalised(odds.outcomes, odds.weights)


class Die:
    """A lazy die: an expression whose odds are worked out on first use. Each subclass is one kind of expression."""

    count = 1
    """How many dice it is a pool of, which is what `#` gives."""
    size = 1
    """How many nodes its expression has."""
    is_empty = False
    cached_odds: Distribution | None = None

    @property
    def odds(self) -> Distribution:
        """The distribution of its total."""
        if self.cached_odds is None:
            budget.spend(3000)
            odds = self._odds()
            if max(-odds.outcomes[0], odds.outcomes[-1]) >= arithmetic.LARGEST:
                arithmetic.refuse_size()
            self.cached_odds = _normalised(odds)
        return self.cached_odds

    @property
    def single_die(self) -> "Die":
        """The die that a pool is made of. Any other die is its own."""
        return self

    def _odds(self) -> Distribution:
        raise NotImplementedError

    def node(self) -> Node:
        """Its total, as a checked tree."""
        return tree.Call(pools.total, self.pool(1))

    def pool(self, count: int) -> Node:
        """A pool of `count` of it, as a checked tree."""
        core_die = self.core_die()
        return tree.Dice(Constant(count), core_die) if core_die else tree.Repeat(Constant(count), self.node())

    def core_die(self) -> Node | None:
        """The node that can stand as the die of a `tree.Dice`, or None if it is more than a list of faces."""
        return None

    def __str__(self) -> str:
        return "d{?}"


class Empty(Die):
    """A die with no faces. It has no odds, so whatever takes a die looks for this first."""

    is_empty = True

    def __init__(self, count: int) -> None:
        self.count = count

    def __str__(self) -> str:
        return "d{}"


EMPTY = Empty(0)
EMPTY_COPIES = Empty(1)
"""What `d2d{}` and `d{}d2` give. It differs only in that `#` counts it."""


class Plain(Die):
    """A die with the faces 1 to `sides`."""

    def __init__(self, sides: int) -> None:
        self.sides = sides

    def _odds(self) -> Distribution:
        return evenly(range(1, self.sides + 1))

    def core_die(self) -> Node:
        return tree.Call(dice.sides, Constant(self.sides))

    def __str__(self) -> str:
        return f"d{self.sides}"


class Listed(Die):
    """A die with a face for each number of a sequence."""

    def __init__(self, faces: Sequence[int]) -> None:
        budget.spend(len(faces) * 60)
        self.faces = Counter(faces)

    def _odds(self) -> Distribution:
        return tabled(self.faces, self.faces.total())

    def node(self) -> Node:
        return Constant(*self.faces) if self.faces.total() == 1 else super().node()

    def core_die(self) -> Node:
        return Constant(CoreDie(Faces(sorted(self.faces.items()))))


class Tabled(Die):
    """A die that is known only by its odds, such as a function gives."""

    def __init__(self, odds: Distribution) -> None:
        self.cached_odds = _normalised(odds)

    def node(self) -> Node:
        total = tree.Call(pools.total, tree.Dice(_ONE, _faces(self.odds)))
        return total if self.odds.whole else tree.Call(_rounded, total)

    def core_die(self) -> Node | None:
        return _faces(self.odds) if self.odds.whole else None


def _faces(odds: Distribution) -> Node:
    """A die of the core with these odds. Its weights are fractions of 1, since they count no ways."""
    budget.spend(len(odds) * (3000 + odds.bits**2 / 100))
    return Constant(CoreDie(Faces((face, Fraction(odds.share(weight))) for face, weight in odds.items() if weight)))


class FromCell(Die):
    """A roll in xldice's own notation, from a cell."""

    def __init__(self, name: str, roll: Node) -> None:
        self.name, self.roll = name, roll

    def _odds(self) -> Distribution:
        odds = engine.roll(planned(self.roll), {})
        if set(map(type, odds.outcomes)) != {int}:
            raise BadValue(f"{self.name} must give whole numbers, since AnyDice has no others")
        return odds

    def node(self) -> Node:
        # The core's operators take fractions too, so the roll must be seen to have none.
        self.cached_odds = self.odds
        return self.roll


class Pool(Die):
    """Two or more of one die."""

    def __init__(self, count: int, die: Die) -> None:
        self.count, self.die, self.size = count, die, die.size + 1

    @property
    def single_die(self) -> Die:
        return self.die

    def _odds(self) -> Distribution:
        return sums.power(self.die.odds, self.count)

    def node(self) -> Node:
        return tree.Call(pools.total, self.die.pool(self.count))

    def __str__(self) -> str:
        return f"{self.count}{self.die if self.die.count == 1 else 'd{?}'}"


class Total(Die):
    """The total of a pool, as one die."""

    def __init__(self, dice: Die) -> None:
        self.dice, self.size = dice, dice.size + 1

    def _odds(self) -> Distribution:
        return self.dice.odds

    def node(self) -> Node:
        return self.dice.node()


class Copies(Die):
    """The total of a rolled number of dice. A negative number of them is taken away."""

    def __init__(self, counts: Die, die: Die) -> None:
        self.counts, self.die, self.size = counts, die, counts.size + die.size + 1

    def _odds(self) -> Distribution:
        counts, die = self.counts.odds, self.die.odds
        if counts.outcomes[0] >= 0:
            return sums.random_power(die, counts)
        opposite = die.negated()
        parts = ((weight, sums.power(die if count > 0 else opposite, abs(count))) for count, weight in counts.items())
        return mix(parts, counts.total)

    def node(self) -> Node:
        if self.counts.odds.outcomes[0] < 0:
            return Tabled(self.odds).node()
        counts, core_die = self.counts.node(), self.die.core_die()
        return tree.Call(pools.total, tree.Dice(counts, core_die) if core_die else tree.Repeat(counts, self.die.node()))


class Mapped(Die):
    """A unary operator on a die: "-", "!" or "absolute"."""

    _FUNCTIONS = {"-": maths.negate, "!": maths.negation, "absolute": maths.absolute}  # noqa: RUF012

    def __init__(self, symbol: str, die: Die) -> None:
        self.function, self.die, self.size = self._FUNCTIONS[symbol], die, die.size + 1

    def _odds(self) -> Distribution:
        odds = self.die.odds
        return odds.negated() if self.function is maths.negate else odds.mapped(self.function.meaning)

    def node(self) -> Node:
        return tree.Call(self.function, self.die.node())


class Combined(Die):
    """A binary operator of `arithmetic.ON_NUMBERS`, on two dice or on a die and a number."""

    def __init__(self, symbol: str, left: Die | int, right: Die | int) -> None:
        self.symbol, self.operands = "<>" if symbol == "!=" else symbol, (left, right)
        self.size = 1 + (0 if isinstance(left, int) else left.size) + (0 if isinstance(right, int) else right.size)

    def _odds(self) -> Distribution:
        symbol = self.symbol
        left, right = [certain(each) if isinstance(each, int) else each.odds for each in self.operands]
        if symbol in "+-":
            return sums.add(left, right if symbol == "+" else right.negated())
        if symbol in maths.COMPARE:
            if len(right) == 1:
                return operators.passing(left, symbol, right.outcomes[0])
            return operators.compare(symbol, left, right)
        if symbol in "&|":
            left, right = operators.truth(left), operators.truth(right)
        elif symbol in ("highest", "lowest") and len(left) * len(right) > 150:
            if symbol == "highest":
                return operators.higher(left, right)
            return operators.higher(left.negated(), right.negated()).negated()
        return operators.pairwise(arithmetic.ON_NUMBERS[symbol], left, right)

    def node(self) -> Node:
        symbol = self.symbol
        left, right = nodes = [Constant(each) if isinstance(each, int) else each.node() for each in self.operands]
        if symbol in "+-*":
            if isinstance(left, tree.Arithmetic) and left.is_sum == (symbol != "*"):
                return tree.Arithmetic([*left.operands, right], [*left.operators, symbol])
            return tree.Arithmetic(nodes, [symbol])
        if symbol in "&|":
            return tree.Logic("and" if symbol == "&" else "or", nodes)
        if symbol in ("highest", "lowest"):
            return tree.Call(pools.highest if symbol == "highest" else pools.lowest, tree.Call(pools.totals, *nodes))
        return tree.Call(
            maths.COMPARE.get(symbol) or (arithmetic.quotient if symbol == "/" else arithmetic.power), *nodes
        )


class Ranked(Die):
    """The total of the dice at some ranks of the merged pools. Rank 0 is the highest die.

    The ranks are in ascending order. With more than one pool, they must be consecutive.
    """

    def __init__(self, ranks: Sequence[int], *groups: Die) -> None:
        self.ranks, self.groups, self.size = ranks, groups, 1 + sum([group.size for group in groups])
        self.dice_count = sum([group.count for group in groups])
        self.is_consecutive = isinstance(ranks, range) or list(ranks) == list(range(ranks[0], ranks[0] + len(ranks)))

    def _odds(self) -> Distribution:
        ranks, groups = self.ranks, [(group.count, group.single_die.odds) for group in self.groups]
        found = None
        if self.is_consecutive and ranks[0] == 0:
            found = keep.highest(groups, len(ranks))
        elif self.is_consecutive and ranks[-1] == self.dice_count - 1:
            opposite = keep.highest([(n, die.negated()) for n, die in groups], len(ranks))
            found = opposite and opposite.negated()
        if found:
            return found
        (count, die), *others = groups
        if others or (self.is_consecutive and len(ranks) > 1 and len(die) * count * len(ranks) > 2000 and die.whole):
            return engine.roll(self._kept([tree.Dice(Constant(n), _faces(die)) for n, die in groups]), {})
        totals = hands.distinct_hands(count, hands.weighted_faces(die, count)[::-1], hands.Readings(ranks=[ranks]))
        weights = {sum([hand[rank] for rank in ranks]): weight for hand, weight in totals}
        return tabled(weights, sum(weights.values()))

    def _kept(self, groups: list[Node]) -> Node:
        """The total at consecutive ranks, as keeps of the merged pools."""
        pool, ranks = groups[0] if len(groups) == 1 else tree.Call(pools.merge, *groups), self.ranks
        if ranks[-1] < self.dice_count - 1:
            pool = tree.Call(pools.SELECTIONS["kh"], pool, Constant(ranks[-1] + 1))
        if ranks[0]:
            pool = tree.Call(pools.SELECTIONS["kl"], pool, Constant(len(ranks)))
        return tree.Call(pools.total, pool)

    def node(self) -> Node:
        groups = [group.single_die.pool(group.count) for group in self.groups]
        if self.is_consecutive:
            return self._kept(groups)
        pool = tree.Name("dice′ranked", is_pool=True)
        taken = [tree.Call(BUILTINS["nth"], pool, Constant(rank + 1)) for rank in self.ranks]
        return tree.Let(pool.name, groups[0], tree.Arithmetic(taken, "+" * (len(taken) - 1)))


class Counted(Die):
    """How many dice of a pool show one of some numbers. A number that is listed twice counts twice."""

    def __init__(self, wanted: Sequence[int], dice: Die) -> None:
        budget.spend(len(wanted) * 60)
        self.wanted, self.dice, self.size = Counter(wanted), dice, dice.size + 1

    def _odds(self) -> Distribution:
        return sums.power(self.dice.single_die.odds.mapped(self.wanted.__getitem__), self.dice.count)

    def node(self) -> Node:
        faces, pool = sorted(self.wanted), self.dice.single_die.pool(self.dice.count)
        if self.wanted.total() > len(faces):
            return Pool(self.dice.count, Tabled(self.dice.single_die.odds.mapped(self.wanted.__getitem__))).node()
        if len(faces) > 1 and faces[-1] - faces[0] == len(faces) - 1:
            return tree.Call(pools.count, pool, tree.Call(dice.between, Constant(faces[0]), Constant(faces[-1])))
        tests = [tree.Call(dice.TESTS["="], Constant(face)) for face in faces]
        return tree.Call(pools.count, pool, tests[0] if len(tests) == 1 else tree.Call(dice.any_of, *tests))


class Exploded(Die):
    """A die that is rolled again and added while it shows its highest face, at most `depth` times."""

    def __init__(self, die: Die, depth: int) -> None:
        self.die, self.depth, self.size = die, depth, die.size + 1

    def _odds(self) -> Distribution:
        die, depth = self.die.odds, self.depth
        budget.hold((depth + 1) * len(die) * 200)
        budget.spend((depth + 1) * len(die) * 300)
        if not (die.whole and precision.stays_whole(depth * len(die) * precision.product_work(depth * die.bits))):
            die = die.in_floats()
        *others, (top, again) = faces = list(die.items())
        weights: dict[int, float] = {}
        reached = total = die.total**depth
        for explosions in range(depth + 1):
            for face, weight in others if explosions < depth else faces:
                weights[face + explosions * top] = weights.get(face + explosions * top, 0) + weight * reached
            reached = reached // die.total * again if die.whole else reached * again
        return tabled(weights, total * die.total)

    def node(self) -> Node:
        if not isinstance(self.die, Plain) or self.die.sides == 1:
            return Tabled(self.odds).node()
        highest = tree.Call(dice.TESTS["="], Constant(self.die.sides))
        return tree.Call(
            pools.total, tree.Dice(_ONE, tree.Call(dice.capped, self.die.core_die(), highest, Constant(self.depth)))
        )
