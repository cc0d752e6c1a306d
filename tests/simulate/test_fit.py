"""The two engines share only the tree, so their agreement is evidence for both."""

import numpy as np
import pytest
from hypothesis import assume, given, settings

import xldice
from tests.generated import rolls
from tests.simulate.fit import UNLIKELY, against_exact, by_outcome, p_value, tally
from xldice import DiceError
from xldice.simulate import batching, sizes
from xldice.simulate.bits import Bits

# Between them these take every path through the simulator.
CHOSEN = [
    *["d6", "3d6", "9d4>6d6", "4dF", "d%", "200d6", "2d300", "0d6", "3d{0,1,1,2}", "2d{1:0.3,5:0.7}", "3d{0.5,1.25,2}"],
    *["d{1:100000,2:50001,3:3}", "(d4)d6", "(d40-1)d4", "2d(d4+2)", "2d(d4+2)ro1", "(d3)d(d6+1)!", "6#4d6kh3"],
    *["2d6ro<=2", "d4rr1rr4", "3d6min3max5", "d6ro1min3rr3", "d6min2.5ro<=3", "2d6ro(d6)", "d6rr6!", "d6max4!"],
    *["d6!", "2d6!!", "2d6!p", "d6!(>=5)", "2d6!1", "3d4!kh2", "3d4!pkl2", "3d4!!kh2", "3d6!cs>=5", "3d4!pcs3"],
    *["2d{0.5,1,2}!", "4d6kh3", "4d6kl1", "5d6dh1dl1", "4d6kh(d5-1)", "3d6kh5", "3d6dl5", "80d6kh40", "6d300kh2"],
    *["10d10cs>=8", "count(4d6,>=d6)", "count(4#2d6,7)", "count(3d6,>2.5)", "max(3d6)", "min(3d{0.1,0.2,7})"],
    *["match(6d20)", "match(20d6)", "match(70d100)", "match(4d4!)", "sets(5d6,2)", "sets(12d4,d4)", "sets(70d40,4)"],
    *["run(5d6)", "run(8d10)", "run(5d{1,2,3,100,101,200})", "wins(3d6,2d6)", "wins((d3)d6,(d2)d8)", "{2d6,d12}kh1"],
    *["pool(3d6,2d8)kh2", "pool(d4,d6,(d2)d8,1.5)dl1", "(6#4d6kh3)dl1", "draw(3,d10)", "draw(d3,d(d3+3))"],
    *["count(draw(7,d{1:4,0:56}),1)", "match(draw(5,d{1..13:4}))", "count(draw(300,d{1:10,0:990}),1)"],
    *["let p=4d6; max(p)-min(p)+count(p,6)", "let p=(d4)d6; let q=(p)kh2; q-p", "max(let n=d3; (n)d6)"],
    *["let x=d6; (x)#(d4*x)", "let p=2d6; p given max(p)=6", "let p=(d3)d6; let x=d4; p+x given match(p)=2 or x=1"],
    *["d6/d4", "(d10-5)//d3", "mod(d20-10,d{-3,4})", "round(d9/2-2)", "abs(d6-d6)", "d6>3 and d6>2 or not d4=1"],
    *["if(d20=20,'crit',if(d20>10,2d6,'miss'))", "if(d2=1,'a','b')=if(d3=1,'A',0)", "if(d2=1,d6/2,d4)"],
    *["steps(hp=8,hp-if(d27<=10,d6,0),hp<=0)", "steps(s=0,d100,s=1)", "steps(s=20,d(s),s=1)"],
    *["repeat(s=7,s+2*d2-3,s=0 or s=20)", "let goal=d6; steps(s=0,d20,s=goal)", "repeat(s=0,s+d3/2,s>2)"],
    *["repeat(s='go',if(d3=1,'go',if(d2=1,'won',0)),s<>'go')", "repeat(s=0,s+steps(t=0,d3,t=1),s>=5)"],
    *["steps(s=0,s+d6,s>=700)", "steps(s=0,s,d4=1)"],
]


@pytest.mark.parametrize("roll", CHOSEN)
def test_chosen_rolls_fit_the_exact_odds(roll):
    assert against_exact(roll, 2000 if "draw(300" in roll else 20_000) > UNLIKELY


@settings(max_examples=200)
@given(rolls())
def test_generated_rolls_fit_the_exact_odds(roll):
    try:
        chances = by_outcome(xldice.DICE_DIST(roll))
    except DiceError:
        assume(False)
    assert p_value(tally(roll, 4000), chances) > UNLIKELY


@pytest.mark.parametrize("roll", ["lookup(d3,@1)", "lookup(d6,@1,-1)", "lookup(d6,@1,d4)", "lookup(d600/200,@1,0)"])
def test_lookups_fit(roll):
    assert against_exact(roll, 20_000, 1, [[1, 1.5], [2, "jackpot"], [3, 7]]) > UNLIKELY


def test_a_table_as_the_roll_fits():
    table = xldice.DICE(40, 6)
    assert p_value(tally(table, 20_000), by_outcome(table)) > UNLIKELY


@pytest.mark.parametrize("roll", ["40d6", "30d4!cs>=3", "5d6kh2", "let p=3d6; 4#(max(p)+d2)", "draw(4,d9)"])
def test_rolls_too_big_for_the_room_fit(roll, monkeypatch):
    assert sizes.ROOM > 32
    monkeypatch.setattr(batching, "ROOM", 32)
    assert against_exact(roll, 250) > UNLIKELY


def test_the_last_trials_of_a_long_loop_fit():
    """In the first blocks, nearly every trial finishes alone."""
    roll, counts = "repeat(s=10,s+2*d2-3,s=0 or s=40)", {0: 0, 40: 0}
    for seed in range(40):
        for outcome, count in tally(roll, 17, seed).items():
            counts[outcome] += count
    assert p_value(counts, {0: 0.75, 40: 0.25}) > 0.001


def test_trials_are_independent_of_their_neighbours():
    """Several dice come from one lane of bits, a quarter of a block apart."""
    dice = np.array(xldice.DICE_ROLLS("d6", 200_000, 1)).ravel()
    for apart in (1, 2, 1024, 2048, 4096, 8192, 16384, 32768):
        pairs = np.bincount((dice[apart:] * 6 + dice[:-apart] - 7).astype(int))
        assert p_value(dict(enumerate(pairs.tolist())), dict.fromkeys(range(36), 1 / 36)) > UNLIKELY


def test_the_carnival_game_pays_what_it_should():
    [bets, _, mean, exact_mean] = xldice.CARNIVAL_SIM(4e6, 1)[-1]
    assert exact_mean == pytest.approx(-17 / 216, rel=1e-15)
    assert abs(mean - exact_mean) < 4 * (57815 / 46656 / bets) ** 0.5
    # Two d4 match once in 6 ways of 16 and twice in 1.
    [bets, _, mean, exact_mean] = xldice.CARNIVAL_SIM(1e6, 1, 2, 4, [[1.5, 10]], 2)[-1]
    assert exact_mean == 2 * (6 * 1.5 + 10 - 9) / 16
    assert abs(mean - exact_mean) < 0.025


@pytest.mark.parametrize("roll", ["d6", "3d6", "4d6kh3", "d6!", "count(3d6,6)", "3d6>2d10"])
def test_a_biased_die_fails(roll, monkeypatch):
    fair = Bits.dice

    def loaded(bits, faces, count, first=0):
        """A d6 that lands on 6 once in 25 rolls besides its fair share."""
        dice = fair(bits, faces, count, first)
        return np.where(fair(bits, 25, count) == 0, first + 5, dice).astype(dice.dtype) if faces == 6 else dice

    assert against_exact(roll, 20_000) > UNLIKELY
    monkeypatch.setattr(Bits, "dice", loaded)
    assert against_exact(roll, 20_000) < UNLIKELY


def test_even_the_bias_of_a_byte_modulo_6_fails(monkeypatch):
    fair = Bits.dice
    assert against_exact("d6", 1e6) > UNLIKELY
    monkeypatch.setattr(Bits, "dice", lambda bits, faces, count, first=0: fair(bits, 256, count) % faces + first)
    assert against_exact("d6", 1e6) < UNLIKELY
