"""The decisions of best play, for whoever meets a choice: the simulator, or the table of a strategy."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from contextvars import Context

from xldice import budget, limits
from xldice.core import tree
from xldice.core.choices import Choice, Decision, Situation
from xldice.errors import DiceError, TooBig
from xldice.exact import engine
from xldice.exact.play import holding, single
from xldice.exact.play.games import Game
from xldice.exact.process import nested
from xldice.exact.process.routines import is_game, recurring_with, routine_of
from xldice.exact.weights.precision import CUTS, Precision, TooShallowError


class Decider:
    """Keeps what it has solved, and charges its work to the budget around it."""

    def __init__(self) -> None:
        self._made: dict[Choice, dict[Situation, Decision]] = {}
        self._games: dict[frozenset[tree.Function], Game] = {}
        self._holdings: dict[tuple[object, ...], holding.Holding] = {}
        self._fault: DiceError | None = None
        """A game that was refused halfway cannot go on, though another thread may still ask."""

    @property
    def is_endless(self) -> bool:
        return any(game.is_endless for game in self._games.values())

    def decisions(self, choice: Choice, situations: Sequence[Situation]) -> list[Decision]:
        made = self._made.setdefault(choice, {})
        if new := [situation for situation in dict.fromkeys(situations) if situation not in made]:
            if self._fault:
                raise self._fault
            try:
                with Precision():
                    made.update(zip(new, self._decided(choice, new), strict=True))
            except DiceError as fault:
                self._fault = fault
                raise
        return [made[situation] for situation in situations]

    def _decided(self, choice: Choice, situations: list[Situation]) -> list[Decision]:
        if choice.hold and holding.never_recurs(choice.hold):
            return [self._held(choice, *situation) for situation in situations]
        if not is_game(choice):
            return [single.decision(choice, situation) for situation in budget.paced(situations)]
        if (routine := routine_of(choice)) is None:
            return [self._made[choice].get(each) or self._by_tables(choice, each) for each in situations]
        if (family := recurring_with(choice)) not in self._games:
            self._games[family] = Game(engine.roll, routine)
        return self._games[family].decisions(choice, situations)

    def _held(self, choice: Choice, hand: tuple[object, ...], left: int, *around: object) -> Decision:
        assert choice.hold
        if (key := (choice, len(hand), around)) not in self._holdings:
            self._holdings[key] = holding.Holding(engine.roll, choice.hold, len(hand), around)
        return self._holdings[key].decision(hand, left)

    def _by_tables(self, choice: Choice, situation: Situation) -> Decision:
        for cut in CUTS:
            rounds = nested.Rounds(engine.roll, tree.Apply(choice, choice.parameters, choice.body.is_pool))
            with suppress(TooShallowError), Precision(cut):
                rounds.outcomes(choice.scope(situation))
                for (other, seen), decision in rounds.decisions.items():
                    assert isinstance(other, Choice)
                    self._made.setdefault(other, {}).setdefault(seen, decision)
                return self._made[choice][situation]
        return budget.refuse()


class Policy:
    """The player of one simulation, on any of its threads. All its choices share the budget of one exact call."""

    def __init__(self) -> None:
        self._decider, self._lock = Decider(), threading.Lock()
        self.spent = 0.0

    def decisions(self, choice: Choice, situations: Sequence[Situation]) -> list[Decision]:
        with self._lock:
            return Context().run(self._charged, choice, situations)

    def _charged(self, choice: Choice, situations: Sequence[Situation]) -> list[Decision]:
        with budget.Budget(limits.EXACT_WORK - self.spent) as account:
            try:
                return self._decider.decisions(choice, situations)
            except TooBig as error:
                if "DICE_SIM" not in str(error):
                    raise
                raise TooBig(
                    f"a simulation needs the exact means of the options of {choice.name}, and those are too much work: "
                    "use fewer dice or options, or write your own rule for the choice with if"
                ) from None
            finally:
                self.spent += account.allowed - account.left
