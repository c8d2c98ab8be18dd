"""Half a year of an invented bike-share's trips, and how questions about them are drawn."""

import sqlite3
from random import Random
from typing import Any

Slots = dict[str, Any]

MONTHS = ["2025-09", "2025-10", "2025-11", "2025-12", "2026-01", "2026-02"]
STATIONS = {
    "Airport": ["Arrivals Hall", "Hangar Lane", "Skyway Plaza", "Beacon Field"],
    "Harbor": ["Ferry Pier", "Fish Market", "Lighthouse Point", "Dry Dock"],
    "Old Town": ["Clock Tower", "Guild Square", "North Gate", "Weavers Row"],
    "Riverside": ["Mill Bridge", "Willow Bank", "Boathouse", "Heron Park"],
    "University": ["Main Library", "Science Quad", "Stadium Road", "Observatory"],
}
CENTS_A_MINUTE = {"classic": 12, "electric": 25, "cargo": 30}
PLANS = ["annual", "monthly", "student"]
BIKES, RIDERS, TRIPS = 60, 400, 4000


def record_trips(db: sqlite3.Connection, rng: Random) -> None:
    places = [(name, district) for district, names in STATIONS.items() for name in names]
    kinds = rng.choices(list(CENTS_A_MINUTE), [5, 4, 2], k=BIKES)
    db.executemany("INSERT INTO stations VALUES (NULL, ?, ?)", places)
    db.executemany("INSERT INTO bikes VALUES (NULL, ?)", zip(kinds))
    db.executemany("INSERT INTO riders VALUES (NULL, ?)", zip(rng.choices(PLANS, k=RIDERS)))
    stations = range(1, len(places) + 1)
    starts = rng.choices(stations, [rng.uniform(1, 2) for _ in stations], k=TRIPS)
    moments = sorted(
        f"{month}-{rng.randint(1, 28):02} {rng.randint(6, 22):02}:{rng.randrange(60):02}"
        for month in rng.choices(MONTHS, [9, 8, 6, 4, 5, 7], k=TRIPS)
    )
    trips = []
    for start, moment in zip(starts, moments, strict=True):
        rider, bike = rng.randint(1, RIDERS), rng.randint(1, BIKES)
        seconds = int(rng.triangular(120, 4200, 600))
        fare = 100 + seconds // 60 * CENTS_A_MINUTE[kinds[bike - 1]]
        # Enough are voided that a query which forgets them gets another answer.
        status = "voided" if rng.random() < 0.12 else "completed"
        trips.append((rider, bike, start, rng.choice(stations), moment, seconds, fare, status))
    db.executemany("INSERT INTO trips VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", trips)


def pick_filters(rng: Random) -> Slots:
    month = rng.choice(MONTHS)
    return {
        "month": month,
        "district": rng.choice(list(STATIONS)),
        "kind": rng.choice(list(CENTS_A_MINUTE)),
    }


def pick_station(rng: Random) -> Slots:
    names = [name for each in STATIONS.values() for name in each]
    return {"month": rng.choice(MONTHS), "station": rng.choice(names)}


def pick_length(rng: Random) -> Slots:
    return {"month": rng.choice(MONTHS), "minutes": rng.choice([12, 15, 18, 20, 25, 35, 45, 50])}


def pick_two_months(rng: Random) -> Slots:
    first = rng.randrange(len(MONTHS) - 1)
    return {
        "month": MONTHS[first],
        "later": rng.choice(MONTHS[first + 1 :]),
        "plan": rng.choice(PLANS),
    }


def pick_report(rng: Random) -> Slots:
    name = rng.choice(["top-stations", "station-ranking", "board-pack", "ops-review", "hotspots"])
    return {"month": rng.choice(MONTHS), "top": rng.choice([3, 4, 5, 6, 8, 12]), "report": name}
