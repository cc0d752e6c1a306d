"""What a run has worked out already: the results of its calls, and of its operators on dice."""

from collections.abc import Hashable
from typing import Any

from xldice import budget, limits
from xldice.dialects.anydice.dice import Die

_ENTRY_BYTES = 400


class Memo(dict[Hashable, Any]):
    """The cache of a run.

    Dice are keyed by identity. A cached operator gives the same die each time, so a call with that die is found too.
    """

    _weighed_at = float("inf")
    """The budget that was left when it was last weighed."""

    def trim(self) -> None:
        """Empties the cache if it holds too much. A die grows once its odds are known, so all are weighed anew."""
        left = budget.current().left
        if self._weighed_at - left < limits.SECOND / 10 + 10_000 * len(self):
            return
        self._weighed_at, held = left, 0.0
        budget.spend(1500 * len(self))
        for key, value in self.items():
            held += _ENTRY_BYTES + _bytes(value) + _bytes(key)
        if held > 2 * limits.CACHE_BYTES:
            self.clear()


def _bytes(value: Any) -> float:
    if type(value) is int:
        return 0
    if isinstance(value, Die):
        return value.cached_odds.held_bytes if value.cached_odds else 0
    if isinstance(value, tuple):
        return 8 * len(value) + (sum(map(_bytes, value)) if len(value) < 20 else 0)
    return 0
