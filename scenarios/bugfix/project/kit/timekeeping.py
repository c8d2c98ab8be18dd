"""Dates and durations."""


def is_leap_year(year: int) -> bool:
    """By the Gregorian calendar."""
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)


def days_in_year(year: int) -> int:
    """366 in a leap year, and otherwise 365."""
    return 366 if is_leap_year(year) else 365


def quarter_of(month: int) -> int:
    """The quarter, from 1 to 4, of a month from 1 to 12."""
    return (month - 1) // 3 + 1


def format_duration(seconds: int) -> str:
    """As H:MM:SS, such as 1:05:09. The hours may exceed 24."""
    minutes, seconds = divmod(seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}"
