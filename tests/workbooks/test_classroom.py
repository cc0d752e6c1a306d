"""The classroom's lessons against closed forms and enumeration, as stored and after changes in real Calc."""

import itertools
import math
import statistics
from collections import Counter

import openpyxl
from pytest import approx

import xldice
from tests.workbooks import books
from tests.workbooks.books import column, values

NORMAL = statistics.NormalDist()
Z = NORMAL.inv_cdf(0.975)
# From a table of Student's t: 95% with 9 degrees of freedom, and 90% with 3.
T_95_9, T_90_3 = 2.2621571628, 2.3533634348
TWO_D6 = [a + b for a in range(1, 7) for b in range(1, 7)]
GRIME = [[3, 3, 3, 3, 3, 6], [2, 2, 2, 5, 5, 5], [1, 4, 4, 4, 4, 4]]
EFRON = [[4, 4, 4, 4, 0, 0], [3] * 6, [6, 6, 2, 2, 2, 2], [5, 5, 5, 1, 1, 1]]
LARGE, CENTRAL, INTERVALS, BIRTHDAYS, DICE = [
    "Large numbers",
    "Central limit",
    "Intervals",
    "Birthdays",
    "Nontransitive dice",
]


def by_place(changes):
    return {f"{title}!{at}": text for title, typed in changes.items() for at, text in typed.items()}


def shown(calc, folder):
    """The workbook's values as Calc has them now."""
    calc.save(folder / "shown.xlsx")
    return openpyxl.load_workbook(folder / "shown.xlsx", data_only=True)


def retyped(calc, folder, changes):
    """Without saving and reopening, which would hide a value that is wrong only until the next full calculation."""
    for at, text in by_place(changes).items():
        calc.type(at, text) if text else calc.fill(at, [[""]])
    return shown(calc, folder)


def row(sheet, at):
    return values(sheet, at)[0]


def headlines(sheet):
    return [sheet["B5"].value, sheet["D5"].value]


def near(share, chance, trials):
    """Within four standard errors, and one trial more for a rare event."""
    return abs(share - chance) <= 4 * math.sqrt(max(0, chance * (1 - chance)) / trials) + 1 / trials


def check_large_numbers(sheet, rolls, mean, variance):
    trials = len(rolls)
    rows = values(sheet, f"F35:J{34 + min(trials, 600)}")
    assert rows[-1][0] == trials
    for so_far, *drawn in rows:
        band = Z * math.sqrt(variance / so_far)
        assert drawn == approx([statistics.fmean(rolls[:so_far]), mean, mean - band, mean + band])
    rolled = statistics.fmean(rolls)
    assert headlines(sheet) == approx([rolled, mean])
    assert abs(rolled - mean) <= 4 * math.sqrt(variance / trials)
    assert row(sheet, "J26:M26") == approx([rolled, mean, rolled - mean, band])
    assert row(sheet, "J27:M27") == approx([sum(rolls), trials * mean, sum(rolls) - trials * mean, trials * band])


def rolls_of(roll, count, seed):
    return [outcome for (outcome,) in xldice.DICE_ROLLS(roll, count, seed)]


def totals(faces, n):
    chances = {0: 1.0}
    for _ in range(n):
        after = Counter()
        for (total, chance), face in itertools.product(chances.items(), faces):
            after[total + face] += chance / len(faces)
        chances = after
    return chances


def check_central_limit(sheet, faces, n, step):
    """`step` is how far apart the totals lie."""
    chances, mean, stdev = totals(faces, n), statistics.fmean(faces), statistics.pstdev(faces) / math.sqrt(n)
    bars = values(sheet, "G35:J65")
    width = bars[1][0] - bars[0][0]
    assert width * n / step == approx(round(width * n / step))
    for middle, simulated, exact, normal in bars:
        low, high = middle - width / 2, middle + width / 2
        assert (low * n - min(chances)) / step % 1 == approx(0.5)
        assert exact == approx(sum(chance for total, chance in chances.items() if low < total / n < high))
        assert normal == approx(NORMAL.cdf((high - mean) / stdev) - NORMAL.cdf((low - mean) / stdev))
        assert near(simulated, exact, 5000)
    assert sum(bar[2] for bar in bars) == approx(1 - sheet["L30"].value) and sheet["L30"].value < 0.002
    assert sum(bar[3] for bar in bars) == approx(1 - sheet["M30"].value)
    assert row(sheet, "K26:M26") == [approx(mean, abs=4 * stdev / math.sqrt(5000)), approx(mean), approx(mean)]
    assert row(sheet, "K27:M27") == [approx(stdev, rel=0.05), approx(stdev), approx(stdev)]
    for at, sign in (("K28:M28", -1), ("K29:M29", 1)):
        tail = sum(chance for total, chance in chances.items() if sign * (total / n - mean) > 2 * stdev + 1e-9)
        simulated, *rest = row(sheet, at)
        assert near(simulated, tail, 5000) and rest == approx([tail, NORMAL.cdf(-2)])
    assert headlines(sheet) == approx([simulated, tail])


def check_intervals(sheet, faces, n, margin):
    truth, copies, words = statistics.fmean(faces), Counter(faces), ["covers", "too low", "too high"]

    def verdict(sample):
        gap = statistics.fmean(sample) - truth
        return words[0 if abs(gap) <= margin(sample) else 1 if gap < 0 else 2]

    exact = Counter()
    for sample in itertools.combinations_with_replacement(copies, n):
        orders = math.factorial(n) / math.prod(map(math.factorial, Counter(sample).values()))
        exact[verdict(sample)] += orders * math.prod(copies[face] / len(faces) for face in sample)
    samples = [[float(face) for face in text.split(",")] for text in column(sheet, "Q35:Q134")]
    assert all(len(sample) == n and set(sample) <= set(faces) for sample in samples)
    worked = values(sheet, "F35:I134")
    for (_, *figures, word), sample in zip(worked, samples, strict=True):
        assert figures == approx([statistics.fmean(sample), margin(sample)]) and word == verdict(sample)
    for at, covers in (("J35:L134", True), ("M35:O134", False)):
        wanted = {tuple(each[:3]) for each in worked if (each[3] == "covers") == covers}
        assert {tuple(point) for point in values(sheet, at) if point[0] != "#N/A"} == wanted
    seen = Counter(map(verdict, samples))
    for word, (these, more, chance) in zip(words, values(sheet, "K26:M28"), strict=True):
        assert [these, chance] == approx([seen[word] / 100, exact[word]])
        assert near(these, chance, 100) and near(more, chance, 10_000)
    assert headlines(sheet) == approx([seen["covers"] / 100, exact["covers"]])


def two_share(people, days=365):
    return 1 - math.perm(days, people) / days**people


def three_share(people, days=365):
    """Without three alike, some days have a pair, and the rest of the people have a day each."""
    ways = sum(
        math.comb(people, 2 * pairs) * math.prod(range(1, 2 * pairs, 2)) * math.perm(days, people - pairs)
        for pairs in range(people // 2 + 1)
    )
    return 1 - ways / days**people


def check_birthdays(sheet, people, chance, least):
    assert chance(least - 1) <= 0.5 < chance(least)
    assert headlines(sheet) == approx([least, chance(people)])
    curve = values(sheet, "G35:I55")
    assert curve[0][0] < least < curve[-1][0] >= people
    for size, exact, simulated in curve:
        assert exact == approx(chance(size)) and near(simulated, exact, 1000)
    for size, figures in zip((people, least, least - 1), values(sheet, "I26:M28"), strict=True):
        assert [figures[0], figures[4]] == approx([size, chance(size)])
        assert near(figures[1], chance(size), 1000) and figures[2] <= figures[1] <= figures[3]
    assert values(sheet, "J35:K36") == [[people, 0], [people, approx(chance(people))]]


def check_dice(sheet, dice, second=sum):
    """`dice` has the faces in each row that is in use. `second` scores two rolls."""
    best = []
    for top, count, score in ((19, 1, sum), (26, 2, second)):
        scores = {place: [*map(score, itertools.product(faces, repeat=count))] for place, faces in dice.items()}
        wins = {
            (mine, yours): statistics.fmean((a > b) + (a == b) / 2 for a in scores[mine] for b in scores[yours])
            for mine, yours in itertools.permutations(dice, 2)
        }
        exact, simulated = values(sheet, f"G{top}:K{top + 4}"), values(sheet, f"M{top}:Q{top + 4}")
        for mine, yours in itertools.product(range(5), repeat=2):
            if (mine, yours) in wins:
                assert exact[mine][yours] == approx(wins[mine, yours])
                assert near(simulated[mine][yours], wins[mine, yours], 2000)
            else:
                assert {exact[mine][yours], simulated[mine][yours]} <= {None, ""}
        best.append([max(wins[mine, yours] for mine in dice if mine != yours) for yours in dice])
    assert headlines(sheet) == approx([min(replies) for replies in best])
    assert [sheet[f"M{35 + place}"].value for place in dice] == approx(best[0])


def check_first_lessons(book, seed):
    check_large_numbers(book[LARGE], rolls_of("d6", 1000, seed), 3.5, 35 / 12)
    check_central_limit(book[CENTRAL], [1, 1, 1, 2, 3, 6], 5, 1)
    check_intervals(book[INTERVALS], [1, 1, 1, 2, 3, 10], 10, lambda s: T_95_9 * statistics.stdev(s) / math.sqrt(10))
    check_birthdays(book[BIRTHDAYS], 30, two_share, 23)
    check_dice(book[DICE], dict(enumerate(GRIME)))


def test_as_stored():
    book = books.stored("classroom")
    check_first_lessons(book, "class")
    assert book[DICE]["B5"].value == approx(7 / 12)
    assert column(book[DICE], "Q35:Q37") == ["Green v Red", "Red v Blue", "Blue v Green"]
    assert max(column(book[DICE], "O35:O37")) < 0.5


def test_in_calc(running, tmp_path):
    """One test, so that the last two steps can go on from the workbook that is open."""
    for step in (another_seed, other_settings_and_rules, the_smallest_experiments, what_has_no_answer_says_why):
        step(running, tmp_path)


def another_seed(calc, folder):
    seeds = {LARGE: "C11", CENTRAL: "C12", INTERVALS: "C12", BIRTHDAYS: "C14", DICE: "C11"}
    simulated = {LARGE: "G35:G134", CENTRAL: "H35:H65", INTERVALS: "G35:G134", BIRTHDAYS: "I35:I55", DICE: "N35:N37"}
    calc.open(books.path("classroom"))
    book = retyped(calc, folder, {title: {at: "year 9"} for title, at in seeds.items()})
    check_first_lessons(book, "year 9")
    for title, at in simulated.items():
        assert column(book[title], at) != approx(column(books.stored("classroom")[title], at))


def other_settings_and_rules(calc, folder):
    changes = {
        LARGE: {"C10": "50", "C11": "", "C14": "d6!"},
        CENTRAL: {"C10": "40", "C15": "d{0,0,0,4,10}"},
        INTERVALS: {"C10": "4", "C11": "90", "C15": "2d6"},
        BIRTHDAYS: {"C10": "250", "C12": "3"},
        DICE: {"C14": "4 4 4 4 0 0", "C15": "3", "C16": " 6,6, 2,2 ,2,2,", "C17": "5;5;5;1;1;1", "C22": "max(die,die)"},
    }
    books.edited(calc, "classroom", folder, by_place(changes))
    book = shown(calc, folder)
    check_large_numbers(book[LARGE], rolls_of("d6!", 50, "blank"), 4.2, 10.64)
    check_central_limit(book[CENTRAL], [0, 0, 0, 4, 10], 40, 2)
    check_intervals(book[INTERVALS], TWO_D6, 4, lambda s: T_90_3 * statistics.stdev(s) / 2)
    check_birthdays(book[BIRTHDAYS], 250, three_share, 88)
    check_dice(book[DICE], dict(enumerate(EFRON)), max)
    assert book[DICE]["D16"].value == "d{6,6,2,2,2,2}, with mean 3.333"
    assert not any(sheet[at].value for sheet in book for at in ("B4", "B8"))


def the_smallest_experiments(calc, folder):
    changes = {
        LARGE: {"C10": "1", "C14": "5"},
        CENTRAL: {"C10": "1", "C15": "d{1,3,6}"},
        INTERVALS: {"C10": "1", "C16": "z*sigma/sqrt(n)", "C12": "7"},
        BIRTHDAYS: {"C10": "1", "C12": "2", "C11": "2"},
        DICE: {"C15": "", "C17": "", "C18": "3.5"},
    }
    book = retyped(calc, folder, changes)
    check_large_numbers(book[LARGE], [5], 5, 0)
    check_central_limit(book[CENTRAL], [1, 3, 6], 1, 1)
    check_intervals(book[INTERVALS], TWO_D6, 1, lambda _: NORMAL.inv_cdf(0.95) * statistics.pstdev(TWO_D6))
    # Two people and two days is just a half, which does not pass it.
    check_birthdays(book[BIRTHDAYS], 1, lambda people: two_share(people, 2), 3)
    check_dice(book[DICE], {0: EFRON[0], 2: EFRON[2], 4: [3.5]}, max)
    assert not any(sheet[at].value for sheet in book for at in ("B4", "B8"))


def what_has_no_answer_says_why(calc, folder):
    changes = {
        LARGE: {"C14": "d6+"},
        CENTRAL: {"C15": "5"},
        INTERVALS: {"C16": "t*stdev(s)"},
        BIRTHDAYS: {"C11": ""},
        DICE: {"C18": "1 two"},
    }
    book = retyped(calc, folder, changes)
    reasons = ["Refused", "This average never varies", "One roll has no", "Days must be a whole", "The faces of a die"]
    for sheet, reason in zip(book, reasons, strict=True):
        assert sheet["B8"].value.startswith(reason)
        assert headlines(sheet) == ([0, 0] if sheet.title == CENTRAL else ["-", "-"])
    assert [bar for bar in values(book[CENTRAL], "G35:I65") if bar[1] or bar[2]] == [[5, 1, 1]]
    assert book[DICE]["D18"].value.startswith("Type numbers")
