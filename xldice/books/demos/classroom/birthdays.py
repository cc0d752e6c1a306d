"""The chance that some of a class share a birthday, and the least class for which it passes a half."""

from collections.abc import Callable

from openpyxl import Workbook

from xldice.books.demos import charts, style
from xldice.books.demos.charts import Axis, Line
from xldice.books.demos.classroom.lesson import CHART, SEED, Lesson, Setting
from xldice.books.demos.page import Rule

_POINTS, _STRETCHED, _DOUBLINGS = 21, 4, 9
_LARGEST = 2**_DOUBLINGS - 1
_SETTINGS = [
    Setting("People", 30, 1, 400, "How many are in your class."),
    Setting("Days", 365, 1, 1000, "How many days the year has."),
    Setting("Alike", 2, 2, 6, "How many must share one day."),
    Setting("Classes", 1000, 1, 20_000, "How many classes of each size are simulated."),
]
_RULES = [
    Rule("birthday", "d(days)", "Every day is as likely as any other."),
    Rule("shared(n)", "match(n#birthday)>=alike", "Among n people, enough have the same day."),
]


def add(book: Workbook) -> None:
    question = "How many people does it take before a shared birthday is more likely than not?"
    page = Lesson(book, "Birthdays", question, _SETTINGS, _RULES)
    size, classes = page.setting["People"], page.setting["Classes"]

    def exact(people: str) -> str:
        return f'DICE_PROB("shared(@3)",{page.rules},{people})'

    def estimate(people: str, place: int) -> str:
        seed = f'{SEED}&" "&{people}'
        return f'INDEX(DICE_ESTIMATE("shared(@3)",{classes},{seed},{page.rules},{people}),1,{place})'

    yours = page.work("yours", exact(size), "The exact chance for your class")
    short = _search(page, exact)
    least = page.work("least", f"IF({short}<{_LARGEST},{short}+1,NA())", "One more passes it")
    stride = f"ROUNDUP(MIN({_LARGEST},2.5*IFERROR({least},{_LARGEST}))/{_POINTS},0)"
    apart = page.work("apart", stride, "From one point of the curve to the next")
    points = page.counted("F", _POINTS, "Point")
    # Most points stay where the curve rises. Only the last few stretch out to a class that is far larger.
    stretch = f"({points}>{_POINTS - _STRETCHED})*({points}-{_POINTS - _STRETCHED})/{_STRETCHED}"
    spread = f"{points}*{apart}+ROUND({stretch}*MAX(0,{size}-{_POINTS}*{apart}),0)"
    people = page.column("G", _POINTS, "People", spread, style.WHOLE)
    curve = page.column("H", _POINTS, "Exact", exact(people), style.CHANCE)
    rolled = page.column("I", _POINTS, "Simulated", estimate("G{row}", 1), style.CHANCE)
    across = page.column("J", 2, "Your class", size, style.WHOLE)
    up = page.column("K", 2, "Marked", f"{{0;1}}*{yours}", style.CHANCE)
    sizes = {"Your class": size, "The least that passes a half": least, "One fewer": f"IF({least}>1,{short},NA())"}
    rows = []
    for row, (label, formula) in enumerate(sizes.items(), 26):
        cell = f"I{row}"
        figures = [*(estimate(cell, place) for place in (1, 2, 3)), exact(cell)]
        rows.append((label, style.HEADLINE_CHANCE, [formula, *figures]))
    page.beside(["People", "Simulated", "95% low", "95% high", "Exact"], *rows)
    page.paint("I26:I28", style.figure(style.WHOLE))
    page.refusals(f'"shared(people)",{page.rules}', f"{yours},{short},{curve},{rolled}")
    page.headlines(
        style.HEADLINE_CHANCE,
        (
            f'IF({short}<{_LARGEST},{least},"over {_LARGEST:,}")',
            "people are the fewest that make it more likely than not",
        ),
        (yours, f'=IFERROR("is the exact chance in your class of "&{size},"")'),
    )
    page.paint("B5", style.ANSWER.but(number=style.WHOLE))
    page.plain_ends("J26:L28")
    # An exact chance rounds to 1 long before a match is certain, so it never reads as 100%.
    for at, first in (("D5", "D5"), ("M26:M28", "M26")):
        page.number_if(at, f"{first}=0", "0%")
    page.things_to_try(
        "Have the class guess first. Then set Alike to 3. For a match with your own birthday, "
        "type count(n#birthday,1)>=1 as the second rule.",
        "Set People to 4 and Days to 7, for a shared weekday. Then type d{1..5:3, 6..7:2} as the birthday, "
        "so that fewer are born at weekends. Uneven days make a match more likely.",
    )
    x = page.ref(people)
    lines = [
        Line("Exact", x, page.ref(curve), style.BLUE, "line"),
        Line("Simulated", x, page.ref(rolled), style.GOLD, "dots"),
        Line("Your class", page.ref(across), page.ref(up), style.INK, "dashes"),
    ]
    charts.lines(page, CHART, "The chance by size of class", Axis("People", least=0), charts.ALL_CHANCES, lines)


def _search(page: Lesson, exact: Callable[[str], str]) -> str:
    """The cell of the largest class whose chance does not pass a half. `exact` gives the formula for a class's chance.

    The class is doubled and then bisected, so no far larger class is tried: that may be too much work.
    """

    def passes(people: str) -> str:
        return f"{exact(people)}>0.5+1E-12"

    meaning = "The most so far whose chance does not pass a half"
    short = "0"
    for size in (2**power for power in range(_DOUBLINGS)):
        doubled = f"IF({short}<{size // 2},{short},IF({passes(str(size))},{short},{size}))"
        short = page.work(f"try {size}", doubled, meaning)
    for step in (2**power for power in reversed(range(_DOUBLINGS - 1))):
        more = f"{short}+{step}"
        bisected = f"IF({short}<={step},{short},IF({passes(more)},{short},{more}))"
        short = page.work(f"try {step} more", bisected, meaning)
    return short
