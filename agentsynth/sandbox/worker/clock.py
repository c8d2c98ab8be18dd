"""A fixed clock and seeded randomness, so that the same calls rebuild the same state."""

from __future__ import annotations

import datetime
import os
import random
import sqlite3
import time
from typing import Any, Callable

_entropy = random.Random(0)


def stop_clock(now: float) -> None:
    """Patch the standard library. Call it before the toolkit imports anything from there."""
    real_datetime, real_date = datetime.datetime, datetime.date

    class StandsForReal(type):
        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, cls.__mro__[1])

    def moment(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(now, tz)

    readings = {name: classmethod(moment) for name in ("now", "utcnow", "today")}
    today = {"today": classmethod(lambda cls: cls.fromtimestamp(now))}
    fixed_datetime = StandsForReal("datetime", (real_datetime,), readings)
    fixed_date = StandsForReal("date", (real_date,), today)
    sqlite3.register_adapter(fixed_datetime, str)
    sqlite3.register_adapter(fixed_date, str)
    vars(datetime).update(datetime=fixed_datetime, date=fixed_date)

    real_gmtime, real_strftime = time.gmtime, time.strftime

    def gmtime(seconds: float | None = None) -> time.struct_time:
        return real_gmtime(now if seconds is None else seconds)

    vars(time).update(
        time=lambda: now,
        time_ns=lambda: int(now * 1e9),
        gmtime=gmtime,
        localtime=gmtime,
        strftime=lambda pattern, at=None: real_strftime(pattern, at or gmtime()),
    )
    vars(os)["urandom"] = vars(random)["_urandom"] = _entropy.randbytes


def stop_sql_clock(db: sqlite3.Connection, now: float) -> None:
    stamp = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(now))
    builtins = sqlite3.connect(":memory:", check_same_thread=False)

    def at_fixed_time(name: str) -> Callable[..., Any]:
        def function(*given: Any) -> Any:
            values = [stamp if str(value).lower() == "now" else value for value in given]
            if len(values) == (name == "strftime"):  # no time given means now
                values.append(stamp)
            marks = ",".join("?" * len(values))
            return builtins.execute(f"SELECT {name}({marks})", values).fetchone()[0]

        return function

    for name in ("date", "time", "datetime", "julianday", "unixepoch", "strftime"):
        db.create_function(name, -1, at_fixed_time(name), deterministic=True)
    db.create_function("current_timestamp", 0, lambda: stamp)
    db.create_function("current_date", 0, lambda: stamp[:10])
    db.create_function("current_time", 0, lambda: stamp[11:])
    db.create_function("random", 0, lambda: _entropy.getrandbits(64) - 2**63)
    db.create_function("randomblob", 1, _entropy.randbytes)


def reseed(seed: str) -> None:
    random.seed(seed)
    _entropy.seed(random.getrandbits(64))


def environment(now: float) -> dict[str, str]:
    """The same for the programs that tools start."""
    git_date = f"@{int(now)} +0000"
    return {
        "TZ": "UTC",
        "PYTHONHASHSEED": "0",
        "SOURCE_DATE_EPOCH": str(int(now)),
        "GIT_AUTHOR_DATE": git_date,
        "GIT_COMMITTER_DATE": git_date,
    }
