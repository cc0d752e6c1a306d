"""The running mean of a roll, closing in on its exact mean."""

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.classroom.lesson import CHART, NUMBER, SEED, Lesson, Setting
from xldice.books.demos.page import Rule

_TRACE_ROWS = 600
_SETTINGS = [Setting("Trials", 1000, 1, 1_000_000, "A longer run begins with the shorter one.")]
_RULES = [
    Rule("die", "d6", "Any roll, such as 2d6 or d{1,1,2,9}."),
    Rule("trial", "die", "The number that one trial gives."),
]


def add(book: Workbook) -> None:
    question = "Roll again and again. How fast does the mean so far close in on the exact mean?"
    page = Lesson(book, "Large numbers", question, _SETTINGS, _RULES)
    count = page.setting["Trials"]
    mean = page.work("mean", f'DICE_MEAN("trial",{page.rules})', "The exact mean of one trial")
    stdev = page.work("stdev", f'DICE_STDEV("trial",{page.rules})', "Its exact standard deviation")
    reach = page.work("reach", f"NORMSINV(0.975)*{stdev}", "The band is this over the root of the trials")
    trace = f'DICE_TRACE("trial",{count},{SEED},{page.rules})'
    trials = page.column("F", _TRACE_ROWS, "Trials", f"INDEX({trace},0,1)", style.WHOLE)
    running = page.column("G", _TRACE_ROWS, "Mean so far", f"INDEX({trace},0,3)")
    exact = page.column("H", _TRACE_ROWS, "Exact mean", f"{mean}+0*{trials}")
    low = page.column("I", _TRACE_ROWS, "Band, low", f"{mean}-{reach}/SQRT({trials})")
    high = page.column("J", _TRACE_ROWS, "Band, high", f"{mean}+{reach}/SQRT({trials})")
    last = page.work("last mean", f"INDEX({running},MIN({count},{_TRACE_ROWS}))", "The mean of all the trials")
    page.refusals(f'"trial",{page.rules}', f"{reach},{last}")
    caption = f'=IFERROR("the mean of "&FIXED({count},0)&" simulated "&IF({count}=1,"trial","trials"),"")'
    page.headlines(NUMBER, (last, caption), (mean, "the exact mean"))
    figures = [last, mean, f"({last}-{mean})", f"{reach}/SQRT({count})"]
    page.beside(
        ["Simulated", "Exact", "Gap", "Band, ±"],
        ("The mean", NUMBER, figures),
        ("The total", "#,##0.0", [f"{count}*{figure}" for figure in figures]),
    )
    for at in ("B5", "D5", "J26:M27"):
        page.keep_small(at)
    note = (
        "The band is 1.96 standard errors each way. At any one point of a long run, about 19 runs in 20 are inside it."
    )
    page.text("F28", note, style.NOTE)
    page.things_to_try(
        "Take four times as many trials. The band of the mean halves, but the band of the total doubles: "
        "luck is swamped, and never paid back.",
        "Type die=6 as the trial, for the share of sixes. Or type d6! as the die: on a 6 it rolls again and adds.",
    )
    x = page.ref(trials)
    lines = [
        Line("The band", x, page.ref(high), style.SKY, "dashes"),
        Line("Band, low", x, page.ref(low), style.SKY, "dashes"),
        Line("Exact mean", x, page.ref(exact), style.NAVY, "line"),
        Line("Mean so far", x, page.ref(running), style.ORANGE, "line"),
    ]
    along = Axis("Trials, ten times as many at each mark", style.WHOLE)
    chart = charts.lines(page, CHART, "The running mean and its band", along, Axis("Mean"), lines)
    chart.x_axis.scaling.logBase = 10
    charts.drop_from_legend(chart, 1)
