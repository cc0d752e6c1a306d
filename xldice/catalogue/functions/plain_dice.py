"""Functions of n dice with f faces, which need no notation."""

from typing import Annotated, Any

from xldice import exact
from xldice.catalogue import results
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.kinds import Whole
from xldice.core.roll import plain_dice, total_of
from xldice.errors import Impossible, NotFound
from xldice.exact.kernels.patterns import chance_of_match

CATEGORY = "Exact odds"
DiceCount = Annotated[Whole, "How many dice."]
FaceCount = Annotated[Whole, "How many faces each die has."]


def at_least_one(**counts: int) -> None:
    for name, count in counts.items():
        if count < 1:
            raise Impossible(f"{name} must be at least 1, but it is {count:.15g}")


@worksheet(
    category=CATEGORY,
    sweeps_with="s",
    examples=[
        Example(2, 3, gives=[[2, 1 / 9], [3, 2 / 9], [4, 3 / 9], [5, 2 / 9], [6, 1 / 9]]),
        Example(2, 6, 7, gives=1 / 6),
        Example(2, 6, [[2], [7], [13]], gives=[[1 / 36], [1 / 6], ["#N/A"]]),
        Example(0, 6, error="#NUM!", mentions="at least 1"),
        Example(2.5, 6, error="#VALUE!", mentions="whole number"),
        Example(2, 6, 13, error="#N/A", mentions="2 to 12"),
        Example(1e9, 6, error="#NUM!", mentions="rows"),
    ],
)
def dice(
    n: DiceCount, f: FaceCount, s: Annotated[Whole | None, "One total. Leave it out for the whole table."] = None
) -> list[list[Any]] | float:
    """Rows of total and probability for n dice of f faces, or with `s` the probability of that total."""
    at_least_one(n=n, f=f)
    if s is None:
        results.check_shape(n * (f - 1) + 1)
    elif not n <= s <= n * f:
        raise NotFound(f"these dice cannot total {s:.15g}: their totals run from {n:.15g} to {n * f:.15g}")
    roll = exact.odds(total_of(plain_dice(n, f))).roll
    return results.rows(roll.outcomes, roll.chances()) if s is None else float(roll.weights[s - n] / roll.total)


@worksheet(
    category=CATEGORY,
    examples=[
        Example(6, 20, gives=11279 / 20000),
        Example(5, 6, 3, gives=23 / 108),
        Example([[2], [3]], [[6, 20]], gives=[[1 / 6, 1 / 20], [4 / 9, 29 / 200]]),
        Example(6, 20, 0, error="#NUM!", mentions="at least 1"),
    ],
)
def dice_match(
    n: DiceCount, f: FaceCount, alike: Annotated[Whole, "How many must show the same face. 2 if left out."] = 2
) -> float:
    """Chance that at least `alike` of n dice show the same face."""
    at_least_one(n=n, f=f, alike=alike)
    return chance_of_match(n, f, alike)


@worksheet(
    category=CATEGORY,
    examples=[
        Example(6, 6, 66, gives=[[6, 5, 2, 1, 1, 1]]),
        Example(2, 6, 37, error="#N/A", mentions="36"),
        Example(0, 6, 1, error="#NUM!", mentions="at least 1"),
    ],
)
def dice_nth(n: DiceCount, f: FaceCount, index: Annotated[Whole, "Which roll, from 1 to f^n."]) -> list[list[float]]:
    """One row: the faces of roll number `index`, when all f^n rolls are numbered in order.

    Die c, counted from 0, shows ceil(index / f^c) mod f, with 0 read as f.
    """
    at_least_one(n=n, f=f, index=index)
    results.check_shape(1, n)
    faces, rest = [], index - 1
    for _ in range(n):
        rest, face = divmod(rest, f)
        faces.append(float(face + 1))
    if rest:
        raise NotFound(f"there is no roll number {index:.15g}: {n}d{f} has {f**n:.15g} rolls")
    return [faces]
