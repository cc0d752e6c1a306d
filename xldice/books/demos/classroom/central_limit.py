"""The mean of several rolls of a skewed die: simulated, exact, and as the normal curve has it."""

from typing import Any

from openpyxl import Workbook
from openpyxl.chart import LineChart, Reference, Series

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Bars
from xldice.books.demos.classroom.lesson import CHART, NUMBER, SEED, WORKING, Lesson, Setting
from xldice.books.demos.page import Rule

_BARS = 31
# Every whole number up to 10 divides it, so gaps that are such fractions of the least gap become whole.
_PARTS = 2520
_SETTINGS = [
    Setting("n", 5, 1, 200, "How many rolls make one sample."),
    Setting("Samples", 5000, 2, 100_000, "How many samples are simulated."),
]
_RULES = [
    Rule("die", "d{1,1,1,2,3,6}", "A skewed die: its faces are in the braces."),
    Rule("average", "mean(n#die)", "What is charted: the mean of n rolls."),
]


def add(book: Workbook) -> None:
    question = (
        "One roll of this die is lopsided. How many rolls does it take for their mean to follow the normal curve?"
    )
    page = Lesson(book, "Central limit", question, _SETTINGS, _RULES)
    samples = page.setting["Samples"]
    roll, run = f'"average",{page.rules}', f'"average",{samples},{SEED},{page.rules}'
    mean = page.work("mean", f"DICE_MEAN({roll})", "The exact mean of the average")
    stdev = page.work("stdev", f"DICE_STDEV({roll})", "Its exact standard deviation")
    # Each is a column of outcomes and a column of their shares.
    tables = [
        (f"INDEX(DICE_SIM({run}),0,1)", f"INDEX(DICE_SIM({run}),0,3)"),
        (f"INDEX(DICE_DIST({roll}),0,1)", f"INDEX(DICE_DIST({roll}),0,2)"),
    ]
    bars = page.counted("F", _BARS, "Bar")
    start, width = _bins(page, roll, bars, mean, stdev)
    middles = page.column("G", _BARS, "Middle", f"{start}+({bars}-0.5)*{width}")
    low, high = f"{start}+({bars}-1)*{width}", f"{start}+{bars}*{width}"
    shown = []
    for letter, header, (outcomes, shares) in zip("HI", ("Simulated", "Exact"), tables, strict=True):
        inside = f"1*(INT((TRANSPOSE({outcomes})-{start})/{width})+1={bars})"
        shown.append(page.column(letter, _BARS, header, f"MMULT({inside},{shares})", style.CHANCE))
    area = f"NORMSDIST(({high}-{mean})/{stdev})-NORMSDIST(({low}-{mean})/{stdev})"
    normal = page.column("J", _BARS, "Normal", f"IF({stdev}>0,{area},NA())", style.CHANCE)
    labels = page.column("K", _BARS, "Label", f'IFERROR(FIXED({middles},MAX(0,1-INT(LOG10({width})))),"")')
    # An outcome that is just two standard deviations out is not beyond them, however it was rounded.
    far = page.work("far", f"2*{stdev}+1E-12*(ABS({mean})+{stdev})", "Two standard deviations")
    tail = f"IF({stdev}>0,NORMSDIST(-2),NA())"
    below, above = (
        [*(f"SUM(({sign}({outcomes}-{mean})>{far})*{shares})" for outcomes, shares in tables), tail]
        for sign in ("-", "")
    )
    outside = f"NORMSDIST(({start}-{mean})/{stdev})+NORMSDIST(({mean}-{start}-{_BARS}*{width})/{stdev})"
    estimate = f"DICE_ESTIMATE({run})"
    page.beside(
        ["Simulated", "Exact", "Normal"],
        ("Mean of the averages", NUMBER, [f"INDEX({estimate},1,1)", mean, mean]),
        ("Standard deviation (SD) of the averages", NUMBER, [f"INDEX({estimate},1,4)*SQRT({samples})", stdev, stdev]),
        ("Over 2 SD below the mean", style.CHANCE, below),
        ("Over 2 SD above the mean", style.CHANCE, above),
        ("Off the ends of the chart", style.CHANCE, [*(f"ROUND(1-SUM({each}),12)" for each in shown), outside]),
    )
    page.keep_small("K26:M27")
    page.refusals(roll, ",".join(shown), (f"{stdev}=0", '"This average never varies, so it has no normal curve."'))
    page.headlines(
        style.CHANCE,
        ("K29", "of the simulated averages are over 2 SD above the mean"),
        ("L29", "is the exact chance. The normal curve says 2.28%"),
    )
    page.things_to_try(
        "Set n to 1, 2, 10, 30 and 200. The shape turns into a bell, but the two tails are slow to even out.",
        "Type d6 as the die, which needs few rolls. Then type d20=20, a rare event, which needs very many.",
    )
    drawn = [Bars("Simulated", page.ref(shown[0]), style.GOLD), Bars("Exact", page.ref(shown[1]), style.BLUE)]
    x, y = Axis("The average of a sample"), Axis("Chance", "0%", 0)
    chart = charts.columns(page, CHART, "Averages beside the normal curve", x, y, page.ref(labels), drawn)
    _add_curve(page, chart, normal)


def _bins(page: Lesson, roll: str, bars: str, mean: str, stdev: str) -> tuple[str, str]:
    """The cells of the first bar's left edge and of a bar's width.

    Outcomes lie on a lattice. Every bar takes as many of its points, with edges halfway between two of them.
    Otherwise some bars would hold one point more than their neighbours, and the bell would have teeth.
    """
    outcomes = f"INDEX(DICE_DIST({roll}),0,1)"
    least = page.work("least", f"MIN({outcomes})", "The least outcome")
    lowest = page.column("L", _BARS, "Low outcomes", f"IFERROR(SMALL({outcomes},{bars}),{least})")
    second = f"L{WORKING + 2}"
    gap = page.work("gap", f"IF({second}>{least},{second}-{least},1)", "From there to the next")
    parts = page.column("M", _BARS, "In parts", f"ROUND(({lowest}-{least})/{gap}*{_PARTS},0)", style.WHOLE)
    step = page.work("step", f"{gap}*GCD({parts},{_PARTS})/{_PARTS}", "Outcomes are whole steps apart")
    left = page.work("left", f"MIN({mean}-3*{stdev},{_percentile(page, 0.001)})", "The chart must reach down to here")
    right = page.work("right", f"MAX({mean}+3*{stdev},{_percentile(page, 0.999)})", "And up to here")
    width = page.work("width", f"{step}*(INT((({right}-{left})/{step}+1)/{_BARS})+1)", "Of a bar: whole steps")
    steps = f"INT((({left}+{right}-{_BARS}*{width})/2-{least})/{step}+1E-6)+0.5"
    return page.work("start", f"{least}+({steps})*{step}", "Of the first bar: between two steps"), width


def _percentile(page: Lesson, share: float) -> str:
    return f'DICE_PERCENTILE("average",{share},{page.rules})'


def _add_curve(page: Lesson, columns: Any, values: str) -> None:
    """Draws a line over a column chart."""
    series = Series(Reference(range_string=page.ref(values)), title="Normal curve")
    series.smooth, series.marker.symbol = False, "none"
    series.graphicalProperties.line.solidFill = style.INK
    series.graphicalProperties.line.width = 22_000
    curve = LineChart()
    curve.series.append(series)
    curve.x_axis, curve.y_axis, series.cat = columns.x_axis, columns.y_axis, columns.series[0].cat
    columns.x_axis.tickLblSkip = 3
    columns += curve
