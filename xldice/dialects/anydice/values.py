"""AnyDice's operators on its three kinds of value: a number, a sequence and a die."""

from collections.abc import Sequence
from itertools import repeat

from xldice import budget, limits
from xldice.dialects.anydice import dice
from xldice.dialects.anydice.arithmetic import ON_NUMBERS
from xldice.dialects.anydice.dice import EMPTY, Die
from xldice.dialects.anydice.syntax import COMPARISONS
from xldice.errors import BadValue, TooBig

Numbers = tuple[int, ...]
Value = int | Numbers | Die
# A die that is made of more parts than this is replaced by its odds, which keeps its tree shallow.
_MOST_PARTS = limits.NESTING


def described(value: Value) -> str:
    """The kind of a value, as a message names it."""
    return "a number" if isinstance(value, int) else "a sequence" if isinstance(value, tuple) else "a die"


def summed(value: Value) -> int | Die:
    """A sequence added up. A number or a die stays as it is."""
    return sum(value) if isinstance(value, tuple) else value


def number(value: Value, use: str) -> int:
    """A number, or the sum of a sequence. A die is refused, and `use` says what it stood for."""
    if isinstance(value, Die):
        raise BadValue(f"{use} must be a number, but it is a die: pass the die to a function, as a parameter with :n")
    return value if isinstance(value, int) else sum(value)


def as_die(value: Value) -> Die:
    """Converts a value for a parameter of type d: a number, or the sum of a sequence, becomes a die of one face."""
    return value if isinstance(value, Die) else dice.Listed([number(value, "")])


def as_output(value: Value) -> Die:
    """Converts a value for `output`: each number of a sequence becomes a face."""
    return dice.Listed([value]) if isinstance(value, int) else one_die(value)


def single(die: Die) -> Die:
    """The total of a pool as one die. Any other die stays as it is."""
    return dice.Total(die) if die.count > 1 else die


def bounded(die: Die) -> Die:
    """The die, or one with the same odds if its expression has grown too large."""
    return die if die.size <= _MOST_PARTS else pool(die.count, dice.Tabled(die.single_die.odds))


def one_die(faces: Value) -> Die:
    """The unary `d`, as in `d6` or `d{1,2}`."""
    if isinstance(faces, int):
        return dice.Plain(faces) if faces > 0 else dice.Mapped("-", dice.Plain(-faces)) if faces else dice.Listed([0])
    if isinstance(faces, tuple):
        return dice.Listed(faces) if faces else EMPTY
    return faces


def pool(count: int, die: Die) -> Die:
    """`count` of a die, where `count` is at least 1."""
    return die if count == 1 else dice.Pool(count, die)


def many_dice(count: Value, faces: Value) -> Die:
    """The binary `d`, as in `3d6`."""
    count, die = summed(count), one_die(faces)
    if isinstance(count, Die):
        return dice.EMPTY_COPIES if count.is_empty or die.is_empty else bounded(dice.Copies(count, die))
    if die.is_empty:
        return EMPTY
    if count in (0, 1):
        return die if count else dice.Listed([0])
    return bounded(pool(abs(count), single(die) if count > 0 else dice.Mapped("-", die)))


def unary(symbol: str, value: Value) -> Value:
    """Applies `d`, `#`, `-`, `!` or "absolute"."""
    if symbol == "d":
        return one_die(value)
    if symbol == "#":
        return (
            len(value) if isinstance(value, tuple) else len(str(abs(value))) if isinstance(value, int) else value.count
        )
    if isinstance(value := summed(value), int):
        return -value if symbol == "-" else abs(value) if symbol == "absolute" else int(not value)
    if value.is_empty:
        return EMPTY
    return bounded(
        pool(value.count, dice.Mapped("-", value.single_die)) if symbol == "-" else dice.Mapped(symbol, value)
    )


def binary(symbol: str, left: Value, right: Value) -> Value:
    """Applies any binary operator but `d` and `@`."""
    on_numbers = ON_NUMBERS[symbol]
    if symbol in COMPARISONS:
        if isinstance(left, tuple) and isinstance(right, int):
            return sum(map(on_numbers, left, repeat(right)))
        if isinstance(left, int) and isinstance(right, tuple):
            return sum(map(on_numbers, repeat(left), right))
        if isinstance(left, tuple) and isinstance(right, tuple):
            return +on_numbers(left, right)  # type: ignore[arg-type]
    a, b = summed(left), summed(right)
    if isinstance(a, int) and isinstance(b, int):
        return +on_numbers(a, b)
    no_left, no_right = isinstance(a, Die) and a.is_empty, isinstance(b, Die) and b.is_empty
    if not no_left and not no_right:
        return bounded(dice.Combined(symbol, a, b))
    if (no_left and no_right) or symbol not in ("+", "-", "|"):
        return EMPTY
    # These three take the empty die for 0, except that a pool beside it stays as it is, and so may a sequence.
    rest = right if no_left else a
    if (isinstance(rest, Die) and rest.count > 1) or (isinstance(rest, tuple) and symbol != "-"):
        return rest
    if no_left:
        return binary(symbol, 0, b)
    return a if isinstance(left, tuple) else binary(symbol, a, 0)


def at_positions(positions: Value, value: Value, *, highest_first: bool) -> Value:
    """The `@` operator: the sum at these positions of a pool, a sequence, or the digits of a number."""
    places = positions if isinstance(positions, tuple) else (number(positions, "a position before @"),)
    if isinstance(value, Die):
        ranks = [at - 1 if highest_first else value.count - at for at in places if 0 < at <= value.count]
        return EMPTY if value is EMPTY else ranked(sorted(ranks), value)
    if isinstance(value, int):
        digits = str(abs(value))[:: 1 if highest_first else -1]
        return sum([int(digits[at - 1]) for at in places if 0 < at <= len(digits)]) * (-1 if value < 0 else 1)
    return sum([value[at - 1] for at in places if 0 < at <= len(value)])


def ranked(ranks: Sequence[int], *groups: Die) -> Die:
    """Makes a `dice.Ranked`, or a simpler die if the ranks take none of the dice or all of them."""
    if not ranks:
        return dice.Listed([0])
    if groups[0].is_empty:
        return EMPTY
    some = dice.Ranked(ranks, *groups)
    if not some.is_consecutive or ranks[-1] - ranks[0] + 1 < some.dice_count:
        return bounded(some)
    total = single(groups[0])
    for group in groups[1:]:
        total = dice.Combined("+", total, group)
    return bounded(total)


def elements(value: Value) -> Sequence[int]:
    """What a value adds to a sequence. A die adds each of its outcomes once."""
    if isinstance(value, Die):
        if not value.is_empty:
            check_length(len(value.odds))
        return () if value.is_empty else value.odds.outcomes
    return (value,) if isinstance(value, int) else value


def check_length(length: int) -> None:
    """Refuses a sequence of this length if it is too long, and otherwise charges for it."""
    if length > limits.SEQUENCE_LENGTH:
        raise TooBig(f"a sequence may hold {limits.SEQUENCE_LENGTH:,} numbers, and this one would hold more")
    budget.spend(length * 10)


def shown(value: Value) -> str:
    """A value as it is written in the name of an output."""
    return ("{?}" if value else "{}") if isinstance(value, tuple) else str(value)
