"""Dice terms, decks, and the pools that are made by rolling again."""

from xldice.core import terms, tree, written
from xldice.core.builtins import dice, hands
from xldice.core.check import faces, tests
from xldice.core.check.checker import Checker, Scope, caution, checks, is_one_die, refuse
from xldice.core.tree import Node
from xldice.core.types import NUMBER
from xldice.core.values import Test
from xldice.errors import BadValue


@checks(written.ListedDie)
def _listed_die(checker: Checker, node: written.ListedDie, scope: Scope) -> Node:
    return faces.listed_die(checker, node, scope, is_deck=False)


@checks(dice.sides)
def _sides(checker: Checker, node: tree.Call, scope: Scope) -> Node:
    size = checker.value(node.arguments[0], scope)
    if size is node.arguments[0]:
        return node
    return checker.made(tree.Call(dice.sides, size), node, size.type if size.type.is_symbolic else NUMBER)


@checks(tree.Dice)
def _dice(checker: Checker, node: tree.Dice, scope: Scope) -> Node:
    count, die = checker.value(node.count, scope), checker.typed(node.die, scope)
    return checker.made(tree.Dice(count, die), node, die.type.as_pool())


def _as_cards(checker: Checker, node: Node, scope: Scope) -> Node:
    """Checks what is written in the place of a deck. One die with listed faces has the names of cards on them."""
    if not (isinstance(node, tree.Dice) and isinstance(node.die, written.ListedDie)):
        return checker.typed(node, scope)
    count = checker.value(node.count, scope)
    die = faces.listed_die(checker, node.die, scope, is_deck=checker.built_in.constant(count) == 1)
    return checker.made(tree.Dice(count, die), node, die.type.as_pool())


def _deck_in(checker: Checker, typed: Node) -> Node | None:
    """The die of a checked node that is one plain die, or None."""
    if not (isinstance(typed, tree.Dice) and checker.built_in.constant(typed.count) == 1):
        return None
    if terms.plain_die(die := typed.die) is not die:
        return None
    if isinstance(die, tree.Constant) and not all(isinstance(cards, int) for _, cards in die.value.faces.rows):
        raise BadValue("the weights of a deck count its cards, so they must be whole numbers")
    return die


@checks(hands.deck)
def _deck(checker: Checker, node: tree.Call, scope: Scope) -> Node:
    die = _deck_in(checker, _as_cards(checker, node.arguments[0], scope))
    if die is None:
        refuse(node, "deck takes one plain die whose weights count the cards, as in deck(d{'land':24,'spell':36})")
    return checker.staying_pool(checker.made(tree.Call(hands.deck, die), node, die.type.as_pool()))


@checks(tree.Draw)
def _draw(checker: Checker, node: tree.Draw, scope: Scope) -> Node:
    count, deck = checker.value(node.count, scope), _as_cards(checker, node.deck, scope)
    if die := _deck_in(checker, deck):
        return checker.made(tree.Draw(count, die), node, deck.type)
    is_one = is_one_die(deck) or (isinstance(deck, tree.Dice) and checker.built_in.constant(deck.count) == 1)
    if is_one or not deck.is_pool:
        refuse(
            node,
            "draw takes a pool, or one plain die as a deck, as in draw(7, d{1:4,0:56}). "
            "To name a deck, write let cards=deck(d{1:4,0:56})",
        )
    return checker.staying_pool(checker.made(tree.Deal(count, deck), node, deck.type))


@checks(tree.Repeat)
def _repeat(checker: Checker, node: tree.Repeat, scope: Scope) -> Node:
    times, roll = checker.value(node.times, scope), checker.value(node.roll, scope)
    return checker.made(tree.Repeat(times, roll), node, roll.type.as_pool())


@checks(tree.Each)
def _each(checker: Checker, node: tree.Each, scope: Scope) -> Node:
    pool = checker.pool(node.pool, scope)
    names = [checker.binder(name, kind) for name, kind in zip(node.binds, (pool.type.as_die(), NUMBER), strict=False)]
    body = checker.pool(node.body, {**scope, **dict(zip(node.binds, names, strict=True))})
    return checker.staying_pool(checker.made(tree.Each([name.name for name in names], pool, body), node, body.type))


@checks(written.Reshaped)
def _reshaped(checker: Checker, node: written.Reshaped, scope: Scope) -> Node:
    term = checker.typed(node.term, scope)
    if not isinstance(term, tree.Dice) or terms.explodes(term.die):
        refuse(
            node,
            f"{node.function} takes dice that are not yet rolled, kept or exploded, as in {node.function}(4d6, 1, 2). "
            "A definition gets such dice if its argument is marked fresh",
        )
    test, most = tests.checked_test(checker, node.test, scope, term.type), checker.value(node.most, scope)
    if node.function == "explode":
        die = checker.made(tree.Call(dice.capped, term.die, test, most), node, term.die.type)
        return checker.staying_pool(checker.made(tree.Dice(term.count, die), node, term.type))
    reroll = checker.made(tree.Reroll(term.count, term.die, test, most), node, term.type)
    if _must_choose_among_symbols(term.die, test):
        advice = "reroll takes the lowest dice first, but symbols have no order. Test for one kind of face"
        checker.later(reroll, lambda: caution(node, advice))
    return checker.staying_pool(reroll)


def _must_choose_among_symbols(die: Node, test: Node) -> bool:
    """Whether several faces pass a reroll's test, some of them symbols, so that none is lowest."""
    listed = terms.plain_die(die)
    if not (isinstance(listed, tree.Constant) and die.type.is_symbolic and (fixed := _fixed_test(test))):
        return False
    passing = [face for face, _ in listed.value.faces.rows if fixed.passes(face)]
    return len(passing) > 1 and not all(isinstance(face, int) for face in passing)


def _fixed_test(node: Node) -> Test | None:
    """The value of a test that is made only of constants, or None."""
    if node.free or not all(part.kind is tree.Constant or part.kind in _TESTS for part in tree.walk(node)):
        return None
    assert isinstance(node, tree.Call)
    test: Test = node.function.apply(
        *[getattr(x, "value", None) if not x.children else _fixed_test(x) for x in node.children]
    )
    return test


_TESTS = (*dice.TESTS.values(), dice.any_of, dice.none_of)
