"""The values that cells give to the variables that a program does not set."""

from xldice.core import tree, written
from xldice.core.builtins import dice as core_dice
from xldice.core.check.checker import Checker, Scope
from xldice.core.roll import Roll
from xldice.core.values import Die as CoreDie
from xldice.core.values import Faces, shown
from xldice.dialects.anydice import dice, values
from xldice.dialects.anydice.syntax import SLOTS
from xldice.dialects.anydice.values import Value
from xldice.errors import BadValue
from xldice.exact.weights.distribution import from_chances


def slot(variable: str) -> written.Slot | None:
    """The node for a variable `@1` to `@8`, or None for any other."""
    return written.Slot(int(variable[1])) if variable in SLOTS else None


def rule_name(variable: str) -> str:
    """The name under which a rule table would define a variable."""
    return "_".join(variable.removeprefix("@").casefold().split())


def value_of(variable: str, checker: Checker, scope: Scope) -> Value | None:
    """The value that cells give to a variable: a number, or a die for a roll. None if they give it none."""
    name, node = rule_name(variable), slot(variable)
    if node is None and name not in scope and checker.inputs.rule(name) is None:
        return None
    typed = checker.typed(node or (tree.Name(name) if name in scope else written.Reference(name, None)), scope)
    if not typed.free <= checker.parameters.keys():
        raise BadValue(f'{variable} is rolled once, but AnyDice rolls a die afresh at each mention: leave out "let"')
    if typed.free:
        checker.built_in.asked = True
        typed = Roll(typed, checker.parameters).filled()
    number = checker.built_in.constant(typed)
    if number is not None and not isinstance(number, int):
        raise BadValue(f"{variable} is {shown(number)}, but AnyDice has whole numbers only")
    if number is not None:
        return number
    match typed:
        case tree.Dice(tree.Constant(int(count)), tree.Call(core_dice.sides, (tree.Constant(int(sides)),))) if (
            sides > 0
        ):
            return values.many_dice(count, sides)
        case tree.Dice(tree.Constant(int(count)), tree.Constant(CoreDie(Faces(rows=rows), ()))):
            if all(type(face) is int for face, _ in rows):
                return values.many_dice(count, dice.Tabled(from_chances(dict(rows))))
    die = dice.FromCell(variable, checker.total(typed))
    return die if typed.random else die.odds.outcomes[0]
