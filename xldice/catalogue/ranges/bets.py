"""The bets of DICE_PARSHEET: rows of a name, a roll and a stake."""

import re
from typing import NamedTuple

from xldice.catalogue.cells import Cell, Grid, amount_or_none, number_or_none, tidy
from xldice.catalogue.ranges import headings, layout
from xldice.catalogue.ranges.layout import Block, Entry, Table
from xldice.catalogue.ranges.weighted import IsRoll
from xldice.core.numbers import Rational, written
from xldice.errors import BadValue, quoted

_STAKE = frozenset(headings.words("stake stakes staked wagered amount units chips einsatz mise apuesta puntata inzet"))
_NAME = frozenset(headings.words("name names bet bets wager wagers line wette pari nom nombre nome naam"))
_ASIDE = headings.NOTES | headings.PRIZE | frozenset(headings.words("house edge rtp return"))
_HEADING = _STAKE | _NAME | _ASIDE | frozenset(headings.words("roll rule formula per unit size"))
_OPERATORS = re.compile(r"[0-9=<>+*@]|\w\(")
_THROW = re.compile(r"\bthrow\b", re.IGNORECASE)


class Bet(NamedTuple):
    name: str
    roll: Cell
    stake: Rational
    place: str
    """How a reason names it: '"Small", at row 2, column 2 of bets'."""


def _heads_stakes(value: Cell) -> bool:
    """True of "Stake" and "Bet amount", but not of "Max stake" or "Win amount"."""
    has_the_word = not _STAKE.isdisjoint(headings.words(value))
    return has_the_word and not headings.has_digit(value) and headings.is_one_of(value, _HEADING - _ASIDE)


def _likeness(value: Cell, is_roll: IsRoll) -> int:
    """How much a cell looks like a bet's roll. A name may be a rule's name too, and a note may speak of the throw."""
    if not isinstance(value, str) or amount_or_none(value) is not None:
        return 0
    return 2 * is_roll(value) + bool(_THROW.search(value) and _OPERATORS.search(value))


def _has_words(line: list[Entry]) -> bool:
    return any(isinstance(entry.value, str) and amount_or_none(entry.value) is None for entry in line)


def _upright(block: Block, is_roll: IsRoll) -> tuple[Block, int]:
    """The range with a bet in each row, and the column of their rolls."""
    likeness = [[_likeness(entry.value, is_roll) for entry in row] for row in block]
    down, across = list(map(sum, zip(*likeness, strict=True))), list(map(sum, likeness))
    # One bet whose name is a rule's name too has two likely rolls in its row.
    is_one_bet = sum(map(bool, across)) == 1 and sum(map(bool, down)) == 2 and max(down) < 3 and len(block) < 3
    if max(across) > max(down) and not is_one_bet:
        block, down = layout.transposed(block), across
    columns = layout.transposed(block)
    at = max(range(len(down)), key=lambda column: (down[column], column == 1))
    is_bare = not any(_OPERATORS.search(str(entry.value)) for entry in layout.non_blank(columns[at]))
    is_first = not any(map(_has_words, columns[:at]))
    beside = [x for line in columns[at + 1 : at + 2] for x in line if not _heads_stakes(x.value)]
    # Those are the bets' names, however many of them are rules' names too, and a misspelt roll stands beside them.
    return block, at + (is_bare and is_first and _has_words(beside))


def _is_heading(row: list[Entry], at: int, is_roll: IsRoll) -> bool:
    roll = row[at].value
    if not all(isinstance(x.value, str) and amount_or_none(x.value) is None for x in layout.non_blank(row)):
        return False
    if roll is None or (any(_heads_stakes(x.value) for x in row) and _likeness(roll, is_roll) < 3):
        return True
    return not is_roll(str(roll)) and (headings.is_one_of(roll, _HEADING) or not _OPERATORS.search(str(roll)))


def _check_headings(above: Block, at: int, name: str) -> None:
    for row in above:
        is_known = any(_heads_stakes(entry.value) for entry in row) or headings.is_one_of(row[at].value, _HEADING)
        if row[at].value is not None and len(layout.non_blank(row)) > 1 and not is_known:
            row[at].caution(name, "was taken for a heading. If it is a bet, it names no rule. If not, leave it out")


def _names(table: Table, others: list[int], at: int) -> int | None:
    """The column that is headed as names, or else the first of words. Numbers before the rolls may be names too."""
    others = [x for x in others if not _heads_stakes(table.heading(x).value)]
    worded = [x for x in others if _has_words(table.column(x))]
    headed = [x for x in others if headings.is_one_of(table.heading(x).value, _NAME) and (x < at or x in worded)]
    before = [x for x in others if x < at]
    has_stakes_after = any(x > at and x not in worded for x in others)
    after = [x for x in worded if not has_stakes_after and not headings.is_one_of(table.heading(x).value, _ASIDE)]
    return next(iter([*headed, *(x for x in before if x in worded), *after, *before]), None)


def _stakes(table: Table, others: list[int], at: int, name: str) -> int | None:
    """The column that is headed as stakes, or else the first that holds amounts and is not headed as something else."""
    for column in others:
        if _heads_stakes(table.heading(column).value):
            return column
    for column in others:
        heading, cells = table.heading(column), layout.values(table.column(column))
        has_amounts = any(
            amount_or_none(x) is not None or (headings.is_amount(x) and not headings.has_odds(x)) for x in cells
        )
        if has_amounts and not headings.is_one_of(heading.value, _ASIDE):
            if column != at + 1 or not (heading.value is None or headings.is_one_of(heading.value, _NAME)):
                first = heading if heading.value is not None else layout.non_blank(table.column(column))[0]
                first.caution(name, 'starts a column that was taken for the stakes. Head the stakes "Stake"')
            return column
    return None


def _text(value: Cell) -> str:
    number = None if isinstance(value, str) else number_or_none(value)
    return str(value).strip() if number is None else written(number)


def bets(given: Cell | Grid, name: str, is_roll: IsRoll) -> list[Bet]:
    """The bets in a range. Columns are known by what they hold. Titles and a total are left out."""
    block, at = _upright(layout.trimmed(layout.entries(given)), is_roll)
    count = 0
    while count < len(block) - 1 and _is_heading(block[count], at, is_roll):
        count += 1
    _check_headings(block[:count], at, name)
    table = Table(block[:count], block[count:])
    if any(_heads_stakes(entry.value) for entry in table.rows[0]) and not is_roll(str(table.rows[0][at].value)):
        raise BadValue(f"{name} has headings, but no bet under them")
    others = [x for x in range(table.width) if x != at]
    if len(others) > 1:
        others = [x for x in others if not layout.numbers_rows(table.heading(x), table.column(x))]
    names = _names(table, others, at)
    stakes = _stakes(table, [x for x in others if x != names], at, name)
    found = []
    for row in table.rows:
        roll, label = row[at], None if names is None else row[names].value
        stake = roll._replace(value=None) if stakes is None else row[stakes]
        is_sum = headings.is_total(label) or headings.words(label) == ("all",)
        if roll.value is None and (stake.value is None or is_sum):
            continue
        if _heads_stakes(stake.value) and _is_heading(row, at, is_roll):
            continue
        if roll.value is None:
            roll.refuse(name, "the net win of the stake beside it, such as if(throw=7, 4, -1)")
        amount = 1 if stake.value is None else amount_or_none(stake.value)
        if amount is None or amount < 0:
            stake.refuse(name, "a stake of 0 or more")
        text = _text(roll.value if label is None else label)
        found.append(Bet(text, roll.value, amount, f"{quoted(tidy(text))}, at {roll.place} of {name}"))
    if not found:
        raise BadValue(f"{name} must be rows of a name, a net win such as if(throw=7, 4, -1), and a stake")
    return found
