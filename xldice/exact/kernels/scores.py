"""Scores: what one die adds to a *tally*, which is a total, a count or any other sum over the dice of a pool."""

from typing import Any, NamedTuple, Protocol

from xldice.core.builtin import Builtin, Scored
from xldice.core.builtins import pools
from xldice.core.builtins.maths import OPERATORS
from xldice.core.numbers import Rational
from xldice.core.values import COMPARISONS
from xldice.exact.weights.distribution import Distribution
from xldice.exact.weights.operators import passing


class DieScorer(Protocol):
    def of_die(self, die: Distribution) -> Distribution:
        """The distribution of what one die adds."""

    def __hash__(self) -> int: ...


class Score(NamedTuple):
    """A linear combination of `Scored` functions. A term is a factor, a function, and its arguments after the pool."""

    terms: tuple[tuple[Rational, Builtin, tuple[Any, ...]], ...]

    def of_face(self, face: Any) -> Any:
        result = 0
        for times, function, settings in self.terms:
            assert isinstance(function.by_face, Scored)
            one = function.by_face.score(face, *settings)
            if times == 1 and len(self.terms) == 1:
                return one
            if one != 0:
                result = OPERATORS["+"](result, one if times == 1 else OPERATORS["*"](times, one))
        return result

    def of_die(self, die: Distribution) -> Distribution:
        if self is FACE:
            return die
        match self.terms:
            case [(1, pools.count, (test,))] if test.comparison in COMPARISONS and die.numbers == len(die):
                return passing(die, *test)
        return die.mapped(self.of_face)


FACE = Score(((1, pools.total, ()),))
"""The score of a plain total: each die adds its face."""


def score(function: Builtin, settings: tuple[Any, ...]) -> Score:
    return FACE if function.by_face is pools.total.by_face else Score(((1, function, settings),))


def combined(scores: list[tuple[Rational, Score]]) -> Score:
    """The sum of these scores, each times its factor."""
    if len(scores) == 1 and scores[0][0] == 1:
        return scores[0][1]
    return Score(tuple((times * own, *rest) for times, each in scores for own, *rest in each.terms))  # type: ignore[misc]
