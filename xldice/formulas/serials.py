"""Dates and times as serial numbers: days since the workbook's first day."""

import calendar
import datetime
import re
from contextvars import ContextVar

from xldice.errors import Impossible, quoted
from xldice.formulas.book import CannotCompute
from xldice.formulas.operands import Date

FROM_1904: ContextVar[bool] = ContextVar("from_1904", default=False)
"""Whether the workbook being computed counts its days from 1904."""

# Not the calendar module's names, which follow the locale.
MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split()  # noqa: SIM905
DAY_SECONDS = 86_400

_MONTH = "|".join(f"{name}|{name[:3]}" for name in MONTHS).lower()
_TIME = re.compile(r"(?:^|(?<=\d)[ t]+)(\d{1,4})(?::(\d\d?)(?::(\d\d?(?:\.\d+)?))?|(?= [ap]m))(?: ?([ap])m)?$")
_DATES = [
    re.compile(r"(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)"),
    re.compile(rf"(?P<day>\d\d?)[- ](?P<month>{_MONTH})[- ](?P<year>\d{{4}}|\d\d)"),
    re.compile(rf"(?P<month>{_MONTH}) (?P<day>\d\d?), ?(?P<year>\d{{4}}|\d\d)"),
    re.compile(r"(?P<month>\d\d?)[-/](?P<day>\d\d?)[-/](?P<year>\d{4})"),
    re.compile(r"(?P<day>\d\d?)[-/.](?P<month>\d\d?)[-/.](?P<year>\d{4})"),
]
_LIKE_A_DATE = re.compile(rf"(?=.*\d)(?:\d++|{_MONTH})(?:[-/.,: ]*+(?:\d++|{_MONTH}|[ap]m|(?<= )[ap])){{1,7}}")
_MARCH_1900 = datetime.date(1900, 3, 1).toordinal()


def epoch() -> datetime.datetime:
    return datetime.datetime(1904, 1, 1) if FROM_1904.get() else datetime.datetime(1899, 12, 30)


def checked(serial: float) -> Date:
    if not 0 <= serial < datetime.date.max.toordinal() + 1 - epoch().toordinal():
        raise Impossible("the date is outside the years that a workbook can hold")
    return Date(serial)


def serial_of(year: int, month: int, day: int) -> Date:
    """Months and days past their ends carry over."""
    year, month = divmod(year * 12 + month - 1, 12)
    if not 1 <= year <= 9999:
        raise Impossible("the date is outside the years that a workbook can hold")
    first = datetime.date(year, month + 1, 1).toordinal()
    # Excel counts a 29 February 1900, which never was.
    return checked(first - epoch().toordinal() - (first < _MARCH_1900) + day - 1)


def year_month_day(serial: float) -> tuple[int, int, int]:
    days = int(checked(serial))
    if days <= 60 and not FROM_1904.get():
        return (1900, 1, days) if days <= 31 else (1900, 2, days - 31)
    date = epoch() + datetime.timedelta(days)
    return date.year, date.month, date.day


def days_in_month(year: int, month: int) -> int:
    year, month = divmod(year * 12 + month - 1, 12)
    return 29 if (year, month) == (1900, 1) else calendar.monthrange(2000 + year % 400, month + 1)[1]


def weekday(serial: float) -> int:
    """0 for Monday."""
    return (int(serial) + epoch().weekday()) % 7


def hour_minute_second(serial: float) -> tuple[int, int, int]:
    seconds = int(checked(serial) % 1 * DAY_SECONDS + 0.5) % DAY_SECONDS
    return seconds // 3600, seconds // 60 % 60, seconds % 60


def date_in_text(text: str) -> Date | None:
    """The date or time that a text spells, if any. Raises `CannotCompute` if that depends on the reader's country."""
    whole = rest = " ".join(text.lower().split())
    time = 0.0
    if clock := _TIME.search(whole):
        hours, minutes, seconds = (float(part or 0) for part in clock.groups()[:3])
        if minutes < 60 and seconds < 60 and not (clock[4] and hours > 12):
            hours = hours % 12 + 12 * (clock[4] == "p") if clock[4] else hours
            rest, time = whole[: clock.start()], (hours * 3600 + minutes * 60 + seconds) / DAY_SECONDS
            if not rest:
                return Date(time)
    matches = [found for pattern in _DATES if (found := pattern.fullmatch(rest))]
    readings = {serial for found in matches if (serial := _serial_in(found)) is not None}
    if len(readings) == 1:
        return Date(readings.pop() + time)
    if readings or (not matches and _LIKE_A_DATE.fullmatch(whole)):
        raise CannotCompute(f"whether and how {quoted(text)} is a date or number depends on regional settings")
    return None


def _serial_in(found: re.Match[str]) -> float | None:
    year, name, day = int(found["year"]), found["month"], int(found["day"])
    month = int(name) if name.isdigit() else [each[:3].lower() for each in MONTHS].index(name[:3]) + 1
    if len(found["year"]) == 2:
        year += 2000 if year < 30 else 1900
    exists = year >= (1904 if FROM_1904.get() else 1900) and 1 <= month <= 12 and 1 <= day <= days_in_month(year, month)
    return serial_of(year, month, day) if exists else None
