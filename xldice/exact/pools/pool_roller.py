"""From the tree of a pool to its streams, and from a reading of a pool to its distribution."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, reduce
from typing import Any

from xldice import budget
from xldice.core import tree
from xldice.core.builtin import Builtin, Scored
from xldice.core.builtins import pools
from xldice.core.builtins.dice import sides
from xldice.core.tree import Node
from xldice.core.values import Die, Hand, whole
from xldice.errors import Impossible
from xldice.exact import roller
from xldice.exact.evaluation import value_of
from xldice.exact.kernels import dice
from xldice.exact.kernels.scores import FACE, DieScorer, Score, score
from xldice.exact.kernels.sums import ZERO, add, power, random_power
from xldice.exact.pools import readers, shortcuts, streams
from xldice.exact.pools.readers import Reading
from xldice.exact.pools.rerolls import rerolled
from xldice.exact.pools.streams import Shown, Source, Stream, merged
from xldice.exact.roller import Roller
from xldice.exact.weights import record_sums
from xldice.exact.weights.cache import remembered
from xldice.exact.weights.distribution import Chance, Distribution, certain
from xldice.exact.weights.joint import Scope
from xldice.exact.weights.mixture import CASE_WORK, Cases, cases_of, every, over
from xldice.exact.weights.operators import truth

LISTED_POOLS = (pools.totals, pools.single)
"""The functions whose pool has one die for each argument."""


def has_stream(pool: Node) -> bool:
    """Whether the pool can be taken face by face. Any other must have its hands listed."""
    if isinstance(pool, tree.Call):
        return pool.function.by_face is not None or pool.function in LISTED_POOLS
    return isinstance(
        pool, tree.Dice | tree.Draw | tree.Deal | tree.Reroll | tree.Repeat | tree.Each | tree.If | tree.Name
    )


class PoolRoller:
    """Rolls pools and their readings in one scope.

    `named` has the streams of the named pools that are being read together.
    """

    def __init__(self, roll: Roller, scope: Scope, named: Mapping[str, Stream] | None = None) -> None:
        self.roll, self.scope, self.named = roll, scope, named or {}

    def streams(self, pool: Node) -> Cases[Stream]:
        """Each stream that a pool can be, with its chance. The sources are new, since each mention is a fresh roll."""
        budget.spend(CASE_WORK)
        if not pool.random and pool.free.isdisjoint(self.named):
            return [(1, Shown(value_of(pool, self.scope)))]
        match pool:
            case tree.Dice():
                if constant := _constant_dice(pool):
                    return [(1, Source(*constant))]
                return list(self._dice(pool))
            case tree.Name(name):
                return [(1, self.named[name])]
            case tree.Call(function, outcomes) if function in LISTED_POOLS:
                return [(1, merged([Source(1, self._die(outcome)) for outcome in outcomes]))]
            case tree.Call(function) if function.by_face:
                return [(chance, streams.applied(function, taken)) for chance, taken in self._argument_cases(pool)]
            case tree.Repeat(_, roll):
                counts = cases_of(roller.counts(self.roll, pool, self.scope))
                return [(chance, Source(count, self._die(roll)) if count else merged([])) for chance, count in counts]
            case tree.Draw():
                return self._drawn(pool)
            case tree.Deal():
                return self._dealt(pool)
            case tree.Reroll():
                return list(self._rerolled(pool))
            case tree.Each():
                return list(self._each(pool))
            case tree.If(condition, then, otherwise):
                return [
                    (chance * share, stream)
                    for chance, holds in cases_of(truth(self.roll(condition, self.scope)))
                    for share, stream in self.streams(then if holds else otherwise)
                ]
        return self._listed_hands(pool)

    def _die(self, outcome: Node) -> Distribution:
        return self.roll(outcome, self.scope)

    def _argument_cases(self, call: tree.Call, skipped: int = 0) -> Cases[tuple[Any, ...]]:
        """Each way for a call's arguments to fall, without the first `skipped`. A pool comes as a stream."""
        choices: list[Cases[Any]] = []
        for position, argument in enumerate(call.arguments[skipped:], skipped):
            choices.append(self.streams(argument) if argument.is_pool else self.settings(argument))
            if check := call.function.parameter(position).check:
                for _, setting in choices[-1]:
                    check(setting)
        return every(*choices)

    def settings(self, node: Node) -> Cases[Any]:
        return roller.settings(self.roll, node, self.scope)

    def _dice(self, term: tree.Dice) -> Iterator[tuple[Chance, Stream]]:
        made = 0
        for chance, (count, kind) in every(
            cases_of(roller.counts(self.roll, term, self.scope)), self.settings(term.die)
        ):
            die = dice.rolled(kind)
            if not count:
                yield chance, merged([])
            elif isinstance(die, Distribution):
                yield chance, Source(count, die)
            else:
                for share, parts in die.pools(count):
                    made += 1
                    budget.hold(made * 1000)
                    budget.spend(CASE_WORK)
                    yield chance * share, merged([Source(size, part) for size, part in parts if size])

    def _drawn(self, draw: tree.Draw) -> Cases[Stream]:
        cases: Cases[Stream] = []
        counts = cases_of(roller.counts(self.roll, draw, self.scope))
        for chance, (count, deck) in every(counts, self.settings(draw.deck)):
            faces = dice.rolled(deck)
            assert isinstance(faces, Distribution)
            budget.spend(len(faces) * 50)
            budget.hold(len(faces) * 8 * len(cases))
            cards = (1,) * len(faces) if isinstance(deck.faces, int) else [copies for _, copies in deck.faces.rows]
            if count > sum(cards):
                raise Impossible(f"cannot draw {count:.15g} cards from a deck of {sum(cards):.15g}")
            cases.append((chance, Source(count, faces, cards) if count else merged([])))
        return cases

    def _dealt(self, deal: tree.Deal) -> Cases[Stream]:
        counts, decks = cases_of(roller.counts(self.roll, deal, self.scope)), self.streams(deal.pool)
        if any(deck.size is None for _, deck in decks) and deal.pool.free.isdisjoint(self.named):
            decks = self._listed_hands(deal.pool)
        return [(chance, streams.dealt(deck, count)) for chance, (count, deck) in every(counts, decks)]

    def _listed_hands(self, pool: Node) -> Cases[Stream]:
        """Each hand of a pool as a stream of known dice, with its chance."""
        return [(chance, Shown(hand)) for chance, hand in cases_of(self.roll(pool, self.scope))]

    def _rerolled(self, node: tree.Reroll) -> Iterator[tuple[Chance, Stream]]:
        counts = cases_of(roller.counts(self.roll, node, self.scope))
        for chance, (count, kind, test, most) in every(counts, *map(self.settings, node.children[1:])):
            die, limit = dice.rolled(kind), whole(most, "the most dice to reroll", 0)
            assert isinstance(die, Distribution)
            yield from ((chance * share, stream) for share, stream in rerolled(count, die, test, limit))

    def _inside(self, each: tree.Each, *values: Any) -> "PoolRoller":
        """The roller for the body of an `each`, where its names have these values."""
        return PoolRoller(self.roll, {**self.scope, **dict(zip(each.binds, values, strict=False))})

    def _each(self, each: tree.Each) -> Iterator[tuple[Chance, Stream]]:
        """The streams of an `each`. If every die gives one die, the die is changed. Else its hands are listed."""
        one = each.body.children[0] if each.body.kind is pools.single and len(each.binds) == 1 else None
        cases = self.streams(each.pool) if one else []
        kinds = [streams.kinds_of_dice(stream) for _, stream in cases]
        if one and None not in kinds:
            changed = RolledScore(lambda face: self._inside(each, face)._die(one))
            for (chance, _), own in zip(cases, kinds, strict=True):
                yield chance, merged([Source(count, changed.of_die(die)) for count, die in own or ()])
            return
        for chance, hand in budget.paced(cases_of(self.roll(each.pool, self.scope))):
            parts: list[Cases[Stream]] = []
            for face, times in Counter(hand).items():
                inside = self._inside(each, face, times)
                if one:
                    parts.append([(1, Source(times, inside._die(one)))])
                else:
                    parts += [inside.streams(each.body) for _ in range(times if len(each.binds) == 1 else 1)]
            yield from ((chance * share, merged(taken)) for share, taken in every(*parts))

    def readings(self, call: tree.Call) -> Cases[Reading]:
        """Each reading that a call can be, with its chance."""
        return [(chance, readers.reading(call.function, taken)) for chance, taken in self._argument_cases(call)]

    def scores(self, call: tree.Call) -> Cases[Score]:
        """Each score that a call of a `Scored` function can have, with its chance."""
        if len(call.arguments) == 1:
            return [(1, score(call.function, ()))]
        return [(chance, score(call.function, settings)) for chance, settings in self._argument_cases(call, skipped=1)]

    def read(self, call: tree.Call) -> Distribution:
        """The distribution of a call whose function has a `by_face` form."""
        if call.function.by_face is pools.total.by_face:
            return self.tally(call.arguments[0], FACE)
        if isinstance(call.function.by_face, Scored):
            return over(self.scores(call), lambda scorer: self.tally(call.arguments[0], scorer))
        return shortcuts.mixed(self.readings(call))

    def hands(self, pool: Node) -> Distribution:
        """The distribution of a pool's hands."""
        return over(self.streams(pool), _hands_of)

    def tally(self, pool: Node, scorer: DieScorer) -> Distribution:
        """The distribution of the sum of the scores of a pool's dice. Independent dice are convolved, with no walk."""
        match pool:
            case tree.Dice(_, die):
                if constant := _constant_dice(pool):
                    return power(scorer.of_die(constant[1]), constant[0])
                counts = roller.counts(self.roll, pool, self.scope)
                return over(self.settings(die), lambda kind: _scored_dice(kind, scorer, counts))
            case tree.Repeat(_, roll):
                counts = roller.counts(self.roll, pool, self.scope)
                return random_power(scorer.of_die(self._die(roll)), counts) if counts.outcomes[-1] else ZERO
            case tree.Call(function, outcomes) if function in LISTED_POOLS:
                return _summed([scorer.of_die(self._die(outcome)) for outcome in outcomes])
            case tree.Call(pools.merge, parts):
                return _summed([self.tally(part, scorer) for part in parts])
            case tree.Call(Builtin(by_face=Scored(keeps)), (inner, *_)) if adds_by_die(pool):
                return over(
                    self._argument_cases(pool, skipped=1),
                    lambda settings: self.tally(
                        inner,
                        RolledScore(lambda face: scorer.of_die(certain(face)) if keeps(face, *settings) else ZERO),
                    ),
                )
            case tree.If(condition, then, otherwise):
                cases = cases_of(truth(self.roll(condition, self.scope)))
                return over(cases, lambda holds: self.tally(then if holds else otherwise, scorer))
            case tree.Each():
                return self._tally_of_each(pool, scorer)
        assert isinstance(scorer, Score)
        return shortcuts.mixed([(chance, Reading(stream, scorer)) for chance, stream in self.streams(pool)])

    def _tally_of_each(self, node: tree.Each, scorer: DieScorer) -> Distribution:
        @cache
        def made_for(*values: Any) -> Distribution:
            inside = self._inside(node, *values)
            if node.body.random and (adds_by_die(node.body) or isinstance(scorer, Score)):
                return inside.tally(node.body, scorer)
            return over(cases_of(self.roll(node.body, inside.scope)), lambda hand: _of_hand(hand, by_face))

        def by_face(face: Any, times: int) -> Distribution:
            return power(scorer.of_die(certain(face)), times)

        def by_set(face: Any, times: int) -> Distribution:
            return made_for(face, times) if len(node.binds) == 2 else power(made_for(face), times)

        if adds_by_die(node):
            return self.tally(node.pool, RolledScore(made_for))
        return over(cases_of(self.roll(node.pool, self.scope)), lambda hand: _of_hand(hand, cache(by_set)))


def _constant_dice(term: tree.Dice) -> tuple[int, Distribution] | None:
    """The count and the die of a term such as `4d6`, whose two numbers are written out. None for any other."""
    count, die = term.count, term.die
    if not (type(count) is tree.Constant and die.kind is sides and type(size := die.children[0]) is tree.Constant):
        return None
    is_plain = type(count.value) is type(size.value) is int and count.value > 0 and size.value > 0
    return (count.value, dice.plain(size.value)) if is_plain else None


class RolledScore:
    """A score that may be rolled. `of_face` gives its distribution for a face."""

    def __init__(self, of_face: Callable[[Any], Distribution]) -> None:
        self._of_face = of_face

    def of_die(self, die: Distribution) -> Distribution:
        return over(cases_of(die), self._of_face)


def adds_by_die(pool: Node) -> bool:
    """Whether a tally of the pool is a sum over independent dice, whatever each of them adds."""
    match pool:
        case tree.Call(pools.merge, parts) | tree.If(children=(_, *parts)):
            return all(map(adds_by_die, parts))
        case tree.Call(Builtin(by_face=Scored()), (inner, *_)) | tree.Each((_,), inner):
            return adds_by_die(inner)
    return isinstance(pool, tree.Dice | tree.Repeat) or pool.kind in LISTED_POOLS


def _hands_of(stream: Stream) -> Distribution:
    if isinstance(stream, Source) and stream.size == 1:
        budget.spend(len(stream.die) * 500)
        return stream.die.mapped(lambda face: (face,))
    return shortcuts.walked(readers.Hands(stream))


def _of_hand(hand: Hand, of_set: Callable[[Any, int], Distribution]) -> Distribution:
    """The distribution of the sum over a hand's faces of `of_set(face, times)`."""
    budget.spend(CASE_WORK + 200 * len(hand))
    return _summed([of_set(face, times) for face, times in Counter(hand).items()])


def _summed(rolls: Sequence[Distribution]) -> Distribution:
    if len(rolls) > 2 and any(roll.numbers < len(roll) for roll in rolls):
        return record_sums.total([(1, roll) for roll in rolls])
    return reduce(add, rolls) if rolls else ZERO


def _scored_dice(kind: Die, scorer: DieScorer, counts: Distribution) -> Distribution:
    """The distribution of the total score of a rolled number of dice, with their explosions."""
    die = dice.rolled(kind)
    if not counts.outcomes[-1]:
        return ZERO
    # The cells of a sweep often differ only in how many of one die they roll.
    one = scorer.of_die(die) if isinstance(die, Distribution) else remembered((kind, scorer), lambda: die.chain(scorer))
    return random_power(one, counts)
