"""Functions of dates and times."""

import calendar
import datetime
import re

from xldice.errors import BadValue, quoted
from xldice.formulas import serials
from xldice.formulas.book import CannotCompute, Value
from xldice.formulas.coercion import plain_number_in_text, to_integer, to_number, to_text
from xldice.formulas.context import Context
from xldice.formulas.functions.registry import builtin, define, require
from xldice.formulas.operands import Array, Date
from xldice.formulas.serials import checked, days_in_month, hour_minute_second, serial_of, weekday, year_month_day

# The first day of the week for each type of WEEKDAY and WEEKNUM. Monday is 0.
_WEEK_STARTS = {1: 6, 2: 0, **{11 + day: day for day in range(7)}}

define("YEAR", "n", lambda serial: year_month_day(serial)[0])
define("MONTH", "n", lambda serial: year_month_day(serial)[1])
define("DAY", "n", lambda serial: year_month_day(serial)[2])
define("HOUR", "n", lambda serial: hour_minute_second(serial)[0])
define("MINUTE", "n", lambda serial: hour_minute_second(serial)[1])
define("SECOND", "n", lambda serial: hour_minute_second(serial)[2])
define("DAYS", "nn", lambda end, start: int(checked(end)) - int(checked(start)))
define("DATEVALUE", "v", lambda text: Date(int(_written_date(text))))
define("TIMEVALUE", "v", lambda text: Date(_written_date(text) % 1))


@builtin("NOW", "")
def now(context: Context) -> Date:
    return Date((context.workspace.now - serials.epoch()) / datetime.timedelta(1))


define("TODAY", "", lambda context: Date(int(now(context))))


def _written_date(text: Value) -> float:
    found = serials.date_in_text(text) if isinstance(text, str) and plain_number_in_text(text) is None else None
    if found is None:
        raise BadValue(f"{quoted(to_text(text))} is no date or time written as text")
    return found


@builtin("DATE", "iii")
def date(year: int, month: int, day: int) -> Date:
    require(0 <= year <= 9999)
    return serial_of(year + 1900 if year < 1900 else year, month, day)


@builtin("TIME", "iii")
def time(hour: int, minute: int, second: int) -> Date:
    seconds = hour * 3600 + minute * 60 + second
    require(seconds >= 0 and max(hour, minute, second) <= 32_767)
    return Date(seconds % serials.DAY_SECONDS / serials.DAY_SECONDS)


@builtin("EDATE", "ni")
def edate(start: float, months: int) -> Date:
    year, month, day = year_month_day(start)
    return serial_of(year, month + months, min(day, days_in_month(year, month + months)))


@builtin("EOMONTH", "ni")
def eomonth(start: float, months: int) -> Date:
    year, month, _ = year_month_day(start)
    return serial_of(year, month + months, days_in_month(year, month + months))


@builtin("WEEKDAY", "ni")
def day_of_week(serial: float, kind: int = 1) -> int:
    require(kind in _WEEK_STARTS or kind == 3)
    day = weekday(checked(serial))
    return day if kind == 3 else (day - _WEEK_STARTS[kind]) % 7 + 1


@builtin("ISOWEEKNUM", "n")
def isoweeknum(serial: float) -> int:
    return (serials.epoch() + datetime.timedelta(int(checked(serial)))).isocalendar().week


@builtin("WEEKNUM", "nI")
def weeknum(serial: float, kind: int = 1) -> int:
    if kind == 21:
        return isoweeknum(serial)
    require(kind in _WEEK_STARTS)
    new_year = serial_of(year_month_day(serial)[0], 1, 1)
    return (int(serial) - int(new_year) + day_of_week(new_year, kind) - 1) // 7 + 1


@builtin("DATEDIF", "nnt")
def datedif(start: float, end: float, unit: str) -> int:
    (year, month, day), (end_year, end_month, end_day) = year_month_day(start), year_month_day(end)
    unit, months = unit.upper(), (end_year - year) * 12 + end_month - month - (end_day < day)
    require(int(start) <= int(end) and unit in ("Y", "M", "D", "YM", "YD", "MD"))
    if unit in ("YD", "MD"):
        whole_months = months if unit == "MD" else months - months % 12
        return int(end) - int(serial_of(year, month + whole_months, day))
    return {"Y": months // 12, "M": months, "D": int(end) - int(start), "YM": months % 12}[unit]


@builtin("YEARFRAC", "nni")
def yearfrac(start: float, end: float, basis: int = 0) -> float:
    require(0 <= basis <= 4)
    start, end = sorted((int(checked(start)), int(checked(end))))
    first, last = year_month_day(start), year_month_day(end)
    if basis in (0, 4):
        return _days_360(first, last, european=basis == 4) / 360
    return (end - start) / (_year_length(first, last) if basis == 1 else 360 if basis == 2 else 365)


def _days_360(first: tuple[int, int, int], last: tuple[int, int, int], *, european: bool) -> int:
    def ends_february(year: int, month: int, day: int) -> bool:
        return month == 2 and day == days_in_month(year, month)

    start_day, end_day = min(first[2], 30), min(last[2], 30) if european or first[2] >= 30 else last[2]
    if not european and ends_february(*first):
        start_day, end_day = 30, 30 if ends_february(*last) else end_day
    return (last[0] - first[0]) * 360 + (last[1] - first[1]) * 30 + end_day - start_day


def _year_length(first: tuple[int, int, int], last: tuple[int, int, int]) -> float:
    """For the basis actual/actual: within a year, whether a leap day is passed, and otherwise the mean year."""
    years = range(first[0], last[0] + 1)
    if len(years) == 2 and last[1:] <= first[1:]:
        return 365 + any(calendar.isleap(year) and first <= (year, 2, 29) <= last for year in years)
    return 365 + sum(map(calendar.isleap, years)) / len(years)


def _weekend(code: Value) -> set[int]:
    if isinstance(code, str):
        if not re.fullmatch("[01]{7}", code):
            raise BadValue("a weekend written as text is seven 0s and 1s")
        return {day for day, mark in enumerate(code) if mark == "1"}
    number = to_integer(code)
    require(1 <= number <= 7 or 11 <= number <= 17)
    return {(number + 4) % 7, (number + 5) % 7} if number <= 7 else {(number + 2) % 7}


def _days_off(holidays: Array | None) -> set[int]:
    return {int(checked(to_number(cell))) for cell in (holidays.cells if holidays else ()) if cell is not None}


@builtin("NETWORKDAYS.INTL", "nnVa")
def networkdays(start: float, end: float, weekend: Value = 1.0, holidays: Array | None = None) -> int:
    first, last = sorted((int(checked(start)), int(checked(end))))
    closed, span = _weekend(weekend), range(first, last + 1)
    working = sum(len(span[offset::7]) for offset in range(7) if weekday(first + offset) not in closed)
    working -= sum(day in span and weekday(day) not in closed for day in _days_off(holidays))
    return working if int(start) <= int(end) else -working


@builtin("WORKDAY.INTL", "nnVa")
def workday(start: float, days: float, weekend: Value = 1.0, holidays: Array | None = None) -> Date:
    closed, off, day = _weekend(weekend), _days_off(holidays), int(checked(start))
    if len(closed) == 7:
        raise BadValue("the week has no working day")
    if days < 0 and days % 1:
        raise CannotCompute("spreadsheet programs round a negative fraction of working days differently")
    checked(day + days)
    for _ in range(int(abs(days))):
        day += 1 if days > 0 else -1
        while weekday(day) in closed or day in off:
            day += 1 if days > 0 else -1
    return checked(day)


define("NETWORKDAYS", "nna", lambda start, end, holidays=None: networkdays(start, end, 1.0, holidays))
define("WORKDAY", "nna", lambda start, days, holidays=None: workday(start, days, 1.0, holidays))
