"""One date as people spell it, taken apart without deciding whether the day or the month is first."""

import re
from datetime import date, datetime, timedelta
from typing import Any, NamedTuple

from storage.files.vocabulary import key

_TIME = re.compile(
    r"(?:T|\b)(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?(?:([ap])\.?m\b\.?)?"
    r" ?(?:Z|(?-i:[A-Z]{3,4})\b)? ?(?:[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_NUMERIC = re.compile(r"(\d{4}|\d\d?)[-/.年년] ?(\d\d?)[-/.月월] ?(\d{4}|\d\d?)[.日일]?")
_COMPACT = re.compile(r"((?:18|19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?:\.0)?")
_WEEKDAY = re.compile(r"\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?", re.IGNORECASE)
_MONTH_NAMES = (
    "january januar janvier enero",
    "february februar fevrier febrero",
    "march marz mrz mars marzo",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio",
    "august aout agosto",
    "september septembre septiembre",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember decembre diciembre",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, 5, None)
    if name[:length] != "jui"
}
_FILLERS = ("st", "nd", "rd", "th", "of", "de")
_SERIAL_ZERO, _UNIX_ZERO = datetime(1899, 12, 30), datetime(1970, 1, 1)


class Spelling(NamedTuple):
    """Year, month and day if `settled`; otherwise the three numbers as they were written."""

    parts: tuple[int, int, int]
    settled: bool
    seconds: float = 0.0


def spell(cell: Any, counts: bool = False) -> Spelling | None:
    """Time zones are dropped, so the date stays local. `counts` admits serial numbers and Unix times."""
    if isinstance(cell, date):
        return _of_moment(cell)
    text = str(cell).strip()
    if len(text) > 60:
        return None
    seconds = 0.0
    if ":" in text and (time := _TIME.search(text)):
        seconds = _seconds(time)
        text = f"{text[: time.start()]} {text[time.end() :]}"
    if not (text[:1].isdigit() and text[-1:].isdigit()):
        text = _WEEKDAY.sub("", text).strip(" ,'()")
    if match := _NUMERIC.fullmatch(text) or _COMPACT.fullmatch(text):
        return Spelling((int(match[1]), int(match[2]), int(match[3])), len(match[1]) == 4, seconds)
    return _with_month_name(text, seconds) or (_of_count(text) if counts else None)


def clock(cell: Any) -> int | None:
    """Seconds since midnight, if the cell is a time alone."""
    time = _TIME.fullmatch(str(cell).strip())
    return int(_seconds(time)) if time else None


def _seconds(time: re.Match[str]) -> float:
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    return min(hour * 3600 + int(time[2]) * 60 + float(time[3] or 0), 86_399.999)


def _of_moment(moment: date) -> Spelling:
    seconds = moment.hour * 3600 + moment.minute * 60 + moment.second if isinstance(moment, datetime) else 0
    return Spelling((moment.year, moment.month, moment.day), True, seconds)


def _with_month_name(text: str, seconds: float) -> Spelling | None:
    words = [word for word in map(key, re.findall(r"[^\W\d_]+", text)) if word not in _FILLERS]
    if len(words) != 1 or words[0] not in _MONTHS or len(numbers := re.findall(r"\d+", text)) != 2:
        return None
    day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
    if len(day) > 2 or len(year) not in (2, 4):
        return None
    return Spelling((int(year), _MONTHS[words[0]], int(day)), True, seconds)


def _of_count(text: str) -> Spelling | None:
    if not re.fullmatch(r"\d+(\.\d+)?", text):
        return None
    count = float(text)
    if 10_000 <= count < 80_000:
        return _of_moment(_SERIAL_ZERO + timedelta(days=count))
    for per_second in (1, 1000):
        if 1e8 <= count / per_second < 5e9:
            return _of_moment(_UNIX_ZERO + timedelta(seconds=count / per_second))
    return None
