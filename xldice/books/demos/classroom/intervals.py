"""A hundred confidence intervals drawn against the true mean, beside the exact chance that one covers it."""

from openpyxl import Workbook
from openpyxl.chart.data_source import NumDataSource, NumRef
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.drawing.line import LineProperties

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.classroom.lesson import CHART, SEED, WORKING, Lesson, Setting
from xldice.books.demos.page import Rule

_SAMPLES, _LONG_RUN = 100, 10_000
_SETTINGS = [
    Setting("n", 10, 1, 50, "How many rolls make one sample."),
    Setting("Confidence", 95, 50, 99, "In percent. It sets t (Student's) and z (normal)."),
]
_RULES = [
    Rule("die", "d{1,1,1,2,3,10}", "A skewed die: its faces are in the braces."),
    Rule("margin(s)", "t*stdev(s)/sqrt(n)", "Each way from the mean of a sample s."),
]
_TOO_BIG = "The exact coverage is too much work for this die: lower n, or go by the simulation under the chart."
_TOO_FEW = "One roll has no standard deviation and no t: raise n, or make the margin z*sigma."


def add(book: Workbook) -> None:
    question = "Each sample gives a confidence interval for the die's mean. How many of them really cover it?"
    page = Lesson(book, "Intervals", question, _SETTINGS, _RULES)
    n, confidence = page.setting.values()
    die = f'"die",{page.rules}'
    truth = page.work("truth", f"DICE_MEAN({die})", "The die's exact mean")
    sigma = page.work("sigma", f"DICE_STDEV({die})", "Its exact standard deviation")
    page.work("t", f'IFERROR(TINV(1-{confidence}/100,{n}-1),"")', "Student's multiplier")
    page.work("z", f"NORMSINV(0.5+{confidence}/200)", "The normal multiplier")
    slack = page.work("slack", f"1E-12*(ABS({truth})+{sigma})", "An end on the truth covers, however it was rounded")
    rules = f"{page.rules},{truth.replace('C', 'B')}:{slack}"
    numbers = page.counted("F", _SAMPLES, "Sample")
    rolls = _samples(page)
    means = page.column("G", _SAMPLES, "Mean", f'DICE_MEAN("mean(pool("&{rolls}&"))")')
    margins = page.column("H", _SAMPLES, "Margin", f'DICE_MEAN("margin(pool("&{rolls}&"))",{rules})')
    verdict = f'IF(ABS({means}-{truth})<={margins}+{slack},"covers",IF({means}<{truth},"too low","too high"))'
    verdicts = page.column("I", _SAMPLES, "Verdict", verdict)
    covers = "abs(mean(s)-truth)<=margin(s)+slack"
    events = {
        "covers": covers,
        "too low": f"mean(s)<truth and not ({covers})",
        "too high": f"mean(s)>=truth and not ({covers})",
    }
    rows = []
    for word, event in events.items():
        roll = f'"let s=n#die; {event}"'
        estimate = f"DICE_ESTIMATE({roll},{_LONG_RUN},{SEED},{rules})"
        exact = f"DICE_PROB({roll},{rules})"
        figures = [
            f'SUM(1*({verdicts}="{word}"))/{_SAMPLES}',
            f"INDEX({estimate},1,1)",
            # A refusal takes seconds, so the misses are not tried after one.
            exact if word == "covers" else f"IF(ISNUMBER(M26),{exact},NA())",
        ]
        rows.append((f"The interval {word if word == 'covers' else f'is {word}'}", style.CHANCE, figures))
    page.beside([f"These {_SAMPLES}", f"{_LONG_RUN:,} more", "Exact"], *rows)
    note = "Rules may use t, z, n, and sigma, the die's standard deviation. Each sample's rolls are listed below."
    page.text("F29", note, style.NOTE)
    page.refusals(
        f'"die+margin(n#die)",{page.rules},{{"t",2;"z",2;"sigma",1;"truth",0}}',
        margins,
        (f"AND({n}=1,ISNUMBER({truth}),ISERROR(SUM({margins})))", f'"{_TOO_FEW}"'),
        ("AND(ISNUMBER(L26),NOT(ISNUMBER(M26)))", f'"{_TOO_BIG}"'),
    )
    page.headlines(
        style.ROUGH_PERCENT,
        ("K26", f"of these {_SAMPLES} intervals cover the true mean"),
        ("M26", f'=IFERROR("is the exact coverage, where "&{confidence}&"% is claimed","")'),
    )
    page.things_to_try(
        "A sample with no 10 in it has a low mean and a small margin, so it nearly always misses. "
        "Set n to 30, or type d6 as the die.",
        "Type z*sigma/sqrt(n) as the margin, as if the die's standard deviation were known.",
    )
    _chart(page, numbers, means, margins, verdicts, truth)


def _samples(page: Lesson) -> str:
    """Lists each sample's rolls from low to high, as `pool` takes them. Gives the range of the lists."""
    tally = f'DICE_SIM("die",{page.setting["n"]},{SEED}&" "&F{{row}},{page.rules})'
    joined = f'_xlfn.TEXTJOIN("",TRUE,REPT(";"&INDEX({tally},0,1),INDEX({tally},0,2)))'
    # The notation wants decimal points, also where the spreadsheet writes commas.
    listed = f'SUBSTITUTE(SUBSTITUTE(MID({joined},2,9999),",","."),";",", ")'
    rolls = page.column("Q", _SAMPLES, "Its rolls", listed)
    page.paint(rolls, style.PLAIN.but(indent=1))
    return rolls


def _chart(page: Lesson, numbers: str, means: str, margins: str, verdicts: str, truth: str) -> None:
    """Each colour has a point for every sample. One of the other colour repeats a point, which draws nothing extra."""
    lines, reaches = [], []
    for letters, name, test, colour in (("JKL", "Covers", "=", style.BLUE), ("MNO", "Misses", "<>", style.ORANGE)):
        ours = f'{verdicts}{test}"covers"'
        picks = page.column(letters[0], _SAMPLES, name, f"IF({ours},{numbers},MATCH(1,1*({ours}),0))", style.WHOLE)
        middles = page.column(letters[1], _SAMPLES, "Mean", f"LOOKUP({picks},{numbers},{means})")
        reaches.append(page.column(letters[2], _SAMPLES, "Margin", f"LOOKUP({picks},{numbers},{margins})"))
        lines.append(Line(name, page.ref(picks), page.ref(middles), colour, "dots"))
    level = page.column("P", _SAMPLES, "Truth", f"{truth}+0*{numbers}")
    true_mean = Line("The true mean", page.ref(numbers), page.ref(level), style.INK, "line")
    # Calc leaves no room for error bars, so an unseen line runs from the lowest end to the highest.
    lowest = page.work("lowest", f"MIN({means}-{margins})", "The lowest end of an interval")
    highest = page.work("highest", f"MAX({means}+{margins})", "The highest")
    first_two = f"F{WORKING + 1}:F{WORKING + 2}"
    ends = f"{lowest}:{highest}".replace("$", "")
    room = Line("Room", page.ref(first_two), page.ref(ends), style.WHITE, "line")
    x = Axis("Sample", least=0, most=_SAMPLES + 1)
    chart = charts.lines(page, CHART, "An interval from each sample", x, Axis("Mean"), [*lines, true_mean, room])
    charts.drop_from_legend(chart, 3)
    chart.series[3].graphicalProperties = GraphicalProperties(ln=LineProperties(noFill=True))
    for series, line, reach in zip(chart.series, lines, reaches, strict=False):
        source = NumDataSource(NumRef(page.ref(reach)))
        stroke = GraphicalProperties(ln=LineProperties(solidFill=line.colour, w=19_000))
        series.errBars = ErrorBars("y", "both", "cust", noEndCap=True, plus=source, minus=source, spPr=stroke)
        series.marker.size = 4
