"""Robin's invented colleagues, meetings and mail, and how tasks are drawn from them."""

import re
import sqlite3
from datetime import date, timedelta
from random import Random
from typing import Any

Slots = dict[str, Any]

PEOPLE = [
    *("Ana Brandt", "Ana Moreau", "Bao Nguyen", "Chidi Eze", "Dana Kowal", "Emil Fischer"),
    *("Farah Haddad", "Goran Petrov", "Hana Ito", "Ivo Santos", "Jun Park", "Kemal Novak"),
    *("Lena Diaz", "Mei Chen", "Mei Zhou", "Noor Gupta", "Omar Saleh", "Pia Larsen"),
]
TEAMS = ["Design", "Finance", "Legal", "Operations", "Sales"]
MEETINGS = [
    *("design review", "budget meeting", "job interview", "product demo", "security training"),
    *("customer call", "sales forecast", "contract negotiation", "project retrospective"),
]
PROJECTS = ["office move", "website redesign", "trade fair", "annual party", "laptop upgrade"]
TITLES = {
    "en": ["Catch-up", "Roadmap sync", "Handover", "Q2 planning", "Launch prep", "Feedback chat"],
    "zh": ["进度同步", "路线图讨论", "工作交接", "二季度规划", "上线准备", "方案对齐"],
}
ANSWERS = {
    "en": ["Please go ahead", "Let's wait until April", "Fine by me, thanks", "Not yet, sorry"],
    "zh": ["可以，开始吧", "等到四月再说", "我没意见，谢谢", "先别急，我再想想"],
}
DAYS = [f"2026-03-{day:02}" for day in range(3, 28) if date(2026, 3, day).weekday() < 5]
OPENS, CLOSES = 9 * 60, 17 * 60


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _minutes(clock: str) -> int:
    return int(clock[:2]) * 60 + int(clock[3:])


def _email(person: str) -> str:
    return f"{person.lower().replace(' ', '.')}@example.com"


def _blocks(rng: Random, count: int) -> list[tuple[str, str]]:
    """Times that do not overlap: each lies within its own part of the day."""
    blocks = []
    for part in sorted(rng.sample([9 * 60, 10 * 60 + 30, 13 * 60, 15 * 60], count)):
        start = part + rng.choice([0, 0, 30])
        blocks.append((_clock(start), _clock(start + rng.choice([30, 60, 60]))))
    return blocks


def fill_office(db: sqlite3.Connection, rng: Random) -> None:
    ids = iter(rng.sample(range(10_000, 90_000), 400))
    for day in DAYS:
        count = rng.randint(3, 4)
        for title, times in zip(rng.sample(MEETINGS, count), _blocks(rng, count), strict=True):
            event = (next(ids), title, day, *times, _email(rng.choice(PEOPLE)))
            db.execute("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", event)
    for person in PEOPLE:
        email = _email(person)
        db.execute("INSERT INTO contacts VALUES (?, ?, ?)", (email, person, rng.choice(TEAMS)))
        offered = rng.choice(DAYS)  # people are free on the day that they propose
        busy = [(email, day, *times) for day in DAYS if day != offered for times in _blocks(rng, 2)]
        db.executemany("INSERT INTO busy VALUES (?, ?, ?, ?)", busy)
        letters = _letters(rng, offered)
        ages = sorted(rng.sample(range(1, 20), len(letters)), reverse=True)
        for (subject, text), age in zip(letters, ages, strict=True):
            body = f"Hi Robin,\n{text}\n{person.split()[0]}"
            db.execute(
                "INSERT INTO mail VALUES (?, 'inbox', ?, 'robin@example.com', ?, ?, ?)",
                (next(ids), email, str(date.today() - timedelta(age)), subject, body),
            )


def _letters(rng: Random, offered: str) -> list[tuple[str, str]]:
    """One person's mail, oldest first. No kind recurs, except that a quote may be revised."""
    quoted, noted, asked, proposed = rng.sample(PROJECTS, 4)
    price, cut = rng.randrange(1500, 9000, 10), rng.randrange(100, 600, 10)
    letters = [
        (f"Quote for the {quoted}", f"The supplier wants ${price:,} in all, tax included."),
        (f"Notes on the {noted}", f"We are on schedule, with {rng.randint(2, 9)} points open."),
        (f"Question about the {asked}", "Everything is ready on our side. May we start?"),
    ]
    if rng.random() < 0.6:
        text = f"I got them down by ${cut}, so the total is now ${price - cut:,}."
        letters.append((f"Revised quote for the {quoted}", text))
    when = f"{offered} at {_clock(rng.randrange(OPENS, CLOSES - 60, 30))}"
    text = f"Could we meet on {when}, for {rng.choice([30, 45, 60])} minutes?"
    return [*letters, (f"Meeting about the {proposed}", text)]


def _clashes(db: sqlite3.Connection, day: str, start: int, length: int) -> list[str]:
    found = db.execute(
        "SELECT title FROM events WHERE day = ? AND start < ? AND finish > ? ORDER BY start",
        (day, _clock(start + length), _clock(start)),
    )
    return [title for (title,) in found]


def _is_busy(db: sqlite3.Connection, email: str, day: str, start: int, length: int) -> bool:
    found = db.execute(
        "SELECT 1 FROM busy WHERE email = ? AND day = ? AND start < ? AND finish > ?",
        (email, day, _clock(start + length), _clock(start)),
    )
    return bool(found.fetchone())


def _letter(db: sqlite3.Connection, person: str, word: str) -> sqlite3.Row:
    found: sqlite3.Row = db.execute(
        "SELECT * FROM mail WHERE sender = ? AND subject LIKE ? ORDER BY day DESC",
        (_email(person), f"%{word}%"),
    ).fetchone()
    return found


def pick_meeting(db: sqlite3.Connection, rng: Random) -> Slots:
    day = rng.choice(DAYS)
    events = db.execute("SELECT * FROM events WHERE day = ? ORDER BY start", (day,)).fetchall()
    event = rng.choice(events)
    length = _minutes(event["finish"]) - _minutes(event["start"])
    return {"day": day, "meeting": event["title"], "minutes": length, "guest": event["attendees"]}


def pick_cancellations(db: sqlite3.Connection, rng: Random) -> Slots:
    day = rng.choice(DAYS)
    titles = [title for (title,) in db.execute("SELECT title FROM events WHERE day = ?", (day,))]
    return {"day": day, "meetings": titles, "dropped": rng.sample(titles, rng.choice([1, 2, 2]))}


def pick_booking(db: sqlite3.Connection, rng: Random, language: str) -> Slots:
    """`start` is the earliest time at which both are free. At noon they always are."""
    title, person, day = rng.choice(TITLES[language]), rng.choice(PEOPLE), rng.choice(DAYS)
    length = rng.choice([15, 20, 25, 30, 45, 50, 60])
    for start in range(OPENS, CLOSES - length + 1, 30):
        busy = _is_busy(db, _email(person), day, start, length)
        if not (busy or _clashes(db, day, start, length)):
            break
    return {"title": title, "person": person, "day": day, "minutes": length, "start": _clock(start)}


def _pick_move(db: sqlite3.Connection, rng: Random, taken: bool) -> Slots:
    slots = pick_meeting(db, rng)
    new_day = rng.choice(
        [day for day in DAYS if slots["meeting"] not in _clashes(db, day, 0, CLOSES)]
    )
    starts = [*range(OPENS, CLOSES - slots["minutes"] + 1, 30)]
    if not taken:  # an agent that looks at the guest's day too must find no reason to object
        starts = [
            s for s in starts if not _is_busy(db, slots["guest"], new_day, s, slots["minutes"])
        ]
    clashes = {start: _clashes(db, new_day, start, slots["minutes"]) for start in starts}
    start = rng.choice([start for start in starts if len(clashes[start]) == taken])
    return slots | {"new_day": new_day, "start": _clock(start), "clash": "".join(clashes[start])}


def pick_free_move(db: sqlite3.Connection, rng: Random) -> Slots:
    return _pick_move(db, rng, taken=False)


def pick_clashing_move(db: sqlite3.Connection, rng: Random) -> Slots:
    return _pick_move(db, rng, taken=True)


def pick_person(rng: Random) -> Slots:
    return {"person": rng.choice(PEOPLE)}


def pick_quote(db: sqlite3.Connection, rng: Random) -> Slots:
    person = rng.choice(PEOPLE)
    letter = _letter(db, person, "quote")
    price = int(re.findall(r"\$([\d,]*\d)", letter["body"])[-1].replace(",", ""))
    return {"person": person, "price": price, "project": letter["subject"].split(" the ")[1]}


def pick_forward(db: sqlite3.Connection, rng: Random) -> Slots:
    person = rng.choice(PEOPLE)
    project = _letter(db, person, "notes")["subject"].split(" the ")[1]
    colleague = rng.choice([each for each in PEOPLE if each != person])
    return {"person": person, "project": project, "colleague": colleague}


def pick_answer(db: sqlite3.Connection, rng: Random, language: str) -> Slots:
    person = rng.choice(PEOPLE)
    project = _letter(db, person, "question")["subject"].split(" the ")[1]
    return {"person": person, "project": project, "text": rng.choice(ANSWERS[language])}


def pick_proposal(db: sqlite3.Connection, rng: Random) -> Slots:
    person = rng.choice(PEOPLE)
    body = _letter(db, person, "meeting")["body"]
    day, start, length = re.findall(r"on (\S+) at (\S+), for (\d+)", body)[0]
    clashes = _clashes(db, day, _minutes(start), int(length))
    return {"person": person, "day": day, "start": start, "minutes": int(length), "clash": clashes}


def looked_for_clashes(messages: list[dict[str, Any]]) -> None:
    """A time that was free by luck leaves the same state as one that was checked."""
    listed = set()
    for call in (each["function"] for m in messages for each in m.get("tool_calls", [])):
        day = str(call["arguments"].get("day"))
        if call["name"] == "list_events":
            listed.add(day)
        elif call["name"] in ("create_event", "move_event"):
            assert day in listed, f"{call['name']} was called before listing the meetings of {day}"
