"""What a choice sees, how ties fall, and what is refused."""

import random
import re
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement

import pytest

import xldice
from benchmarks import play as plain
from tests.examples import refusal
from tests.manual import DOCS, table_rows
from tests.play import trees
from xldice import budget, limits
from xldice.catalogue import kinds
from xldice.live.run import Run

PIG = "let pig(t) = best(t, let r=d6; if(r=1, 0, pig(t+r))); pig(0)"
YAHTZEE = "hold(p=5d6, 2, match(p)=5)"
PAGE = DOCS / "best-play.md"


def fraction(text, *values):
    return Fraction(xldice.DICE_FRACTION(text, *values))


@pytest.mark.parametrize(
    ("text", "mean"),
    [
        ("best(d6, d6)", "7/2"),
        ("let a=d6; best(a, d6)", "17/4"),
        ("best(let a=d6; a, d6)", "7/2"),
        ("let a=d6, b=d6; best(a, b)", "161/36"),
        ("let a=d6, b=a+0; best(b, d6)", "17/4"),
        ("let a=d6; best(a, d6)-a", "3/4"),
        ("let a=d6; best(best(a, 0), d6)", "17/4"),
        ("best(let a=d6; best(a, d6), 4)", "17/4"),
        ("let f(a) = best(a, d6); f(d6)", "17/4"),
        ("let f(fresh a) = best(a, d6); f(d6)", "7/2"),
        ("let f() = d6; best(f(), f())", "7/2"),
        ("let a=d6; 2#best(a, d6)", "17/2"),
        ("let a=d2; best(x in 1..2, x=a)", "1"),
        ("best(x in 1..2, x=d2)", "1/2"),
        ("best(x in 1..d6, x)", "7/2"),
        ("best(x in 2d6, x)", "161/36"),
        ("let a=d6; best(a, d6) given a>3", "5"),
        ("let p=2d6; best(max(p), min(p)+1)", "167/36"),
        ("max(best(2d6, 6))", "161/36"),
        ("best(4, d6!)", "21/5"),
        ("let a=d2; hold(p=d2, 0, best(x in 1..2, x=a and x=p))", "1/2"),
        ("let best=d6; best", "7/2"),
        ("let best=d6; best(best, 3)", "4"),
        ("let best(a, b) = a+b; let hold=2, least=3; best(hold, least)", "5"),
        ("let f() = best(f(), -1); f()", "-1"),
        ("let f() = let r=d20; best(r, f()-1); f()", "91/6"),
        ("let f() = let r=d6; best(r, if(d3=1, f()+f(), 0)); f()", "27/7"),
        ("let f() = least(if(d2=1, 1, 3*f()), 5); f()", "5"),
        ("let f(t) = best(t, if(d3=1, 0, 0*f(t+1))); f(2)", "2"),
        (PIG, "492303203/60466176"),
    ],
)
def test_known_means(text, mean):
    assert fraction(text) == Fraction(mean)
    found, _, _, error = xldice.DICE_ESTIMATE(text, 1000, 1)[0]
    assert abs(found - Fraction(mean)) <= 4 * error


def test_rule_tables_and_sweeps():
    assert fraction("best(roll, d6)", [["let roll", "d6"]]) == Fraction(17, 4)
    assert fraction("best(roll, d6)", [["roll", "d6"]]) == Fraction(7, 2)
    assert fraction("best(2, 3)", [["best(a, b)", "a*b"]]) == 6
    swept = xldice.DICE_PROB("hold(p=d6, @1, p>=@2)", [[0], [1], [2]], [[*range(1, 7)]])
    assert swept == [pytest.approx([1 - (low / 6) ** throws for low in range(6)]) for throws in (1, 2, 3)]


@pytest.mark.parametrize(
    ("text", "choice"),
    [
        ("least(2 [two], d3 [die])", "two"),
        ("best(n in 2..5, d6)", "choose 2 as n"),
        ("best(x in {'b', 'a'}, d6)", "choose b as x"),
        ("best(x in {3, 1, 2}, x<>1)", "choose 2 as x"),
        ("best(k in any({1, 2, 3, 4}), size(k)>1 and k=5)", "take 4, 1 as k"),
        ("let f() = best(f() [wait], d6 [roll], 3.5 [take]); f()", "roll"),
        ("best(0.3 [first], 0.30000000000001 [second])", "first"),
        ("best(30d6=180 [first], 29d6=174 [second])", "second"),
    ],
)
def test_ties(text, choice):
    assert [row[1] for row in xldice.DICE_STRATEGY(text)[1:]] == [choice]


def test_each_hold_and_its_next_best():
    def score(hand):
        return trees.sure(len(set(hand)) - hand[0])

    def mean(kept):
        thrown = trees.thrown(3 - len(kept), (1, 2, 3, 4))
        return sum(chance * next(iter(score(sorted(kept + new)))) for new, chance in thrown.items())

    rows = xldice.DICE_STRATEGY("hold(p=3d4, 1, size(unique(p))-min(p))")[1:]
    told = {tuple(sorted(map(int, re.findall(r"\d", row[0])[:3]))): row[1:] for row in rows}
    assert told.keys() == set(combinations_with_replacement((1, 2, 3, 4), 3))
    for hand, (words, *means) in told.items():
        first, second = sorted(trees.parts(hand), key=mean, reverse=True)[:2]
        assert means == pytest.approx([mean(first), mean(second)])
        start = {0: "throw all", 3: "stop"}.get(len(first), f"hold {', '.join(map(str, first[::-1]))} and")
        assert words.startswith(start)


@pytest.mark.parametrize("left", [0, 1, 3])
@pytest.mark.parametrize(("dice", "faces"), [(1, (1, 2, 3)), (3, (1, 1, 2, 5)), (4, (1, 2, 2))])
def test_the_chance_of_an_event_under_the_best_holds(dice, faces, left):
    expected = trees.held(dice, faces, left, lambda hand: trees.sure(int(sum(hand) % 3 == 1)))
    text = f"hold(p={dice}d{{{','.join(map(str, faces))}}}, {left}, mod(p,3)=1)"
    assert fraction(text) == expected[1]


def test_a_hold_whose_payoff_holds_again():
    def game(rounds):
        later = game(rounds - 1) if rounds > 1 else trees.sure(0)
        return trees.held(2, (1, 2, 3), 1, lambda hand: trees.chosen("best", [trees.sure(sum(hand)), later]))

    found = xldice.DICE_DIST("let f(n) = if(n=0, 0, hold(p=2d3, 1, best(p, f(n-1)))); f(3)")
    assert {row[0]: row[1] for row in found} == pytest.approx({x: float(chance) for x, chance in game(3).items()})


def test_the_benchmarks_games():
    assert xldice.DICE_PROB(YAHTZEE) == pytest.approx(plain.yahtzee(), rel=1e-13)
    assert xldice.DICE_PROB(plain.TOKYO) == pytest.approx(plain.tokyo(), rel=1e-13)
    assert xldice.DICE_MEAN(plain.PIG.replace("100", "50")) == pytest.approx(plain.pig(50), rel=1e-12)
    assert xldice.DICE_PROB("hold(p=12d6, 2, p=72)") == pytest.approx((91 / 216) ** 12, rel=1e-12)


@pytest.mark.parametrize("goal", [8, 19])
@pytest.mark.parametrize("other", ["1-w", "not w"])
def test_two_players_at_pig(goal, other):
    text = f"let w(a,b,t) = if(a+t>={goal}, 1, best(X(b,a+t,0), let r=d6; if(r=1, X(b,a,0), w(a,b,t+r)))); w(0,0,0)"
    assert xldice.DICE_MEAN(text.replace("X", other)) == pytest.approx(first_players_chance(goal), rel=1e-11)
    assert xldice.DICE_PROB(text.replace("X", other)) == pytest.approx(first_players_chance(goal), rel=1e-11)


@cache
def first_players_chance(goal):
    wins = Counter()
    situations = [(a, b, t) for a in range(goal) for b in range(goal) for t in reversed(range(goal - a))]
    for _ in range(80):
        for a, b, t in situations:
            rolled = 1 - wins[b, a, 0] + sum(1 if a + t + r >= goal else wins[a, b, t + r] for r in range(2, 7))
            wins[a, b, t] = max(1 - wins[b, a + t, 0], rolled / 6)
    return wins[0, 0, 0]


def test_a_rare_loss_in_a_large_game_keeps_its_digits():
    rows = xldice.DICE_DIST("let f(n) = if(n=0, 0, best(k in 1..200, k=1 and (d10>1 or f(n-1)))); f(12)")
    assert rows[0][:2] == pytest.approx([0, 1e-12], rel=1e-12, abs=0)


def test_an_endless_game_in_which_going_on_only_costs():
    """At 1/2 a reroll, best play keeps 4 or more, and its mean m has m = 5/2 + (m-1/2)/2."""
    assert xldice.DICE_MEAN("let f(n) = let r=d6; best(r-n/2, f(n+1)); f(0)") == pytest.approx(9 / 2, rel=1e-12)
    assert xldice.DICE_MEAN("let f(n) = let r=d4; least(r+n*n, f(n+1)); f(0)") == pytest.approx(19 / 8, rel=1e-12)
    late = "let f(n) = best(if(n=150, 200, 5)-n, f(n+1)); f(0)"
    assert xldice.DICE_MEAN(late) == 50


def test_a_gain_at_the_far_end_of_a_long_chain():
    text = "let f(m) = ifs(m=0, 0, m=400, 1, best(0, if(d2=1, f(m+1), f(m-1)))); f(3)"
    assert xldice.DICE_MEAN(text) == pytest.approx(3 / 400, rel=1e-11)


def test_the_strategy_of_an_endless_game_is_listed_until_no_chance_is_left():
    rows = xldice.DICE_STRATEGY("let f(n) = let r=d2; best(4*r-n, f(n+1)); f(0)")[1:]
    assert [row[1][:8] for row in rows] == ["option 2", "option 1"] * 50


def test_symbols_in_a_strategy():
    assert [row[:2] for row in xldice.DICE_STRATEGY("hold(p=2d{'hit + surge', '-'}, 1, p.hit)")[1:]] == [
        ["the dice show blank, blank; 1 throw left", "throw both again"],
        ["the dice show blank, (hit + surge); 1 throw left", "hold (hit + surge) and throw the other one"],
        ["the dice show (hit + surge), (hit + surge); 1 throw left", "stop, and keep both"],
    ]


def test_pig_holds_at_twenty():
    rows = xldice.DICE_STRATEGY(PIG)[1:]
    assert [row[:2] for row in rows] == [
        [f"t is {t}", "option 2: roll d6 and go on" if t < 20 else "option 1: take t"] for t in (0, *range(2, 26))
    ]


def test_the_manuals_strategy():
    shown = [[a, b, float(c), float(d)] for a, b, c, d in table_rows(PAGE, "situation", "choice", "mean", "next best")]
    assert xldice.DICE_STRATEGY("let r=d4; best(r [keep], d4 [roll again])")[1:] == shown


@pytest.mark.parametrize(("text", "because"), list(table_rows(PAGE, "This is `#NUM!", "Because")))
def test_the_manuals_refusals(text, because):
    for function in (xldice.DICE_DIST, xldice.DICE_ROLL):
        reason = refusal("#NUM!", function, text)
        assert any(" ".join(words) in reason for words in zip(because.split(), because.split()[1:], strict=False))


@pytest.mark.parametrize(
    ("code", "text", "words"),
    [
        ("#NUM!", "best()", "no options"),
        ("#NUM!", "best(x in pool(), x)", "no options"),
        ("#NUM!", "let f() = best(f(), f()); f()", "never end"),
        ("#NUM!", "let f() = best(0, 1+0.9*f()); f()", "for ever"),
        ("#NUM!", "let f(n) = if(n=1, best(f(2), 0), least(f(1), 1)); f(1)", "need not end"),
        ("#NUM!", "best(100, repeat(s=1, 2*s, d2=1))", "infinite"),
        ("#NUM!", "let f(n) = if(n=0, 0, best(100, f(n-1)+repeat(s=1, 2*s, d2=1))); f(1)", "no finite mean"),
        ("#NUM!", "best(n in 1..1000000000, n)", "1,000,000,000 options"),
        ("#NUM!", "let f(m) = if(m=0, 0, best(s in 1..m, f(m-s))); f(50000)", "at least 50,00"),
        ("#VALUE!", "best('win', 'lose')", "label"),
        ("#VALUE!", "best(3, (hit: 1))", "record"),
        ("#VALUE!", "best(x in 3d6+1, x)", "one total"),
        ("#VALUE!", "hold(p=5d6!, 2, p)", "hold takes"),
    ],
)
def test_refusals(code, text, words):
    assert words in refusal(code, xldice.DICE_DIST, text)


def test_words():
    assert xldice.DICE_EXPLAIN("let r=d6; best(r, @1)", 4) == (
        "Let r be one 6-sided die, rolled once. "
        "Give whichever of r and 4 has the highest mean, chosen before any of them is rolled."
    )
    assert xldice.DICE_EXPLAIN("hold(p=2d6, 2, p)") == (
        "Give p, where p is two 6-sided dice, of which any may be held and the rest thrown again, up to 2 times, "
        "for the highest mean."
    )


@pytest.mark.parametrize(
    ("text", "rewrite"),
    [
        ("least(d20, d20)", "min(d20, d20)"),
        ("hold(p=5d6, 2, match(p))=5", YAHTZEE),
        ("let r=d6; 5<=least(r, d6)", "let r=d6; best(5<=r, 5<=d6)"),
    ],
)
def test_cautions(text, rewrite):
    assert f'"{rewrite}"' in xldice.DICE_CHECK(text)
    assert xldice.DICE_CHECK(rewrite) == "ok"


@pytest.mark.parametrize(
    ("text", "rolls"),
    [
        ("let r=d6; best(r, d6)", [3, 5, 1, 3, 6, 1]),
        ("hold(p=5d6, 2, p)", [22, 27, 21, 21, 20, 28]),
        ("let f(n) = if(n=1, d20, let r=d20; best(r, f(n-1))); f(3)", [19, 13, 13, 13, 12, 17]),
    ],
)
def test_seeded_rolls(text, rolls):
    assert [roll for [roll] in xldice.DICE_ROLLS(text, 6, 1)] == rolls
    assert xldice.DICE_ROLL(text, 1) == rolls[0]
    assert xldice.DICE_TRACE(text, 6, 1)[-1][1] == sum(rolls)


def test_the_window_shows_every_die_that_was_thrown():
    run = Run(kinds.EVENT.read("hold(p=2d6, 1, p)", "the roll", ()), "1")
    counts = set()
    for _ in range(40):
        run.play(1)
        standing = run.standing()
        first, second, *again = (die.face for die in standing.dice)
        assert standing.result == sum(face for face in (first, second) if face > 3) + sum(again)
        counts.add(len(again))
    assert counts == {0, 1, 2}


def junk(seed):
    """How many functions answered a game with a few of its words changed. Anything but a DiceError is raised."""
    rng, game = random.Random(seed), trees.Game(seed)
    words = re.findall(r"\w+|\.\.|\S| ", game.text)
    others = [*words, "'a'", "d{'a','2 b'}", "(a:d2)", "pool()", "0.5", "d6!", "any", "/", "@1", "hold", "99"]
    numbers = [at for at, word in enumerate(words) if re.fullmatch(r"d?\d+|[np]\w*\d", word)]
    for _ in range(rng.randint(1, 2)):
        words[rng.choice(numbers) if rng.random() < 0.8 else rng.randrange(len(words))] = rng.choice(others[-16:])
    answered = 0
    for function, *more in [(xldice.DICE_SIM, 20, 1), *zip([xldice.DICE_DIST, xldice.DICE_MEAN, xldice.DICE_STRATEGY])]:
        try:
            with budget.Budget(limits.SECOND / 10):
                answered += function("".join(words), *more, *game.values) is not None
        except xldice.DiceError:
            pass
        except Exception as fault:
            fault.add_note(f"{function.__name__}: {''.join(words)} with {game.values}")
            raise
    return answered


def test_junk_gives_a_result_or_a_refusal():
    assert 0 < sum(map(junk, range(30))) < 120
