"""The states of a loop, found as they are needed."""

from collections.abc import Callable
from typing import Any

from xldice import budget
from xldice.core.values import shown
from xldice.errors import Impossible
from xldice.exact.process.chains import Chain
from xldice.exact.weights.distribution import Distribution, certain, normalised
from xldice.exact.weights.operators import truth

FromState = Callable[[Any], Distribution]


class NeverEndsError(Impossible):
    pass


class States:
    """Numbers each state as it is met. State 0 only rolls the start."""

    def __init__(self, start: Distribution, next_from: FromState, stop_at: FromState) -> None:
        self._next_from, self._stop_at = next_from, stop_at
        self.outcomes: list[Any] = [None]
        self.stops = [certain(0)]
        """For each state, 1 if the loop stops there."""
        self.numbers: dict[Any, int] = {}
        self._rolls: list[Distribution | None] = [start]
        self._by_roll: dict[int, int] = {}
        self._moves: dict[int, tuple[list[int], Distribution] | None] = {}
        self._edges = 0

    @property
    def can_stop(self) -> bool:
        """Whether the loop can stop in any state that has been met."""
        return any(stop.outcomes[-1] for stop in self.stops)

    def _numbered(self, outcome: Any) -> int:
        stop = truth(self._stop_at(outcome))
        roll = None if stop.outcomes[0] else self._next_from(outcome)
        # Outcomes that never stop and go on with the very same roll are one state.
        number = len(self.stops) if stop.outcomes[-1] else self._by_roll.setdefault(id(roll), len(self.stops))
        if number == len(self.stops):
            self._edges += len(roll or ())
            budget.hold(self._edges * 150 + number * 1000)
            budget.spend(3000 + len(roll or ()) * 200)
            self.outcomes.append(outcome)
            self.stops.append(stop)
            self._rolls.append(roll)
        self.numbers[outcome] = number
        return number

    def moves(self, state: int) -> tuple[list[int], Distribution] | None:
        """The states that can follow, and their weights. None if the loop is sure to stop."""
        if state not in self._moves:
            roll, numbers = self._rolls[state], self.numbers
            targets = [numbers.get(outcome) or self._numbered(outcome) for outcome in roll.outcomes] if roll else []
            if roll and len(set(targets)) < len(targets):
                roll = roll.mapped(numbers.__getitem__)
                targets = list(roll.outcomes)
            if roll and not roll.whole:
                # Whatever its chances lack of 1 would be lost again at every step.
                roll = normalised(roll.outcomes, roll.weights)
            self._moves[state] = (targets, roll) if roll else None
        return self._moves[state]

    def chain(self, most: int) -> Chain | None:
        """The loop as a Markov chain, or None if it has more outcomes than `most`."""
        chain = Chain(self.stops, [])
        while len(chain.moves) < len(self.stops):
            if max(len(self.numbers), len(self._rolls[len(chain.moves)] or ())) > most:
                return None
            chain.moves.append(self.moves(len(chain.moves)))
        if trapped := _trapped(chain):
            state = shown(self.outcomes[min(trapped)])
            raise NeverEndsError(f"the loop can never end once its state is {state}: check its stop")
        return chain


def _trapped(chain: Chain) -> set[int]:
    sources: list[list[int]] = [[] for _ in chain.stops]
    for state, move in enumerate(chain.moves):
        for target in move[0] if move else ():
            sources[target].append(state)
    can_end = [state for state, stop in enumerate(chain.stops) if stop.outcomes[-1]]
    trapped = set(range(1, len(sources))) - set(can_end)
    for state in can_end:
        freed = trapped.intersection(sources[state])
        trapped -= freed
        can_end += freed
    return trapped
