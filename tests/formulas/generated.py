"""Seeded calls to every spreadsheet function, and a comparison of their results with Calc's.

`python -m tests.formulas.generated [CALLS_A_FUNCTION [SEED]]` prints the differences. The first `soffice` on PATH is
the judge, and a function that it lacks is passed over.

The arguments keep off the points on which Calc departs from Excel. `test_functions.py` covers those. A long run
still meets two: Calc's F density overflows at about 250 degrees of freedom, and its WEEKNUM can give late December
the next year's week 1.
"""

import math
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from tests.calc import office
from tests.formulas.sheets import by_xlsxwriter
from xldice import DiceError
from xldice.books.xlsx.package import Package
from xldice.books.xlsx.reading import Reader
from xldice.formulas import calculate
from xldice.formulas.addresses import Area, area_of, letters
from xldice.formulas.book import Form, Formula
from xldice.formulas.literals import literal

WORDS = ["Orc", "orc", "Élf", "elf", "Elf lord", "dwarf", "Ångström", "zombie", "d6", "3d6", "a*", "ñu", "nu", "Öl"]
ROWS = 8
HEIGHT, WIDTH = 5, 3
"""How much of an array result is compared."""

# What each argument is drawn from, by the names in `Arguments`. `?` starts those that may be left off.
CALLS = {
    "": "PI TRUE FALSE NA",
    "x": """ABS ACOS ACOSH ACOT ACOTH ASIN ASINH ATAN ATANH COS COSH COT COTH CSC CSCH DEGREES EVEN EXP FISHER FISHERINV
        GAMMA GAMMALN GAMMALN.PRECISE GAUSS INT LN LOG10 ODD PHI RADIANS SEC SECH SIGN SIN SINH SQRT SQRTPI TAN TANH
        ERF.PRECISE ERFC ERFC.PRECISE NORMSDIST ISEVEN ISODD NOT""",
    "x x": "ATAN2 MOD QUOTIENT",
    "nonzero x": "POWER",
    "x ? x": "LOG ERF GESTEP",
    "x digits": "ROUND ROUNDUP ROUNDDOWN TRUNC",
    "x step": "CEILING FLOOR",
    "positive step": "MROUND",
    "x ? step flag": "CEILING.MATH FLOOR.MATH",
    "count": "FACT FACTDOUBLE",
    "count count": "COMBIN PERMUT GCD LCM MULTINOMIAL",
    "large count": "COMBINA",
    "nonzero whole whole numbers": "SERIESSUM",
    "x x x": "STANDARDIZE SLN",
    "whole radix ? whole": "BASE",
    "octal radix": "DECIMAL",
    "bits bits": "BITAND BITOR BITXOR",
    "bits digits": "BITLSHIFT BITRSHIFT",
    "signed ? index": "DEC2HEX",
    "hex": "HEX2DEC",
    "octal": "OCT2DEC",
    "hex ? index": "HEX2BIN HEX2OCT",
    "octal ? index": "OCT2BIN OCT2HEX",
    "rate freedom money ? money flag": "FV PV PMT",
    "rate payment loan ? flag flag": "NPER",
    "term payment loan": "RATE",
    "rate mixed ? x": "NPV",
    "chance freedom": "EFFECT NOMINAL CHIINV CHISQ.INV CHISQ.INV.RT T.INV T.INV.2T TINV",
    "positive positive positive": "PDURATION RRI",
    "loan positive term index": "SYD",
    "rate index term money": "ISPMT",
    "x x positive flag": "NORM.DIST NORMDIST",
    "x flag": "NORM.S.DIST",
    "chance": "NORM.S.INV NORMSINV",
    "chance x positive": "NORM.INV NORMINV LOGNORM.INV LOGINV",
    "positive x positive flag": "LOGNORM.DIST",
    "positive x positive": "LOGNORMDIST",
    "positive positive positive flag": "GAMMA.DIST GAMMADIST WEIBULL WEIBULL.DIST",
    "chance positive positive": "GAMMA.INV GAMMAINV BETA.INV BETAINV BETADIST",
    "chance positive positive flag": "BETA.DIST",
    "far freedom": "CHIDIST CHISQ.DIST.RT T.DIST.2T T.DIST.RT",
    "far freedom flag": "CHISQ.DIST",
    "x freedom flag": "T.DIST",
    "far freedom index": "TDIST",
    "positive positive flag": "EXPON.DIST EXPONDIST",
    "far freedom freedom flag": "F.DIST",
    "far freedom freedom": "F.DIST.RT FDIST",
    "chance freedom freedom": "F.INV F.INV.RT FINV",
    "chance positive freedom": "CONFIDENCE CONFIDENCE.NORM CONFIDENCE.T",
    "count far flag": "POISSON POISSON.DIST",
    "count large share flag": "BINOM.DIST BINOMDIST",
    "large share whole ? count": "BINOM.DIST.RANGE",
    "large chance chance": "BINOM.INV CRITBINOM",
    "count index chance flag": "NEGBINOM.DIST",
    "term index chance": "NEGBINOMDIST",
    "whole term term large flag": "HYPGEOM.DIST",
    "whole term term large": "HYPGEOMDIST",
    "day": "YEAR MONTH DAY HOUR MINUTE SECOND ISOWEEKNUM",
    "day ? week": "WEEKDAY WEEKNUM",
    "date date": "DAYS",
    "day signed_months": "EDATE EOMONTH",
    "year signed_months signed_months": "DATE",
    "whole whole whole": "TIME",
    "date date unit": "DATEDIF",
    "date date ? basis": "YEARFRAC",
    "date date ? holidays": "NETWORKDAYS",
    "date date ? weekend holidays": "NETWORKDAYS.INTL",
    "date signed_months ? holidays": "WORKDAY",
    "date signed_months ? weekend holidays": "WORKDAY.INTL",
    "written_date": "DATEVALUE",
    "written_time": "TIMEVALUE",
    "text": "LEN LOWER UPPER PROPER TRIM CLEAN",
    "word": "UNICODE",
    "letter": "CODE",
    "code": "CHAR UNICHAR",
    "text text": "EXACT CONCATENATE HYPERLINK",
    "text ? whole": "LEFT RIGHT",
    "text whole": "REPT",
    "text index whole": "MID",
    "text index whole text": "REPLACE",
    "letter text ? index": "FIND",
    "pattern word ? index": "SEARCH",
    "text letter text ? index": "SUBSTITUTE",
    "mixed ? text": "CONCAT",
    "letter flag mixed ? text": "TEXTJOIN",
    "numeral": "VALUE",
    "numeral point comma": "NUMBERVALUE",
    "money ? digits flag": "FIXED",
    "positive ? digits": "DOLLAR",
    "money format": "TEXT",
    "anything": "ISBLANK ISERR ISERROR ISLOGICAL ISNA ISNONTEXT ISNUMBER ISTEXT ISREF N T TYPE ERROR.TYPE",
    "mixed ? flag": "AND OR XOR",
    "x anything anything": "IF",
    "anything anything": "IFERROR IFNA",
    "index anything anything anything": "CHOOSE",
    "flag anything flag anything": "IFS",
    "whole whole text whole text ? text": "SWITCH",
    "mixed ? x mixed": """SUM SUMSQ PRODUCT AVERAGE AVERAGEA MAX MAXA MIN MINA MEDIAN AVEDEV DEVSQ VAR VAR.S VARA VARP
        VAR.P VARPA STDEV STDEV.S STDEVA STDEVP STDEV.P STDEVPA SKEW SKEW.P KURT COUNT COUNTA""",
    "positives ? positive": "GEOMEAN HARMEAN",
    "ascending": "MODE MODE.SNGL MODE.MULT",
    "mixed": "COUNTBLANK",
    "mixed whole": "LARGE SMALL QUARTILE QUARTILE.INC",
    "numbers index": "QUARTILE.EXC",
    "mixed share": "PERCENTILE PERCENTILE.INC TRIMMEAN",
    "numbers chance": "PERCENTILE.EXC",
    "positives positive precision": "PERCENTRANK PERCENTRANK.INC PERCENTRANK.EXC",
    "ranked ? flag": "RANK RANK.EQ RANK.AVG",
    "mixed x ? positive": "Z.TEST ZTEST",
    "mixed mixed": """SUMPRODUCT SUMX2MY2 SUMX2PY2 CORREL PEARSON RSQ COVAR COVARIANCE.P COVARIANCE.S SLOPE
        INTERCEPT STEYX F.TEST FTEST""",
    "numbers positives": "SUMXMY2",
    "x mixed mixed": "FORECAST FORECAST.LINEAR",
    "positives positives": "CHISQ.TEST CHITEST",
    "observed variables flag flag": "LINEST LOGEST",
    "observed variables": "TREND GROWTH",
    "mixed bins": "FREQUENCY",
    "matrices": "MMULT",
    "subtotal mixed": "SUBTOTAL",
    "aggregate": "AGGREGATE",
    "mixed criterion": "COUNTIF",
    "mixed criterion ? mixed": "SUMIF AVERAGEIF",
    "numbers criterion mixed criterion": "COUNTIFS",
    "mixed mixed criterion": "SUMIFS AVERAGEIFS MAXIFS MINIFS",
    "sought": "MATCH",
    "sought_in_table": "VLOOKUP",
    "sought_across": "HLOOKUP",
    "value ascending ? mixed": "LOOKUP",
    "table": "ROWS COLUMNS ROW COLUMN TRANSPOSE",
    "table index index": "INDEX",
    "table digits whole": "OFFSET",
    "address": "INDIRECT",
    "large large ? index flag name": "ADDRESS",
    # Calc has these from 24.8 or 25.8.
    "value numbers ? mode direction": "XMATCH",
    "value numbers mixed ? text mode direction": "XLOOKUP",
    "index ? index x x": "SEQUENCE",
    "full ? index direction flag": "SORT",
    "full numbers direction ? words direction": "SORTBY",
    "full condition ? text": "FILTER",
    "words ? flag flag": "UNIQUE",
    "full digits ? digits": "TAKE DROP CHOOSEROWS CHOOSECOLS",
    "full full": "HSTACK VSTACK",
    "full ? basis flag": "TOCOL TOROW",
    "word letter ? letter flag": "TEXTSPLIT",
}
ARGUMENTS = {name: arguments.split() for arguments, names in CALLS.items() for name in names.split()}
NOT_REPEATABLE = {"RAND", "RANDARRAY", "RANDBETWEEN", "NOW", "TODAY"}
GIVE_ARRAYS = set(
    """LINEST LOGEST TREND GROWTH FREQUENCY MMULT TRANSPOSE MODE.MULT SEQUENCE SORT SORTBY FILTER UNIQUE TAKE DROP
    OFFSET CHOOSEROWS CHOOSECOLS HSTACK VSTACK TOCOL TOROW TEXTSPLIT ROW COLUMN""".split()  # noqa: SIM905
)
CALCS_ERRORS = {
    **dict.fromkeys(("BINOM.DIST", "BINOMDIST", "ERF", "F.DIST", "NEGBINOM.DIST", "WEIBULL", "WEIBULL.DIST"), 1e-13),
    **dict.fromkeys(("EFFECT", "F.INV", "KURT", "NOMINAL", "SKEW", "SKEW.P"), 1e-12),
    **dict.fromkeys(("Z.TEST", "ZTEST"), 1e-9),
}
"""The absolute error allowed where a result near 0 is a difference, as when Calc takes a tail as 1 less the other."""
OPERATORS = {"x": "+ - * /", "nonzero": "^", "text": "&", "comparable": "= <> < <= > >="}


class Arguments:
    """Draws arguments as formula text. The cells of ranges go to `columns`, by their places on the sheet Data."""

    def __init__(self, seed):
        self.random, self.columns = Random(seed), {}
        pick, between, uniform = self.random.choice, self.random.randint, self.random.uniform
        self.values = {
            "x": lambda: pick(
                [between(-3, 9), round(uniform(-9, 30), between(1, 3)), round(uniform(-1, 1), 12), between(-9, 9) / 2]
            ),
            "nonzero": lambda: self.values["x"]() or 2,
            "positive": lambda: pick([between(1, 9), round(uniform(0.1, 30), 2)]),
            "far": lambda: pick([between(1, 9), round(10 ** uniform(-2, 2.5), 3)]),
            "step": lambda: pick([1, 2, 5, 0.1, 0.25, 0.05, 3]),
            "digits": lambda: between(-2, 4),
            "flag": lambda: between(0, 1),
            "index": lambda: between(1, 4),
            "whole": lambda: between(0, 6),
            "count": lambda: pick([between(0, 12), between(0, 60), between(0, 20) + 0.5]),
            "term": lambda: between(6, 40),
            "large": lambda: pick([between(60, 99), between(100, 3000)]),
            "freedom": lambda: pick([between(1, 12), between(1, 300), between(1, 9) + 0.7]),
            "chance": lambda: pick([uniform(0, 1), round(uniform(0.01, 0.99), 2), 10 ** uniform(-5, -1)]),
            "share": lambda: pick([0, 1, 0.5, 1 / 6, uniform(0, 1), uniform(0, 1), 1.5]),
            "radix": lambda: between(2, 36),
            "bits": lambda: between(0, 2 ** between(1, 40)),
            "signed": lambda: between(-5000, 5000),
            "signed_months": lambda: between(-20, 40),
            "hex": lambda: pick([f"{between(0, 600):X}", f"FFFFFFF{between(3300, 4095):X}", "G1"]),
            "octal": lambda: pick([f"{between(0, 600):o}", f"7777777{between(64, 511):o}", "18"]),
            "rate": lambda: pick([0, 0.05, round(uniform(0.001, 0.02), 4)]),
            "money": lambda: pick([between(-2000, 2000), round(uniform(-9999, 99999), 3), round(uniform(-1, 1), 4)]),
            "payment": lambda: -between(100, 200),
            "loan": lambda: between(500, 1500),
            "year": lambda: between(1950, 2100),
            "date": lambda: pick(
                [between(43800, 44700), between(100, 60000), pick([43890, 43861, 44255, 44286, 45351])]
            ),
            "day": lambda: self.values["date"]() + between(0, 86399) / 86400,
            "week": lambda: pick([1, 2, *range(11, 18)]),
            "unit": lambda: pick(["Y", "m", "D", "YM", "MD", "YD"]),
            "basis": lambda: between(0, 4),
            "weekend": lambda: pick([between(1, 7), between(11, 17), "0010011"]),
            "holidays": lambda: [between(43800, 44700) for _ in range(9)],
            "written_date": lambda: pick(["{}-{:02}-{:02}", "March {2}, {0}", "Feb {2}, {0}"]).format(
                between(1950, 2100), between(1, 12), between(1, 31)
            ),
            "written_time": lambda: f"{between(1, 12)}:{between(0, 59):02}" + pick(["", ":07", " PM", ":30 am"]),
            "word": lambda: pick(WORDS),
            "text": lambda: pick([pick(WORDS), f" {pick(WORDS)}  o'{pick(WORDS)}-x ", "", between(-50, 5000) / 8]),
            "letter": lambda: pick("rlfdo6 "),
            "pattern": lambda: pick(["R", "l?", "o*e", "~*", "É", "d*", "?6"]),
            "code": lambda: between(32, 126),
            "numeral": lambda: pick(["{}", " {} ", "{}%", "{}e2", "-{}", "1,00{}", "{}x"]).format(between(0, 79) / 8),
            "point": lambda: ".",
            "comma": lambda: ",",
            "precision": lambda: 13,
            "name": lambda: pick(["Odds", "My odds", "Élf"]),
            "format": lambda: pick(["0", "0.00", "#,##0.0", "0.0%", "0.00E+00", "$0.0;(0.0)", "000", "0.0#", '0" gp"']),
            "value": lambda: pick([between(0, 9), between(0, 9), between(0, 9) * 1e-14, between(0, 18) / 2]),
            "criterion": lambda: pick(
                [
                    between(0, 9),
                    pick(["", "<", ">", "<=", ">=", "<>"]) + str(pick([between(0, 9), 3e-14])),
                    pick(["", "<", ">=", "<>"]) + pick(["orc", "élf", "f"]),
                    pick(["*l*", "?d6", "a~*", "<>", "<>d*"]),
                ]
            ),
            "subtotal": lambda: between(1, 11) + pick([0, 100]),
            "mode": lambda: between(-1, 1),
            "direction": lambda: pick([1, -1]),
            "condition": lambda: [[between(0, 1)] for _ in range(ROWS)],
            "address": lambda: f"Data!{letters(between(1, 9))}{between(1, ROWS)}",
        }

    def draw(self, kind):
        return literal(self.values[kind]()) if kind in self.values else getattr(self, kind)()

    def call(self, name):
        kinds = ARGUMENTS[name]
        given = [kind for kind in kinds if kind != "?"]
        count = self.random.randint(kinds.index("?"), len(given)) if "?" in kinds else len(given)
        return f"{name}({','.join(map(self.draw, given[:count]))})"

    def range_of(self, *columns):
        band, left = divmod(len(self.columns), 1000)
        area = Area.at((1 + band * 2 * ROWS, 1 + left), len(columns[0]), len(columns))
        self.columns.update(((area.top, area.left + at), column) for at, column in enumerate(columns))
        return f"Data!{area}"

    def column(self, *kinds):
        return [self.values[kind]() if kind else None for kind in self.random.choices(kinds, k=ROWS)]

    def mixed_column(self):
        return self.column("value", "value", "whole", "x", "x", "word", None)

    def mixed(self):
        return self.range_of(self.mixed_column())

    def numbers(self):
        return self.range_of(self.column("value"))

    def bins(self):
        return self.range_of(self.random.sample([-1, 0, 3e-14, 0.5, *range(1, 9)], HEIGHT - 1))

    def words(self):
        return self.range_of(self.column("word"))

    def positives(self):
        return self.range_of(self.column("positive"))

    def observed(self):
        return self.range_of([self.random.uniform(1, 9) for _ in range(ROWS)])

    def ascending(self):
        return self.range_of(sorted(self.column("value")))

    def table(self):
        return self.range_of(*(self.mixed_column() for _ in range(3)))

    def full(self):
        return self.range_of(self.column("value", "word"), self.column("whole"), self.column("word"))

    def variables(self):
        return self.range_of(*(self.column("positive") for _ in range(self.random.randint(1, 2))))

    def matrices(self):
        return f"{self.range_of(*(self.column('x')[:2] for _ in range(3)))},{self.range_of(self.column('x')[:3])}"

    def anything(self):
        cell = self.range_of(self.column("x", "word", None)[:1])
        return self.random.choice([cell, cell, self.draw("x"), self.draw("word"), "1/0", "NA()"])

    def comparable(self):
        return self.random.choice([self.draw("value"), self.draw("word"), self.draw("word"), "Data!XA1"])

    def ranked(self):
        column = self.column("value")
        return f"{literal(self.random.choice(column))},{self.range_of([*column, 'text', None])}"

    def aggregate(self):
        which = self.random.choice([*range(1, 13), 14, 15, 17])
        column = self.range_of([*self.column("x"), "=1/0"])
        return f"{which},6,{column}" + (f",{self.draw('index')}" if which > 13 else "")

    def _search(self):
        """A value, a column to look in, and whether that is sorted."""
        if self.random.random() < 0.5:
            return self.draw("value"), sorted(self.column("value")), 1
        return self.draw(self.random.choice(["value", "word"])), self.mixed_column(), 0

    def sought(self):
        value, column, is_sorted = self._search()
        order = is_sorted * self.values["direction"]()
        return f"{value},{self.range_of(column[:: order or 1])},{order}"

    def sought_in_table(self):
        value, column, is_sorted = self._search()
        return (
            f"{value},{self.range_of(column, self.mixed_column(), self.column('x'))},{self.draw('index')},{is_sorted}"
        )

    def sought_across(self):
        value, column, is_sorted = self._search()
        table = self.range_of(*zip(column, self.column("x"), strict=True))
        return f"{value},{table},{self.draw('index')},{is_sorted}"


def workbook(calls, seed):
    """The file, and each formula's text by its first cell."""
    arguments = Arguments(seed)
    texts = [arguments.call(name) for name in ARGUMENTS for _ in range(calls)]
    for kind, signs in OPERATORS.items():
        texts += [f"({arguments.draw(kind)}){sign}({arguments.draw(kind)})" for sign in signs.split() * calls]
    places, row = {}, 1
    for text in texts:
        places[row, 1] = text
        row += HEIGHT if _name(text) in GIVE_ARRAYS else 1

    def fill(book, sheet):
        data = book.add_worksheet("Data")
        for (top, left), column in arguments.columns.items():
            data.write_column(top - 1, left - 1, column)
        for (row, _), text in places.items():
            if _name(text) in GIVE_ARRAYS:
                sheet.write_array_formula(row - 1, 0, row + HEIGHT - 2, WIDTH - 1, f"{{={text}}}")
            else:
                sheet.write_formula(row - 1, 0, f"={text}")

    return by_xlsxwriter(fill, use_future_functions=True), places


def _name(text):
    return text.partition("(")[0]


def _agree(name, ours, theirs):
    """Calc has other error values than Excel for the same mistake, and no logical values."""
    if isinstance(ours, DiceError) or isinstance(theirs, DiceError):
        return isinstance(ours, DiceError) and isinstance(theirs, DiceError)
    if isinstance(ours, str) or isinstance(theirs, str):
        return ours == theirs or (ours, theirs) == (0, "")
    return math.isclose(ours, theirs, rel_tol=1e-9, abs_tol=CALCS_ERRORS.get(name, 1e-300))


def _written_out(text, data):
    """With the values of each range in its place."""

    def values(found):
        return literal(Formula(data, area_of(found[1]), "").stored)

    return re.sub(r"Data!([A-Z0-9:]+)", values, text)


def compare(calc, folder, calls, seed):
    """The formulas that differ, with both results, and how many calls of each function gave one value in both."""
    data, places = workbook(calls, seed)
    (folder / "generated.xlsx").write_bytes(data)
    calc.open(folder / "generated.xlsx")
    calc.recalculate()
    shown = calc.read(str(Area(1, 1, max(places)[0] + HEIGHT, WIDTH)))
    book = Reader(Package(data)).book
    for formula in book.formulas:
        # XlsxWriter marks the newer functions as spills, and Calc reads a spill as a fixed array.
        formula.form = Form.FIXED_ARRAY if formula.form is Form.SPILL else formula.form
    differences, agreed = [], Counter()
    for formula, outcome in calculate(book).items():
        top, left, bottom, right = formula.area
        if formula.sheet is not book.sheets[0] or getattr(shown[top - 1][0], "code", "") == "#NAME?":
            continue
        text, theirs = places[top, left], [row[:right] for row in shown[top - 1 : bottom]]
        pairs = [pair for rows in zip(outcome.rows, theirs, strict=True) for pair in zip(*rows, strict=True)]
        if outcome.failure or not all(_agree(_name(text), *pair) for pair in pairs):
            differences.append((_written_out(text, book.sheets[1]), outcome.failure or outcome.rows, theirs))
        elif not isinstance(theirs[0][0], DiceError):
            agreed[_name(text)] += 1
    return differences, agreed


def main(calls=40, seed=1):
    with office.Calc(extension=False) as calc, tempfile.TemporaryDirectory() as folder:
        differences, agreed = compare(calc, Path(folder), calls, seed)
    for difference in differences:
        print(*difference, sep="\n    ")
    print(f"{len(differences):,} differ, and {agreed.total():,} agree on a value.")
    print("No call agreed on a value:", *sorted(ARGUMENTS.keys() - agreed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
