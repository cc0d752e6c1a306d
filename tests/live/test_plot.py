import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import xldice
from xldice import limits
from xldice.errors import TooBig
from xldice.live import axes, bet, speed
from xldice.live.plot import plot
from xldice.live.readouts import readouts
from xldice.live.run import Run
from xldice.live.session import State

MEAN, STDEV = -17 / 216, math.sqrt(57815 / 46656)
UNITS = {"thousands": 1e3, "millions": 1e6, "billions": 1e9, "trillions": 1e12}


def after(bets, roll=None, seed="7"):
    played = bet.on_roll(roll) if roll else bet.carnival()
    run = Run(played.roll, seed)
    run.play(bets)
    return run.standing(), bet.exact_moments(played.roll, limits.SECOND)


def labelled(axis):
    """The ticks, as someone would read them from the title and labels."""
    unit = axis.title.partition("(")[2].strip(")× ")
    scale = UNITS.get(unit) or float(unit or 1)
    return [float(label.replace("−", "-").replace(",", "")) * scale for label in axis.labels]


def read(axis, places):
    first, *_, last = labelled(axis)
    return first + places * (last - first)


def test_both_lines_read_off_their_axes_as_the_cells_of_carnival_sim():
    drawn = plot(*after(500))
    bets, earnings, per_bet, _ = np.array(xldice.CARNIVAL_SIM(500, 7)).T
    assert read(drawn.bottom, drawn.earnings.across) == pytest.approx([0, *bets])
    assert read(drawn.left, drawn.earnings.up) == pytest.approx([0, *earnings], abs=1e-9)
    assert read(drawn.bottom, drawn.per_bet.across) == pytest.approx(bets)
    assert read(drawn.right, drawn.per_bet.up) == pytest.approx(per_bet, abs=1e-9)
    assert read(drawn.right, drawn.mean.up) == pytest.approx([MEAN, MEAN])


def test_the_drawn_line_of_a_long_run_keeps_its_highest_and_lowest_earnings():
    drawn = plot(*after(150_000, "d{-1,1}"))
    earnings = np.cumsum([0, *np.ravel(xldice.DICE_ROLLS("d{-1,1}", 150_000, 7))])
    bets, shown = read(drawn.bottom, drawn.earnings.across), read(drawn.left, drawn.earnings.up)
    assert len(shown) <= 1004
    assert shown == pytest.approx(earnings[bets.round().astype(int)], abs=1e-6)
    assert [shown.min(), shown.max(), shown[-1]] == pytest.approx([earnings.min(), earnings.max(), earnings[-1]])


def test_the_band_is_196_standard_errors_each_side_of_the_mean():
    drawn = plot(*after(100))
    off = read(drawn.right, drawn.band.up) - MEAN
    assert abs(off) == pytest.approx(1.96 * STDEV / np.sqrt(read(drawn.bottom, drawn.band.across)), rel=1e-4)
    assert (off > 0).sum() == (off < 0).sum()


def test_about_one_run_in_twenty_ends_outside_the_band():
    states = (State(*after(400, seed=str(seed)), False, 0, None, "") for seed in range(400))
    notes = [readouts(state).per_bet.note for state in states]
    assert set(notes) == {"inside the 95% band", "outside the 95% band"}
    assert 8 <= notes.count("outside the 95% band") <= 34


def test_the_right_axis_closes_in_on_the_mean():
    rights = [plot(*after(bets)).right for bets in (100, 10_000, 1_000_000)]
    assert all(axis.low < MEAN < axis.high for axis in rights)
    wide, closer, closest = (axis.high - axis.low for axis in rights)
    assert wide > 4 * closer > 16 * closest


@pytest.mark.parametrize(
    ("bets", "title", "last"),
    [
        (0, "Bets", "10"),
        (900, "Bets", "1,000"),
        (45_000, "Bets (thousands)", "50"),
        (10**6, "Bets (millions)", "1.0"),
        (24 * 10**8, "Bets (billions)", "2.5"),
    ],
)
def test_the_units_follow_the_numbers(bets, title, last):
    axis = axes.for_bets(bets)
    assert (axis.title, axis.labels[-1]) == (title, last)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2).map(sorted))
def test_an_axis_covers_its_numbers_and_its_labels_are_true(ends):
    axis = axes.covering("Earnings", *ends)
    assert all(-0.02 < place < 1.02 for place in axis.places(np.array(ends)))
    assert axis.places(np.array(labelled(axis))) == pytest.approx(np.linspace(0, 1, 7), abs=1e-3)


def test_decimal_wins_add_up_exactly():
    standing, moments = after(1000, "d{0.1,-0.35}")
    wins = np.ravel(xldice.DICE_ROLLS("d{0.1,-0.35}", 1000, 7))
    assert standing.earnings == sum(Fraction(str(win)) for win in wins)
    assert readouts(State(standing, moments, False, 0, None, "")).mean == ("−0.125000", "−1/8")


def test_earnings_past_a_float_are_refused():
    with pytest.raises(TooBig, match="too much to plot"):
        after(10**6, "d6*" + "9" * 300)


@pytest.mark.parametrize("roll", ["0", "5", "d6-d6", "d6/1000000000000", "d6+1000000000000000000", "d6*" + "9" * 290])
def test_odd_bets_stay_on_the_chart(roll):
    drawn = plot(*after(300, roll))
    assert all(-0.02 < place < 1.02 for place in [*drawn.earnings.up, drawn.per_bet.up[-1], *drawn.mean.up])


def test_the_rate_is_that_of_the_latest_redraws():
    rate = speed.Rate()
    for second in range(10):
        rate.mark(second, second * 5)
    assert rate.per_second == 5
    for second in range(10, 14):
        rate.mark(second, second * 700)
    assert rate.per_second == 700
    rate.restart()
    rate.mark(1000, 10_000)
    rate.mark(1000.5, 10_001)
    assert rate.per_second == 2
