"""What mining found: bad cases, grouped by what went wrong."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import Field

from agentsynth.errors import BadInput
from agentsynth.records import Json, Record
from agentsynth.store.run import Run

LOGS = "logs"  # in a case's lineage: the fingerprints of the log files that it descends from
FINGERPRINT_LENGTH = 16  # the start of a file's SHA-256


class Member(Record):
    trajectory: str
    turn: int | None = None  # the assistant turn that decided it, where one did
    detail: str = ""  # what is wrong there; may quote a user or a model


class Cause(Record):
    """What a task needs for the model to fail on it in this way."""

    # Such as {"mode": ["ellipsis"], "language": ["zh"]}. All must hold together.
    conditions: dict[str, list[str]] = Field(default_factory=dict)
    confirmed: bool = False  # by removing each condition and running the model again
    evidence: list[str] = Field(default_factory=list)

    def __str__(self) -> str:
        named = [f"{kind} {each}" for kind, values in self.conditions.items() for each in values]
        if not named:
            return "no cause found"
        return " + ".join(named) + ("" if self.confirmed else " (unconfirmed)")


class Reproducer(Record):
    """The smallest task known to fail in this way."""

    scenario: str
    case: Json  # an entry for the scenario's `cases`
    requests: list[str]  # what the user says
    failed: int  # of `played` rollouts
    played: int


class Group(Record):
    id: str
    title: str
    members: list[Member]
    cause: Cause = Field(default_factory=Cause)
    reproducer: Reproducer | None = None  # None for logs, which cannot be played again
    uncovered: str = ""  # why no task of the scenarios stands for it
    training_cases: int = 0
    held_out_cases: int = 0


class Mining(Record):
    out: str  # the folder that its cases went to; "" if it had none
    groups: list[Group]
    logs: list[str] = Field(default_factory=list)  # fingerprints of the files that were mined
    not_run: list[str] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)


def add_mining(run: Run, mining: Mining) -> None:
    with run.db:
        run.db.execute("INSERT INTO minings (data) VALUES (?)", (mining.model_dump_json(),))


def latest_mining(run: Run) -> Mining | None:
    row = run.db.execute("SELECT data FROM minings ORDER BY id DESC LIMIT 1").fetchone()
    return Mining.model_validate_json(row[0]) if row else None


def latest_groups(run: Run) -> list[Group]:
    """Largest first. Empty if the run has not been mined."""
    mining = latest_mining(run)
    return mining.groups if mining else []


def mined_logs(run: Run) -> set[str]:
    """Fingerprints of the logs that were mined in this run, or that its tasks descend from."""
    rows = run.db.execute(
        "SELECT json_extract(data, '$.logs') FROM minings"
        f" UNION SELECT json_extract(data, '$.lineage.{LOGS}') FROM tasks"
    )
    return {log for (logs,) in rows if logs for log in json.loads(logs)}


def refuse_as_evaluation(mined: set[str], against: Iterable[Path]) -> None:
    """A score on a log that shaped the training data would mean nothing."""
    for path in against if mined else ():
        for file in filter(Path.is_file, [path, *sorted(path.rglob("*"))]):
            with file.open("rb") as stream:
                fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()
            if fingerprint[:FINGERPRINT_LENGTH] in mined:
                raise BadInput(
                    f"{file} cannot be both mined and named in --against: a log that shapes the"
                    " training data is no evaluation. Split it, and use one part for each."
                )
