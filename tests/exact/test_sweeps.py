"""A sweep gives what its cells give when each is asked by itself."""

import re
import statistics
from fractions import Fraction
from itertools import product
from math import comb
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import xldice
from tests import generated
from xldice import budget, limits
from xldice.catalogue import answer, reply
from xldice.exact.answers import swept_chances, swept_moments
from xldice.exact.plan import run, sizes

SIZES = [3, 0, 1, 7, 2, 7, 5]
TARGETS = [-1, 0, 1, 2, 2.5, 3, 5, 8, 12, 20, 45]


def grid(event, rows, columns):
    return answer("DICE_PROB", [event, [[row] for row in rows], [columns]])


def test_hits_by_pool_and_target_are_binomial_tails():
    def tail(size, least):
        return Fraction(sum(comb(size, k) * 3**k * 7 ** (size - k) for k in range(least, size + 1)), 10**size)

    sizes = list(range(1, 21))
    assert grid("count(@1d10,>=8)>=@2", sizes, sizes) == [[float(tail(n, k)) for k in sizes] for n in sizes]


@pytest.mark.parametrize("rows", [SIZES, [2, -1, 1.5, 4]])
@pytest.mark.parametrize(
    "event",
    [
        "sum(@1d6)>=@2",
        "sum(@1d6)=@2",
        "sum(@1d6)<>@2",
        "sum(@1d6)<@2",
        "sum(@1d6!)>@2",
        "sum(@1d6)>=@1+@2",
        "sum(@1d@1)<=@2",
        "sum(@1d(d4))>=@2",
        "sum(@1#2d4kh)>=@2",
        "sum(@1d6kh2)>=@2",
        "count(@1d6,>=d6)>=@2",
        "count(@1d6,>=@2)>=2",
        "count(@1d6,>=@1)>=@2",
        "d20/2+@1>=@2",
        "@2<=d20+@1",
        "if(d6>@1,'miss',d6)=@2",
        "let p=@1d6; count(p,6)+match(p)>=@2",
    ],
)
def test_cells_agree_with_single_calls(event, rows):
    for row, found in zip(rows, grid(event, rows, TARGETS), strict=True):
        for target, cell in zip(TARGETS, found, strict=True):
            [[alone]] = answer("DICE_PROB", [event, row, target])
            if isinstance(alone, xldice.DiceError):
                assert (cell.code, str(cell)) == (alone.code, str(alone))
            else:
                assert cell == pytest.approx(alone, rel=1e-12, abs=0), (row, target)


def assert_as_alone(name, roll, rows, columns, *others):
    """Values, errors and cautions. A call shows only its first few cautions."""
    found, cautions = reply(name, [roll, [[row] for row in rows], [columns], *others])
    expected = []
    for row, cells in zip(rows, found, strict=True):
        for column, cell in zip(columns, cells, strict=True):
            [[alone]], raised = reply(name, [roll, row, column, *others])
            expected += raised
            if isinstance(alone, xldice.DiceError):
                assert (cell.code, str(cell)) == (alone.code, str(alone)), (roll, row, column)
            else:
                assert cell == pytest.approx(alone, rel=1e-12, abs=0), (roll, row, column)
    # A call that is refused has no cautions, but a grid keeps those of a cell that was.
    if any(isinstance(cell, xldice.DiceError) for cells in found for cell in cells):
        assert set(expected) <= set(cautions) or len(cautions) == limits.CAUTIONS_OF_A_CALL
    else:
        assert set(cautions) <= set(expected)
        assert len(cautions) == min(len(set(expected)), limits.CAUTIONS_OF_A_CALL)


FUNCTIONS = ["DICE_MEAN", "DICE_STDEV", "DICE_PROB"]
ROLLS = [
    "@1d10kh@2",
    "@1d6ro1dh@2-@2",
    "3-@1dFkl@2",
    "@1d(@2)dl2",
    "@1d6!+@2",
    "@1d6!kh2*@2",
    "@1d6/@2",
    "(@1d4+@2)//2",
    "@1d6>=@2",
    "max(@1d4-@2,0)",
    "if(d20+@1>=@2,@1d6,0)",
    "if(@1>@2,'miss',d6)",
    "let a=d20; if(a=20,4d6+4,if(a>1 and a+@1>=@2,2d6+4,0))",
    "let p=@1d10; count(p,>=@2)-count(p,1)",
    "let p=@1d10; if(count(p,1)>1,-1,count(p,>=@2))",
    "let p=@1d6; count(p,>=@2)+match(p)",
]


@pytest.mark.parametrize("roll", ROLLS)
@pytest.mark.parametrize("name", FUNCTIONS)
def test_grids_that_are_worked_out_as_arrays(name, roll, monkeypatch):
    for module, setting in ((swept_moments, "_FEW_ROWS"), (swept_chances, "_CELLS_FOR_KEEPS"), (run, "_FEW_WAYS")):
        monkeypatch.setattr(module, setting, 2)
    roll = f"0+({roll})>=3" if name == "DICE_PROB" else roll
    assert_as_alone(name, roll, [1, 0, 2, 3, 5, 18], [1, 2, 4, 10])
    assert_as_alone(name, roll, [2, -1, 1.5], [3, 0, 2.5])


@settings(max_examples=25, derandomize=True, deadline=None)
@given(generated.rolls(), st.sampled_from(FUNCTIONS), st.randoms(use_true_random=False))
def test_generated_grids(roll, name, random):
    roll = re.sub(r"(?<![\d.])[23](?![\d.])", lambda digit: random.choice(["@1", "@2", digit[0]]), roll)
    roll = f"@2+@1*({roll})" if "given" not in roll else f"let u=@1+@2; {roll}"
    with mock.patch.object(swept_moments, "_FEW_ROWS", 1), mock.patch.object(run, "_FEW_WAYS", 2):
        assert_as_alone(name, f"{roll}>=4" if name == "DICE_PROB" else roll, [2, 1, 3], [1, 2, 3])


@pytest.mark.parametrize("target", ["2", "@2-3", "@1/2"])
def test_a_named_pool_by_size_is_read_in_batches(target, monkeypatch):
    monkeypatch.setattr(sizes, "_BATCH_ROWS", 10)
    event = f"(let p=@1d10; count(p,>=@2)-count(p,1))>={target}"
    assert_as_alone("DICE_PROB", event, [3, 1, 2, 0, 8, 20], [2, 7, 9])


def test_cells_that_are_worked_out_together_are_charged_little():
    with budget.Budget(limits.SWEEP_WORK) as spent:
        cells = xldice.DICE_PROB("d20+@1>=@2", [[bonus] for bonus in range(100)], [list(range(100))])
    assert cells[5][15] == pytest.approx(0.55)
    assert spent.allowed - spent.left < 100 * 100 * 3000


def test_keeps_by_listing_every_roll():
    sizes = [1, 2, 3, 4, 5]
    for name, measure in (("DICE_MEAN", statistics.mean), ("DICE_STDEV", statistics.pstdev)):
        found = answer(name, ["@1d4kh@2", [[size] for size in sizes], [sizes]])
        for size, keep in product(sizes, sizes):
            totals = [sum(sorted(dice)[::-1][:keep]) for dice in product(range(1, 5), repeat=size)]
            assert found[size - 1][keep - 1] == pytest.approx(measure(totals), rel=1e-15)
