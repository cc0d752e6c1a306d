"""The number of equally likely rolls that a tree has, which is what `DICE_WAYS` counts out of."""

import math
from typing import NoReturn

from xldice import budget
from xldice.core import terms, tree
from xldice.core.builtins import dice, hands
from xldice.core.choices import Choice, Hold
from xldice.core.tree import Node
from xldice.core.values import number, whole
from xldice.errors import BadValue
from xldice.exact.evaluation import value_of
from xldice.exact.weights import precision
from xldice.exact.weights.joint import Scope


def _refuse(why: str) -> NoReturn:
    raise BadValue(
        f"ways can be counted only for a fixed number of dice with equally likely faces, but {why}: use DICE_DIST"
    )


def _charged_power(rolls: int, times: int) -> int:
    bits = min(times, 10**15) * math.log2(rolls)
    budget.spend(precision.product_work(bits, bits))
    return int(rolls**times)


def _is_fixed(node: Node, scope: Scope) -> bool:
    return not node.random and node.free <= scope.keys()


def _fixed_count(node: Node, scope: Scope, what: str, least: int) -> int:
    """The whole number that a node gives. Refuses one that is rolled, and calls it `what`."""
    if not _is_fixed(node, scope):
        _refuse(f"{what} is rolled")
    return whole(value_of(node, scope), what, least)


def _faces(die: Node, scope: Scope) -> int:
    """The number of equally likely faces, with a weighted face counted that many times."""
    if not isinstance(die, tree.Constant):
        return _fixed_count(die.children[0], scope, "the number of faces", 1)
    weights = [weight for _, weight in die.value.faces.rows]
    if not all(isinstance(weight, int) for weight in weights):
        _refuse("a die has weights that are not whole numbers")
    return int(sum(weights))


def equally_likely_rolls(node: Node, scope: Scope) -> int:
    """The number for a node, or a refusal if it has no fixed number. `scope` holds the names that are not rolled."""
    if not node.random:
        return 1
    budget.spend(3000)
    match node:
        case tree.Dice(count, die):
            if terms.explodes(die) or any(each.function in dice.REROLLS for each in terms.modifiers(die)):
                _refuse("a die can explode" if terms.explodes(die) else "a die can be rerolled")
            rolls = _charged_power(
                _faces(terms.plain_die(die), scope), _fixed_count(count, scope, "the number of dice", 0)
            )
            return rolls * equally_likely_rolls(die, scope)
        case tree.Draw(count, deck):
            cards, drawn = _faces(deck, scope), _fixed_count(count, scope, "the number of cards", 0)
            _charged_power(cards, min(drawn, cards))
            return math.comb(cards, drawn) or 1
        case tree.Deal(count, tree.Call(hands.deck, (deck,))):
            return equally_likely_rolls(tree.Draw(count, deck), scope)
        case tree.Deal(count, pool):
            if not _is_fixed(pool, scope):
                _refuse("cards are drawn from a pool that is rolled")
            return math.comb(len(value_of(pool, scope)), _fixed_count(count, scope, "the number of cards", 0)) or 1
        case tree.Reroll():
            _refuse("a die can be rerolled")
        case tree.Each(_, _, body) if body.random:
            _refuse("each rolls again for the dice of a pool")
        case tree.Repeat(times, roll):
            return _charged_power(
                equally_likely_rolls(roll, scope), _fixed_count(times, scope, "the number of rolls before #", 0)
            )
        case tree.Loop("times", name, start, step, count):
            inner = {key: scope[key] for key in scope.keys() - {name}}
            steps = _fixed_count(count, scope, "the number of steps", 0)
            return equally_likely_rolls(start, scope) * _charged_power(equally_likely_rolls(step, inner), steps)
        case tree.Apply(Choice() | Hold()):
            _refuse("a choice decides what is rolled")
        case tree.Apply(function):
            _refuse(f"{function.name} can call itself any number of times")
        case tree.Loop():
            _refuse("a loop can roll any number of times")
        case tree.If(condition, then, otherwise):
            if _is_fixed(condition, scope):
                return equally_likely_rolls(
                    then if number(value_of(condition, scope), "a condition") else otherwise, scope
                )
            if (rolls := equally_likely_rolls(then, scope)) != equally_likely_rolls(otherwise, scope):
                _refuse("the branches of an if roll different dice")
            return rolls * equally_likely_rolls(condition, scope)
        case tree.Lookup(_, _, default) if default and default.random:
            _refuse("the default of a lookup is rolled only sometimes")
        case tree.Let(name, value, body):
            if _is_fixed(value, scope):
                return equally_likely_rolls(body, {**scope, name: value_of(value, scope)})
            inner = {key: scope[key] for key in scope.keys() - {name}}
            return equally_likely_rolls(value, scope) * equally_likely_rolls(body, inner)
    rolls = 1
    for child in node.children:
        more = equally_likely_rolls(child, scope)
        budget.spend(precision.product_work(rolls.bit_length(), more.bit_length()))
        rolls *= more
    return rolls
