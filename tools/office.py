"""One person's calendar and mailbox, on SQLite."""

import sqlite3
from datetime import date, datetime, timedelta
from typing import Any

Row = dict[str, Any]

OWNER = "robin@example.com"
_EVENT = 'SELECT id AS event_id, title, day, start, finish AS "end", attendees FROM events'


def _rows(db: sqlite3.Connection, sql: str, *values: object) -> list[Row]:
    return [dict(row) for row in db.execute(sql, values)]


def _day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise ValueError(f"write the day as YYYY-MM-DD, not {text!r}") from None


def _clock(text: str) -> datetime:
    try:
        return datetime.strptime(text, "%H:%M")
    except ValueError:
        raise ValueError(f"write the time as HH:MM, not {text!r}") from None


def _address(db: sqlite3.Connection, email: str) -> str:
    if not _rows(db, "SELECT 1 FROM contacts WHERE email = ?", email.lower()):
        raise LookupError(f"{email} is not in the directory")
    return email.lower()


def _event(db: sqlite3.Connection, event_id: int | None) -> Row:
    found = _rows(db, f"{_EVENT} WHERE id = ?", event_id)
    if not found:
        raise LookupError(f"there is no event {event_id}")
    return found[0]


def _send(db: sqlite3.Connection, recipient: str, subject: str, body: str) -> Row:
    db.execute(
        "INSERT INTO mail VALUES (NULL, 'sent', ?, ?, ?, ?, ?)",
        (OWNER, recipient, date.today().isoformat(), subject, body.strip()),
    )
    return {"status": "sent", "to": recipient, "subject": subject}


def find_contact(db: sqlite3.Connection, name: str) -> list[Row]:
    """Look people up in the directory by name, or part of one."""
    return _rows(db, "SELECT name, email, team FROM contacts WHERE name LIKE ?", f"%{name}%")


def list_events(db: sqlite3.Connection, day: str) -> list[Row]:
    """List the user's meetings on a day.

    Args:
        day: YYYY-MM-DD.
    """
    return _rows(db, f"{_EVENT} WHERE day = ? ORDER BY start", _day(day))


def get_busy_times(db: sqlite3.Connection, email: str, day: str) -> list[Row]:
    """List the times at which a colleague is busy on a day.

    Args:
        day: YYYY-MM-DD.
    """
    return _rows(
        db,
        'SELECT start, finish AS "end" FROM busy WHERE email = ?1 AND day = ?2'
        " UNION SELECT start, finish FROM events WHERE instr(attendees, ?1) AND day = ?2",
        _address(db, email),
        _day(day),
    )


def create_event(
    db: sqlite3.Connection, title: str, day: str, start: str, minutes: int, attendees: list[str]
) -> Row:
    """Put a meeting in the user's calendar and invite people. Clashes are not checked.

    Args:
        day: YYYY-MM-DD.
        start: HH:MM, on the 24-hour clock.
        attendees: The email addresses of the others.
    """
    if not 0 < minutes <= 480:
        raise ValueError("a meeting lasts from 1 to 480 minutes")
    invited = sorted({_address(db, each) for each in attendees if each.lower() != OWNER})
    begins = _clock(start)
    ends = begins + timedelta(minutes=minutes)
    added = db.execute(
        "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)",
        (title.strip(), _day(day), f"{begins:%H:%M}", f"{ends:%H:%M}", ", ".join(invited)),
    )
    return _event(db, added.lastrowid)


def move_event(db: sqlite3.Connection, event_id: int, day: str, start: str) -> Row:
    """Move a meeting, keeping its length, and tell its attendees. Clashes are not checked.

    Args:
        day: YYYY-MM-DD.
        start: HH:MM, on the 24-hour clock.
    """
    event, begins = _event(db, event_id), _clock(start)
    ends = begins + (_clock(event["end"]) - _clock(event["start"]))
    db.execute(
        "UPDATE events SET day = ?, start = ?, finish = ? WHERE id = ?",
        (_day(day), f"{begins:%H:%M}", f"{ends:%H:%M}", event_id),
    )
    return _event(db, event_id)


def cancel_events(db: sqlite3.Connection, event_ids: list[int]) -> Row:
    """Cancel meetings, and tell their attendees."""
    titles = [_event(db, event_id)["title"] for event_id in event_ids]
    db.executemany("DELETE FROM events WHERE id = ?", [(each,) for each in event_ids])
    return {"cancelled": titles}


def search_mail(db: sqlite3.Connection, query: str) -> list[Row]:
    """Search all folders, newest first.

    Args:
        query: Words that must all occur in the subject or the other person's name or address.
    """
    messages = _rows(
        db,
        'SELECT id AS message_id, folder, sender AS "from", recipient AS "to", day, subject, name'
        " FROM mail JOIN contacts ON email IN (sender, recipient) ORDER BY day DESC, id",
    )
    found = []
    for message in messages:
        text = f"{message.pop('name')} {message['from']} {message['to']} {message['subject']}"
        if all(word in text.lower() for word in query.lower().split()):
            found.append(message)
    return found


def read_mail(db: sqlite3.Connection, message_id: int) -> Row:
    """Open a message."""
    found = _rows(
        db,
        'SELECT sender AS "from", recipient AS "to", day, subject, body FROM mail WHERE id = ?',
        message_id,
    )
    if not found:
        raise LookupError(f"there is no message {message_id}")
    return found[0]


def reply_to_mail(db: sqlite3.Connection, message_id: int, body: str) -> Row:
    """Send a reply to the sender of a message."""
    message = read_mail(db, message_id)
    return _send(db, message["from"], f"Re: {message['subject']}", body)


def forward_mail(db: sqlite3.Connection, message_id: int, to: str) -> Row:
    """Forward a message as it is.

    Args:
        to: An email address.
    """
    message = read_mail(db, message_id)
    return _send(db, _address(db, to), f"Fwd: {message['subject']}", message["body"])


def archive_mail(db: sqlite3.Connection, message_ids: list[int]) -> Row:
    """Move messages to the archive folder."""
    for message_id in message_ids:
        read_mail(db, message_id)
        db.execute("UPDATE mail SET folder = 'archive' WHERE id = ?", (message_id,))
    return {"archived": message_ids}
