"""Each thing that the manual says of definitions, rule tables, records, pools, loops, decks and printed tables."""

import datetime
from fractions import Fraction

import pytest

import xldice
from tests.examples import assert_same, refusal
from tests.language.figures import over
from tests.simulate import fit
from xldice import limits

HIT = "d{'hit','miss'}"
BANDS = [["3 or less", 1], ["4-5", 2], ["6+", 3]]


def column(*cells):
    return [[cell] for cell in cells]


def rows(*arguments):
    return [pytest.param(roll, values, *rest, id=roll[:70]) for (roll, *values), *rest in arguments]


MEANS = rows(
    # Names and pools
    (["let size=d6, each=1, table=2, times=3, deck=4; size+each+table+times+deck"], 13.5),
    (["let size(p) = 100; size(3d6)"], 100),
    (["size(3d6)", [["size(p)", 100]]], 100),
    (["let f(p) = p; size(f(3d6))"], 3),
    (["let p=3d6; size(p)"], 3),
    (["size(if(d2=1, pool(2d6kl), pool(3d6)))"], 2),
    (["size(if(d2=1, unique(2d1), 3d6))"], 2),
    (["let two() = 2d6; size(if(d2=1, two(), 4d6))"], 3),
    (["size(times(2, s=pool(), pool(s, 2d6)))"], 4),
    (["size(pool())"], 0),
    (["count(let s=(let f() = if(d2=1, 1+f(), 1); f()), c=2d{0,1}; draw(min(2,size(c)),c), 1)"], 1),
    # Definitions
    (["let r() = d6; r()=r()"], 1 / 6),
    (["let same(x) = x=x; same(d6)"], 1),
    (["let same(fresh x) = x=x; same(d6)"], 1 / 6),
    (["let a=d6; let f() = a; f()=a"], 1),
    (["let a=1; let f() = a; let a=2; f()"], 1),
    (["let f(fresh x) = let a=10; x; let a=1; f(a)"], 1),
    (["let walk(n) = if(n=0, 0, if(n=4, 1, walk(n+d{-1,1}))); walk(1)"], 1 / 4),
    (["if(d2=1, 6)"], 3),
    (["ifs(0, 1, 1, 2, 1, 3, 4)"], 2),
    # Rule tables
    (["r=r", [["r", "d6"]]], 1 / 6),
    (["r=r", [["let r", "d6"]]], 1),
    (["a", [["a", "b+1"], ["b", "c*@2"], ["c", "d6"]], 2], 8),
    (["let b=100; a+b", [["a", "b"], ["b", 1]]], 101),
    (["even(4)+10*even(3)", [["even(n)", "if(n=0, 1, odd(n-1))"], ["odd(n)", "if(n=0, 0, even(n-1))"]]], 1),
    (["HIT_BONUS+save", [["Hit bonus", 2], ["Save", "3+"]]], 5),
    (["move+wounds", [["Move (in)", 6], ["Wounds (W)", "3"]]], 9),
    (["a", [["Title", None, None], [None, None, None], ["a", 1, "(("], ["b", "((", None], ["b", "#REF!", None]]], 1),
    (["a+b", [["a", 1], ["b", 2]], [["a", 10], ["c", 0]]], 12),
    (["a+c", [["a", "b", "c"], [1, 2, 3]]], 4),
    (["a+c", [["a", "b", "c"]], [[1, 2, 3]]], 4),
    (["a", [["a", "b"], ["b", 5]]], 5),
    ([f"{HIT}=@1", "HIT"], 1 / 2),
    # Records and symbols
    (["(kind: if(d2=1,'fire','ice'), n: 2).kind='fire'"], 1 / 2),
    (["((a: 3, b: 1) - (b: d6)).b"], -2.5),
    (["(2*(a: d6) + 0).a"], 7),
    (["('hit' + (hit: 2)).hit"], 3),
    (["d{'2 hit + surge', 'hit, hit', '-'}.surge"], 1 / 3),
    (["d{'2 hit', 'hit, hit', 'hit + hit', 'hit'}=(hit: 2)"], 3 / 4),
    (["count(3d{'2 hit + surge', 'surge', '-'}, 'HIT')"], 1),
    (["d{'hit + surge', '-'}!('surge').hit"], 1),
    (["d{'Lightning Bolt', 'Land'}.lightning_bolt"], 1 / 2),
    (["count(deck(d{'7 of hearts', '2 of clubs'}), '7 of hearts')"], 1),
    (["d{@1}.hit", [["hit", "miss", "miss"]]], 1 / 3),
    *(
        ([f"d{{@1}}.hit+0*{at}", column(word, "hit", "miss")], 1 / 2)
        for at, word in enumerate(["Faces", "Card", "Side"])
    ),
    (["d{@1}.hit", column("Attack", "hit", "miss")], 1 / 3),
    *(
        ([f"d{{@1}}.hit+0*{at}", [["Face", word], ["hit", 3], ["miss", 1]]], 3 / 4)
        for at, word in enumerate(["Weight", "Count", "Copies", "Chance", "Probability"])
    ),
    (["d{@1}.hit", [["#", "Hit", "Surge", "Weight"], [1, 2, 0, 3], [2, 0, 1, 1]]], 6 / 4),
    (["2d{@1}", xldice.DICE(2, 6)], 14),
    (["d{@1}", xldice.DICE_DIST("d4")], 2.5),
    # Pools
    (["count(6d6, 2..5)*10 + count(6d6, {1,6})"], 42),
    (["nth(pool(1,5,3), 2)*10 + nth(2d6, 3)"], 30),
    (["cancel(pool(1,1,2,3), pool(1,3,3))"], 3),
    (["block(pool(6,4,4,1), pool(5,3))"], 10),
    (["size(each(x in 3d6, 2d6))"], 6),
    (["match(each(x in 2d1, d6))"], 7 / 6),
    (["eachset(x, n in pool(2,2,5), x*n*n)"], 13),
    (["reroll(3d6, <=3, 2)"], over(lambda dice: dice[0] + sum(3.5 if x <= 3 else x for x in dice[1:]), (3, 6))),
    (["size(explode(3d1, 1, 2))"], 9),
    # Loops
    (["times(0, s=5, s+d6)"], 5),
    (["times(d6, s=0, s+1)=6"], 1 / 6),
    (["times(d6, s=(a: 1), (a: min(s.a+1, 4))).a"], 21 / 6),
    (["repeat(s=0, s+1, d6=6)"], 5),
    # Decks
    (["size(deck(d{'Land':24, 'Spell':36}))"], 60),
    (["draw(6, d6)"], 21),
    (["let cards=deck(d6), h=draw(2, cards); h+cancel(cards, h)"], 21),
    # Printed tables
    (["table(d6, @1)", BANDS], 10 / 6),
    (["table(d10, @1)", [["<=4", 1], ["5–7", 2], [8, 3], ["9+", 4]]], 21 / 10),
    (["table(d100, @1)", [["01-05", 1], ["06-95", 0], ["96-00", 1]]], 1 / 10),
    ([f"table({HIT}, @1)", [["Hit", "d6"], ["Miss", 0]]], 7 / 4),
    (["table(d6, @1)", [[1, 2, 10], [3, 6, 1]]], 4),
    (["table(1, @1)=table(1, @1)", [[1, "d6"], [2, 0]]], 1 / 6),
    (["table(d2, @1)='2d6'", [[1, "'2d6'"], [2, "wolves"]]], 1 / 2),
    (["table(d2, @1)", [[1, "sword"], [2, 0]], [["sword", "d8"]]], 9 / 4),
    (["table(d2, d4, @1)", [[None, "1-3", 4], [1, 0, 8], [2, 4, 16]]], 36 / 8),
)


@pytest.mark.parametrize(("roll", "values", "mean"), MEANS)
def test_meaning(roll, values, mean):
    assert xldice.DICE_MEAN(roll, *values) == pytest.approx(mean, rel=1e-11)
    assert fit.against_exact(roll, 1000, 1, *values) > fit.UNLIKELY


def chain(length, last):
    return [[f"r{at}_", f"r{at + 1}_+r{at + 1}_"] for at in range(length)] + [[f"r{length}_", last]]


REFUSALS = rows(
    *(([f"{call}(if(d2=1, 2d6, 3d6))"], "#VALUE!", "pool(") for call in ("size", "unique")),
    (["only(2d6+1, >=4)"], "#VALUE!", "total"),
    (["ifs(d2=1, 1, d2=1, 2)"], "#VALUE!", "ifs"),
    (["let f(n) = if(n=0, 0, f(n+1)); f(d2-1)"], "#NUM!", ""),
    (["let f() = 1+f(); f()"], "#NUM!", "never ends"),
    (["let b=1; a", [["a", "b"], ["c", 1]]], "#VALUE!", '"b"'),
    (["d{@1}+hit", [["hit", 0.5], ["miss", 0.5]]], "#VALUE!", "hit"),
    (["a", [["a", 1], ["b", 2], ["A", 3]]], "#VALUE!", "twice"),
    (["swing", [["other", 1], ["swing", "2d6+"]]], "#VALUE!", '"swing", at row 2, column 2'),
    (["d20>=crit", [["crit", "19-20"]]], "#VALUE!", "subtract"),
    (["table(d2, @1)", [[1, "2–12"], [2, 0]]], "#VALUE!", "subtract"),
    (["damge", [["damage", "d6"]]], "#VALUE!", "Did you mean damage"),
    (["(hit: d6)+1"], "#VALUE!", "record"),
    (["(hit: d6)"], "#VALUE!", "hit"),
    ([f"3{HIT}.hti"], "#VALUE!", "Did you mean 'hit'"),
    (["(hit: d6, surge: 1).block"], "#VALUE!", "hit, surge"),
    ([f"count(3{HIT}, 'crit')"], "#VALUE!", "crit"),
    ([f"3{HIT}ro('crit').hit"], "#VALUE!", "crit"),
    *(([use.format(f"3{HIT}")], "#VALUE!", "no order") for use in ("{}kh2.hit", "max({})", "run({})", "nth({}, 1)")),
    (["nth(3d6, 0)"], "#NUM!", "at least 1"),
    (["draw(4, 3d6)"], "#NUM!", "4"),
    (["draw(7, deck(d6))"], "#NUM!", "7"),
    (["table(d6, @1)", [["1-2", 1], ["4-6", 2]]], "#N/A", "3"),
    (["table(d6, @1)", [["1-3", 1], ["3-6", 2]]], "#VALUE!", "overlap"),
    (["table(d6, @1)", [[datetime.date(2026, 1, 3), 1], ["4-6", 2]]], "#VALUE!", "date"),
    (["table(d6, @1)", [[46025, 1], ["4-6", 2]]], "#VALUE!", "date"),
    # Bad input
    (["a", [["a", "b+1"], ["b", "a+1"]]], "#NUM!", "never ends"),
    (["a+0", [["let a", "b"], ["let b", "a"]]], "#NUM!", "itself"),
    (["r1_", [[f"r{at}_", at] for at in range(10_000)]], "#NUM!", f"{limits.RULE_ROWS:,}"),
    (["r0_", [[f"r{at}_", f"r{at + 1}_+1"] for at in range(1_000)]], "#VALUE!", f"{limits.NESTING} deep"),
    (["r0_+0", chain(60, "d6")], "#NUM!", "written out"),
    ([f"({','.join(f'f{at}_:1' for at in range(1_000))}).f1_"], "#NUM!", f"{limits.RECORD_FIELDS} fields"),
    (["size(deck(d1000000000))"], "#NUM!", f"{limits.DECK_CARDS:,} cards"),
    (["deck(d{'a':999999999, 'b':1}).b"], "#NUM!", f"{limits.DECK_CARDS:,} cards"),
)


@pytest.mark.parametrize(("roll", "values", "code", "mention"), REFUSALS)
def test_refusal(roll, values, code, mention):
    assert mention in refusal(code, xldice.DICE_MEAN, roll, *values)
    if "f(n+1)" not in roll:
        assert mention in refusal(code, xldice.DICE_ESTIMATE, roll, 1000, 1, *values)


def test_an_argument_that_calls_itself_is_rolled_once():
    coin = "let coin() = let r=d3; if(r=3, coin(), r); "
    assert [row[:2] for row in xldice.DICE_DIST(coin + "let square(x)=x*x; square(coin())")] == [
        [1, pytest.approx(0.5)],
        [4, pytest.approx(0.5)],
    ]


def test_an_infinite_mean_is_refused():
    refusal("#NUM!", xldice.DICE_MEAN, "repeat(s=1, s*2, d2=1)")
    refusal("#NUM!", xldice.DICE_MEAN, "let f() = if(d2=1, 1, 2*f()); f()")


def test_values_sweep_beside_a_rule_table():
    assert_same(xldice.DICE_PROB("hits(@2)", [["hits(ac)", "d20>=ac"]], [[11, 16]]), [[0.5, 0.25]])
    assert_same(xldice.DICE_PROB("if(d20>=16,'hit','miss')=@1", [["hit", "miss"]]), [[0.25, 0.75]])


def test_rolls_are_compared_by_their_rules():
    rules = [["dagger", "d2"], ["club", 2]]
    assert_same(xldice.DICE_VERSUS("dagger", "club", rules), [[0, 0.5, 0.5]])
    compared = xldice.DICE_COMPARE([["Light", "dagger"], ["Heavy", "club"]], None, rules)
    assert_same(compared, [["outcome", "Light", "Heavy"], [1, 0.5, 0], [2, 0.5, 1]])


def test_a_record_is_shown_as_text():
    table = xldice.DICE_DIST("d{'2 hit + surge', '-'}")
    assert {outcome: chance for outcome, chance, *_ in table} == {"2 hit + surge": 0.5, "-": 0.5}


def test_a_joint_table_rises_by_the_fields_as_first_written():
    pairs = [(low, high) for low in (1, 2, 3) for high in range(low, 4)]
    expected = [[low, high, Fraction(1 + (low < high), 9)] for low, high in pairs]
    assert_same(xldice.DICE_JOINT("let p=2d3; (low: min(p), high: max(p))"), [["low", "high", "chance"], *expected])


@pytest.mark.parametrize(
    ("roll", "mention"),
    [
        ("times(3, s=(hp: 10), s.hp-d6)", "no field 'hp'"),
        ("times(3, s=(hp: 10, mana: 5), (hp: s.hp-s.mana)).hp", "no field 'mana'"),
        ("times(3, s=(hits: 0), s+(hit: d6)).hits", "spell it one way"),
        ("each(x in 3, d6)", "3#"),
        ("nth(2, 4d6)", "the dice first"),
        (f"size(cancel(3{HIT}, 2d{{'evade','blank'}}))", "'evade' does not cancel 'hit'"),
        ("only(4d6,>=5)>=2", "size(only(4d6,>=5))>=2"),
        (f"3{HIT}='hit'", f"count(3{HIT},'hit')"),
    ],
)
def test_a_fair_reading_that_may_not_be_meant_gets_a_caution(roll, mention):
    assert xldice.DICE_DIST(roll)
    assert mention in xldice.DICE_CHECK(roll)
