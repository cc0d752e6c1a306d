"""A test of dice, such as the `>=d6` of `count(pool, >=d6)`, once the numbers in it are rolled."""

from typing import NamedTuple

import numpy as np

from xldice.core.builtins import dice as die_functions
from xldice.core.tree import Node
from xldice.core.values import Test
from xldice.simulate import die
from xldice.simulate.arithmetic import compare, is_true, passes
from xldice.simulate.arrays import Array, Index, Values, tabulated
from xldice.simulate.rolling import value
from xldice.simulate.scope import Scope

_COMPARISON_OF = {test: symbol for symbol, test in die_functions.TESTS.items()}


class RolledTest(NamedTuple):
    node: Node
    settings: list[Values]
    shared: Test | None
    """The test itself, if it is the same for all the trials."""

    @classmethod
    def of(cls, node: Node, scope: Scope) -> "RolledTest":
        """Rolls the numbers in the test, once for each trial."""
        settings = [value(setting, scope).pruned() for setting in die.settings(node)]
        shared = [setting.shared_outcome for setting in settings]
        return cls(node, settings, None if None in shared else die.described(node, iter(shared)))

    def passed(self, dice: Values, trials: Index) -> Array:
        """Which dice pass, of the pools of these trials."""
        if self.shared:
            return passes(self.shared, dice) if len(dice) else np.zeros(dice.shape, np.bool_)
        settings = [setting.of_trials(trials) for setting in self.settings]
        if self.node.kind in _COMPARISON_OF and not dice.is_symbolic and not settings[0].is_symbolic:
            comparison = _COMPARISON_OF[self.node.kind]
            return compare(comparison, dice, settings[0]) if len(dice) else np.zeros(dice.shape, np.bool_)
        # A test that makes no sense is refused here, even if there are no dice to try it on.
        tests = tabulated(lambda *own: die.described(self.node, iter(own)), *settings)
        if not len(dice):
            return np.zeros(dice.shape, np.bool_)
        tests = tests.with_array(np.broadcast_to(tests.array, dice.shape))
        return is_true(tabulated(lambda test, face: int(test.passes(face)), tests, dice))
