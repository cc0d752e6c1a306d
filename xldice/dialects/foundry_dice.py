"""What Foundry's rerolls, explosions and counts do to the dice of one term, as a tree of the core."""

from collections.abc import Callable
from typing import NamedTuple

from xldice.core import tree
from xldice.core.builtins import dice, maths
from xldice.core.tree import Node
from xldice.core.written import Reshaped
from xldice.dialects.arithmetic import least
from xldice.dialects.throws import ONE, ZERO, Test, Throw, added, either, merged, total, without

_MOST_UNROLLED = 5


class Score(NamedTuple):
    """A modifier that changes what a die counts for. Every other modifier still sees the face."""

    word: str
    test: Test | None = None
    bound: Node = ZERO
    """The number after min or max."""


class _Batch(NamedTuple):
    """Dice to which the same scores apply."""

    pool: Node
    scores: tuple[Score, ...]


class Term:
    """The dice of one term. A score applies only to dice that are already on the table, so they are kept in batches.

    `throw.pool` and `scores` are the newest batch, and `earlier` holds the others.
    """

    def __init__(self, throw: Throw) -> None:
        self.throw = throw
        self.scores: list[Score] = []
        self.earlier: list[_Batch] = []

    @property
    def is_marked(self) -> bool:
        """Whether some dice have been marked as successes or failures."""
        scores = self.earlier[0].scores if self.earlier else self.scores
        return any(score.word not in ("min", "max") for score in scores)

    def score(self, score: Score) -> None:
        """Applies a score to every die that has been thrown so far."""
        self.scores.append(score)
        self.earlier = [batch._replace(scores=(*batch.scores, score)) for batch in self.earlier]

    def roll_again(self, word: str, test: Test, most: Node | None) -> None:
        """Applies r, rr, x or xo to the dice that pass the test, or to the first `most` of them."""
        throw, explodes, again = self.throw, word[0] == "x", word in ("rr", "x")
        if not (most or self.scores or self.earlier):
            (throw.explode if explodes else throw.reroll)(test, again=again)
            return
        if most and word == "r" and throw.is_unmodified and test.is_one_face and not self.scores:
            throw.pool = Reshaped("reroll", throw.pool, test.node, most)
            return
        pool = throw.bind_pool()
        if most:
            many = throw.bind(least(test.counted(pool), most))
            kept = pool if explodes else self._without_first(pool, test, many)
            new = self._limited_rounds(test, many, most, explodes) if again else throw.new_dice(many)
        else:
            named = [_Batch(throw.bind(batch.pool, "pool"), batch.scores) for batch in self.earlier]
            self.earlier = [batch if explodes else batch._replace(pool=test.failing(batch.pool)) for batch in named]
            kept = pool if explodes else test.failing(pool)
            many = added(*(test.counted(batch.pool) for batch in named), test.counted(pool))
            new = throw.new_dice(many, ("!" if explodes else "rr") if again else None, test)
        if self.scores:
            self.earlier.append(_Batch(kept, tuple(self.scores)))
            throw.pool, self.scores = new, []
        else:
            throw.pool = merged(kept, new)

    def _without_first(self, pool: Node, test: Test, many: Node) -> Node:
        """The pool without the first `many` dice that pass. Unless one face passes, they must be as they fell."""
        if test.is_one_face:
            return without(pool, tree.Repeat(many, test.points[0].target))
        # They were not chosen by their faces, so each that is left is as likely to be any face that passes.
        assert self.throw.die
        left = tree.Arithmetic([test.counted(pool), many], "-")
        passing = tree.Dice(left, tree.Call(dice.MODIFIERS["rr"], self.throw.die, test.opposite))
        # If no face passes, there is no such die.
        return merged(test.failing(pool), tree.If(left, merged(passing), merged()))

    def _limited_rounds(self, test: Test, many: Node, most: Node, explodes: bool) -> Node:
        """`many` new dice, and those that they lead to until `most` have been thrown in all."""
        throw, left = self.throw, tree.Arithmetic([most, many], "-")
        if isinstance(most, tree.Constant) and most.value in range(1, _MOST_UNROLLED + 1):
            # Rounds that are written out can be read face by face, where a definition has its hands listed.
            kept = []
            for _ in range(most.value - 1):
                pool = throw.bind(throw.new_dice(many), "pool")
                many = throw.bind(least(test.counted(pool), left))
                left = tree.Arithmetic([*left.operands, many], [*left.operators, "-"])
                kept.append(pool if explodes else self._without_first(pool, test, many))
            return merged(*kept, throw.new_dice(many))
        more = throw.new_name("n")

        def step(pool: Node, left: Node, again: Callable[[Node, Node], Node]) -> Node:
            kept = pool if explodes else self._without_first(pool, test, more)
            later = merged(kept, again(throw.new_dice(more), tree.Arithmetic([left, more], "-")))
            return tree.Let(more.name, least(test.counted(pool), left), tree.If(more, later, merged(pool)))

        return throw.recursion(throw.new_dice(many), left, step)

    def total(self) -> Node:
        """The sum of what every die counts for."""
        return added(*map(self._scored, (*self.earlier, _Batch(self.throw.pool, tuple(self.scores)))))

    def _scored(self, batch: _Batch) -> Node:
        match batch.scores:
            case ():
                return total(batch.pool)
            case (*_, Score("cs" | "cf" | "c", Test() as test)):
                return test.counted(batch.pool)
        return total(self.throw.each(batch.pool, lambda face: _worth(face, batch.scores)))


def _worth(face: Node, scores: tuple[Score, ...]) -> Node:
    """What one die counts for. `failed` and `missed` say if it is marked as a failure, or as no success."""
    worth: Node = face
    failed: list[Node] = []
    missed: list[Node] = []
    for word, test, bound in scores:
        if word in ("min", "max"):
            worth = tree.If(tree.Call(maths.COMPARE["<" if word == "min" else ">"], face, bound), bound, worth)
        elif word in ("even", "odd"):
            worth = Test.of("=", ONE if word == "odd" else ZERO).holds(tree.Call(maths.mod, face, tree.Constant(2)))
            missed = [tree.Call(maths.negation, worth)]
        elif test and word in ("cs", "cf"):
            worth = test.holds(face)
            otherwise = tree.Call(maths.negation, worth)
            if word == "cs":
                failed, missed = [tree.Logic("and", [each, otherwise]) for each in failed], [otherwise]
            else:
                failed, missed = [worth], [tree.Logic("and", [each, otherwise]) for each in missed]
        else:
            failed, missed = ([*failed, test.holds(face)], missed) if test else (failed + missed, [])
            if failed:
                worth = tree.If(
                    either(*failed), tree.Constant(-1) if word == "df" else tree.Call(maths.negate, face), worth
                )
    return worth
