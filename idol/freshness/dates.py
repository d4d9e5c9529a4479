"""Arithmetic in days, and which dates to believe."""

from datetime import UTC, datetime, timedelta

DAY = timedelta(days=1)
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_CLOCK_SLACK = timedelta(seconds=2)
_DOS_EPOCH = datetime(1980, 1, 1, tzinfo=UTC)


def days_between(start: datetime, end: datetime) -> float:
    return (end - start) / DAY


def trusted(date: datetime | None, now: datetime) -> datetime | None:
    """`date`, unless it is in the future or is an unset clock's.

    A day's grace allows for time zones, and for a change made while a run is under way.
    """
    if date is None or date - now >= DAY or date - UNIX_EPOCH <= DAY or abs(date - _DOS_EPOCH) < DAY:
        return None
    return date


def is_stamp(last_modified: datetime | None, server_date: datetime | None) -> bool:
    """Some servers stamp every answer as modified just now."""
    return bool(last_modified and server_date and abs(server_date - last_modified) <= _CLOCK_SLACK)


def time_key(time: datetime) -> str:
    """A spelling that sorts as the times do."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
