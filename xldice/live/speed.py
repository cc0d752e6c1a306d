"""The speed: below 0, a delay after each bet in hundredths of a second; above 0, the bets between redraws."""

from collections import deque

from xldice.catalogue import cells
from xldice.errors import BadValue

SLIDER_RANGE = (-100, 900)
BOX_RANGE = (-6000, 10**12)
DEFAULT = 10
_REDRAWS_TO_GOAL = 100
_RATE_SECONDS = 1.5


def read(typed: str) -> int:
    """The speed that was typed in the box. Refuses one that is not a whole number in `BOX_RANGE`."""
    number = cells.number_in_text(typed.replace("_", ""), comma="thousands")
    if not isinstance(number, int) or not BOX_RANGE[0] <= number <= BOX_RANGE[1]:
        raise BadValue("The speed must be a whole number from -6000 to 1E12, such as 5E5.")
    return number


def written(speed: int) -> str:
    """The speed as the box shows it, such as `5E5`."""
    digits = str(speed).rstrip("0")
    zeros = len(str(speed)) - len(digits)
    return f"{digits}E{zeros}" if zeros >= 5 else str(speed)


def meaning(speed: int) -> str:
    """The speed in words."""
    if speed < 0:
        return f"waits {delay(speed):g} s after each bet"
    return "redraws after each bet" if speed <= 1 else f"{speed:,} bets between redraws"


def delay(speed: int) -> float:
    """The seconds to wait after each bet."""
    return max(-speed, 0) / 100


def bets_between_redraws(speed: int) -> int:
    return max(speed, 1)


def to_reach(goal: int) -> int:
    """A round speed that makes this many bets in about `_REDRAWS_TO_GOAL` redraws."""
    each = str(min(goal // _REDRAWS_TO_GOAL, BOX_RANGE[1]))
    return int(each[0].ljust(len(each), "0"))


class Rate:
    """Bets a second, over the latest redraws."""

    def __init__(self) -> None:
        self.per_second: float | None = None
        self._marks: deque[tuple[float, int]] = deque()

    def mark(self, now: float, bets: int) -> None:
        """Records that so many bets had been made by the time `now`."""
        self._marks.append((now, bets))
        while len(self._marks) > 2 and now - self._marks[1][0] >= _RATE_SECONDS:
            self._marks.popleft()
        then, bets_then = self._marks[0]
        if now > then and bets > bets_then:
            self.per_second = (bets - bets_then) / (now - then)

    def restart(self) -> None:
        """Forgets the marks, since those from before a pause or at another speed say nothing of the rate now."""
        self._marks.clear()
