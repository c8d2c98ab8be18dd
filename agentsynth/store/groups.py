"""What mining found: bad cases, grouped by what went wrong."""

from pydantic import Field

from agentsynth.records import Json, Record
from agentsynth.store.run import Run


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
