"""A choice that never comes back to itself: the mean of each option is a question of its own."""

from collections.abc import Callable

from xldice import budget
from xldice.core import tree
from xldice.core.builtins import pools
from xldice.core.builtins.symbols import Field
from xldice.core.choices import Choice, Decision, Situation, decided, worth
from xldice.core.roll import Roll
from xldice.core.tree import Node
from xldice.exact.answers import questions
from xldice.exact.evaluation import NODE_WORK, formula, value_of
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.joint import Scope


def judge(roll: Node, aim: str | None) -> Callable[[Scope], float]:
    """Gives the mean that a roll is judged by, from the values of its names."""
    if not roll.random:
        value, work = formula(roll), 1000 + roll.length * NODE_WORK

        def known(scope: Scope) -> float:
            budget.spend(work)
            return float(outcome if type(outcome := value(scope)) is int and not aim else worth(outcome, aim))

        return known
    number = tree.Call(pools.total, roll) if roll.is_pool else roll
    number, names = tree.Call(Field(aim), number) if aim else number, sorted(roll.free)

    def mean(scope: Scope) -> float:
        own = {name: scope[name] for name in names}
        return remembered((judge, number, *own.values()), lambda: float(questions.mean(Roll(number, own))))

    return mean


def decision(choice: Choice, situation: Situation) -> Decision:
    def made() -> Decision:
        scope = choice.scope(situation)
        options = choice.options(value_of(choice.source, scope))
        judges = [judge(roll, choice.aim) for roll in choice.rolls]
        if choice.form == "listed":
            return decided(choice, options, [mean(scope) for mean in judges])
        return decided(choice, options, [judges[0]({**scope, choice.bound: x}) for x in budget.paced(options)])

    return remembered((decision, choice, situation), made)
