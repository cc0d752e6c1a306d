"""The exact odds of any roll."""

from typing import Annotated, Any

from xldice import budget, exact
from xldice.catalogue import mentions, ranges, results, rolls
from xldice.catalogue.cells import Cell, Grid, number_or_none
from xldice.catalogue.declaration import Example, worksheet
from xldice.catalogue.functions.plain_dice import CATEGORY, at_least_one
from xldice.catalogue.kinds import Amount, Event, Roll, Rolls, Whole, Word
from xldice.core.roll import plain_dice, total_of
from xldice.core.values import shown
from xldice.errors import BadValue, DiceError, quoted

AnyRoll = Annotated[Roll, 'A roll such as "4d6kh3", a number, or a table of outcomes and weights.']
View = Annotated[Word, '"exactly", "at least" or "at most". "exactly" if left out.']
VIEWS = ("exactly", "at least", "at most")


def view_column(view: str) -> int:
    """The place in an `exact.Table` of the chances that a view shows."""
    column = {name.replace(" ", ""): place for place, name in enumerate(VIEWS, 1)}.get(view.replace(" ", ""))
    if column is None:
        raise BadValue(f'view must be "exactly", "at least" or "at most", but it is {quoted(view)}')
    return column


def _plain_beats(
    n1: Annotated[Whole, "How many dice the first side rolls."],
    f1: Annotated[Whole, "How many faces they have."],
    n2: Annotated[Whole, "With four numbers: how many dice the second side rolls."],
    f2: Annotated[Whole, "With four numbers: how many faces they have."],
) -> float:
    at_least_one(n1=n1, f1=f1, n2=n2, f2=f2)
    return dice_beats(total_of(plain_dice(n1, f1)), total_of(plain_dice(n2, f2)))


@worksheet(
    category=CATEGORY,
    long_form=_plain_beats,
    examples=[
        Example("9d4", "6d6", gives=48679795 / 84934656),
        Example(9, 4, 6, 6, gives=48679795 / 84934656),
        Example([[1, 3], [2, 1]], 1, gives=1 / 4),
        Example([["d4"], ["d6"]], [["d4", "d6"]], gives=[[3 / 8, 1 / 4], [7 / 12, 5 / 12]]),
        Example("9d4", "six", error="#VALUE!", mentions="six"),
    ],
)
def dice_beats(
    a: Annotated[Roll, "The roll that must be higher. With four numbers: how many dice the first side rolls."],
    b: Annotated[Roll, "The roll to beat. With four numbers: how many faces the first side's dice have."],
) -> float:
    """Chance that the first total is strictly higher than the second."""
    return exact.versus(a, b)[0]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("d6", "d4", gives=[[7 / 12, 1 / 6, 1 / 4]]),
        Example("sword", "d4", [["sword", "d6"]], gives=[[7 / 12, 1 / 6, 1 / 4]]),
        Example("d6", "d0", error="#NUM!", mentions="at least 1"),
    ],
)
def dice_versus(a: Annotated[Roll, "Your roll."], b: Annotated[Roll, "The roll to beat."]) -> list[list[float]]:
    """One row: the chances that the first roll wins, ties and loses."""
    return [exact.versus(a, b)]


@worksheet(
    category=CATEGORY,
    sweeps_with="total",
    examples=[
        Example("2d3", gives=[[2, 1], [3, 2], [4, 3], [5, 2], [6, 1]]),
        Example("6d6", 8, gives=21),
        Example("20d12kh10", 70, gives="7448717393364181966"),
        Example("d6!", error="#VALUE!", mentions="fixed number of dice"),
    ],
)
def dice_ways(
    roll: AnyRoll, total: Annotated[Amount | None, "One outcome. Leave it out for the whole table."] = None
) -> list[list[Any]] | float | str:
    """Rows of outcome and how many of the equally likely rolls give it, or with `total` that one count.

    A count of more than 15 digits is text, so that no digit is lost. The number of dice must be fixed. A `draw` counts
    hands, whatever the order of their cards.
    """
    ways = exact.ways(roll)
    if total is not None:
        return results.count(ways.get(total, 0))
    results.check_shape(len(ways))
    budget.foresee(sum(count.bit_length() ** 2 for count in ways.values()) / 300)
    outcomes = [outcome for outcome in ways if not isinstance(outcome, str)] + roll.listed(ways)
    return [[results.shown(outcome), results.count(ways[outcome])] for outcome in outcomes]


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example("2d2+@1", 1, gives=[[3, 1 / 4, 1, 1 / 4], [4, 1 / 2, 3 / 4, 3 / 4], [5, 1 / 4, 1 / 4, 1]]),
        Example("if(d20>=16,'hit','miss')", gives=[["hit", 1 / 4, 1, 1 / 4], ["miss", 3 / 4, 3 / 4, 1]]),
        Example("6/(d6-1)", error="#DIV/0!", mentions="zero"),
        Example("100000d100000", error="#NUM!", mentions="DICE_SIM"),
    ],
)
def dice_dist(roll: AnyRoll) -> list[list[Any]]:
    """Rows of outcome, and the chances of exactly, at least and at most that outcome."""
    results.check_shape(exact.fewest_rows(roll))
    return results.rows(*exact.columns(roll))


@worksheet(
    category=CATEGORY,
    values=True,
    together=exact.chances,
    examples=[
        Example("2d6>=5", gives=5 / 6),
        Example("count(@1d10,>=8)>=@2", [[2], [5]], [[1, 2]], gives=[[0.51, 0.09], [0.83193, 0.47178]]),
        Example("d8!>=10", gives=7 / 64),
        Example("2d6", error="#VALUE!", mentions="no event"),
    ],
)
def dice_prob(event: Annotated[Event, 'A roll that gives 1 or 0, such as "2d6>=7".']) -> float:
    """The probability of an event."""
    return exact.chance(event)


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            "let p=2d2; (low: min(p), high: max(p))",
            gives=[["low", "high", "chance"], [1, 1, 1 / 4], [1, 2, 1 / 2], [2, 2, 1 / 4]],
        ),
        Example("d{'hit':3, '2 hit + surge':1}", gives=[["hit", "surge", "chance"], [1, 0, 3 / 4], [2, 1, 1 / 4]]),
        Example("2d6", error="#VALUE!", mentions="record"),
    ],
)
def dice_joint(
    roll: Annotated[Roll, 'A roll that gives a record, or symbol dice: "(hit: d6, surge: d2)".'],
) -> list[list[Any]]:
    """A heading row of the fields and "chance", then a row for each combination of their values.

    The rows rise by the first field, then by the next.
    """
    fields, values, chances = exact.joint(roll)
    results.check_shape(1 + len(values), 1 + len(fields))
    return [[*fields, "chance"], *([*map(results.shown, row), x] for row, x in zip(values, chances, strict=True))]


def _listed_rolls(given: Cell | Grid, values: mentions.Values) -> list[tuple[str, Roll]]:
    """Each roll in a range, and its heading."""
    if isinstance(given, list) and len(given[0]) > 1 and len(given) > 1 and rolls.is_table(given):
        return [("table", rolls.read(given, "rolls", ()))]
    listed = []
    for name, entry in ranges.series(
        given, "rolls", mentions.reads_as_roll, lambda text: mentions.is_roll(text, values)
    ):
        try:
            roll = rolls.read_number(entry.value, "a roll", values)
            results.check_shape(exact.fewest_rows(roll))
            exact.odds(roll)
        except DiceError as error:
            raise DiceError(f"rolls, {entry.place}: {error}", error.code) from None
        text = shown(number) if (number := number_or_none(entry.value)) is not None else str(entry.value).strip()
        listed.append((name or text, roll))
    return listed


@worksheet(
    category=CATEGORY,
    values=True,
    examples=[
        Example(
            [["d3"], ["2d2"]],
            "at least",
            gives=[["outcome", "d3", "2d2"], [1, 1, 1], [2, 2 / 3, 1], [3, 1 / 3, 3 / 4], [4, 0, 1 / 4]],
        ),
        Example("d6", "roughly", error="#VALUE!", mentions="at least"),
    ],
)
def dice_compare(
    rolls: Annotated[Rolls, "A range of rolls, or rows of a name and a roll. Blank cells are skipped."],
    view: View = VIEWS[0],
) -> list[list[Any]]:
    """A header row, then each outcome with its chance under every roll, ready to chart."""
    column = view_column(view)
    headings, roots = zip(*_listed_rolls(*rolls), strict=True)
    tables = exact.side_by_side(roots)
    return [["outcome", *headings], *results.rows(tables[0].outcomes, *(table[column] for table in tables))]
