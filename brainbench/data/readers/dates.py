"""Dates, which become milliseconds since 1970, as in Weka."""

import re
from contextlib import suppress
from datetime import UTC, datetime

_DAYS = {
    r"\d{4}/\d\d?/\d\d?": ["%Y/%m/%d"],
    r"\d\d?\.\d\d?\.\d{4}": ["%d.%m.%Y"],
    r"\d\d?/\d\d?/\d{4}": ["%d/%m/%Y", "%m/%d/%Y"],
    r"\d\d?/\d\d?/\d\d": ["%d/%m/%y", "%m/%d/%y"],
    r"\d\d?-\d\d?-\d{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"\d\d? [A-Za-z]{3,9} \d{4}": ["%d %b %Y", "%d %B %Y"],
    r"\d\d?-[A-Za-z]{3}-\d\d(\d\d)?": ["%d-%b-%Y", "%d-%b-%y"],
    r"[A-Za-z]{3,9} \d\d?, \d{4}": ["%b %d, %Y", "%B %d, %Y"],
}
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_DATE = re.compile(rf"({'|'.join([_ISO_DAY, *_DAYS])})([T ]\d\d?:\d\d.*)?")


def milliseconds(moment: datetime) -> float:
    """A time without a zone is UTC, so that every machine reads it alike."""
    return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)


def is_like_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell))


def read_dates(cells: list[str]) -> dict[str, float] | None:
    """Each cell's time, if there is exactly one way to read them all."""
    if not cells or not all(map(is_like_date, cells)):
        return None
    with suppress(ValueError):
        return {cell: milliseconds(datetime.fromisoformat(cell)) for cell in cells}
    days = [day for shape, forms in _DAYS.items() if re.match(shape, cells[0]) for day in forms]
    readings = []
    for form in (day + time for day in days for time in _TIMES):
        with suppress(ValueError):
            readings.append({cell: milliseconds(datetime.strptime(cell, form)) for cell in cells})
    return readings[0] if readings and all(each == readings[0] for each in readings) else None
