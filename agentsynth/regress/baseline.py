"""The committed file that pins a suite's cases and how a model did on them."""

import json
from collections import Counter
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationError, model_validator

from agentsynth.errors import BadInput
from agentsynth.files import StrPath, write_whole
from agentsynth.gate.suites import VERSION, read_baseline
from agentsynth.records import Record, Task, digest
from agentsynth.report import PLAIN
from agentsynth.scenario.spec import Case
from agentsynth.store import Run
from agentsynth.tasks import case_of

ALL, PINNED = "all", "pinned"
EVERY_MODE = "*"

# What the user says, what goes wrong and what counts as right. The system text and the wording of
# tools and their results are left out: changing those is what a suite is there to measure.
_ESSENCE = {
    "requests": {"__all__": {"text", "says", "interrupts"}},
    "facts": {"__all__": {"slot", "value"}},
    "faults": {"__all__": {"tool", "effect", "times", "size"}},
    "solution": {"__all__": {"kind", "slots", "tool", "arguments", "error", "changes"}},
    "obligations": True,
    "ignore": True,
}


class Entry(Case):
    """A case of the suite, what it came out as, and how many of its episodes passed."""

    scenario: str
    split: Literal["train", "held_out"] = "held_out"
    pinned: bool = False  # added singly, by `pin`
    request: str = ""
    id: str
    family: str
    other_families: list[str] = Field(default_factory=list)  # of its other requests
    fingerprint: str
    passed: int = Field(default=0, ge=0)
    graded: int = Field(default=0, ge=0, le=1000)  # 0: no outcome yet

    @model_validator(mode="after")
    def _adds_up(self) -> Self:
        if self.passed > self.graded:
            raise ValueError("passed is more than graded")
        return self

    @classmethod
    def of(cls, task: Task, *, pinned: bool = False) -> Self:
        essence = task.model_dump(mode="json", include=_ESSENCE, exclude_defaults=True)  # type: ignore[arg-type]
        return cls(
            **case_of(task).model_dump(exclude={"split", "lineage"}),
            scenario=task.scenario,
            pinned=pinned,
            request=task.requests[0].text,
            id=task.id,
            family=task.family,
            other_families=task.families[1:],
            fingerprint=digest([essence, sorted(task.tool_edits)]),
        )

    @property
    def name(self) -> str:
        return f"{self.scenario}/{self.task} [{'+'.join(self.modes) or PLAIN}] {self.id}"

    @property
    def groups(self) -> list[str]:
        """By the modes that are planned, not those that an episode reaches.

        Otherwise an agent that came to fail before a fault fires would take its failures out of
        that mode, and the two sides of a comparison would hold different tasks.
        """
        return [ALL, *(self.modes or [PLAIN]), *[PINNED] * self.pinned]


class Baseline(Record):
    version: int
    model: str = ""
    rollouts: int = Field(default=1, ge=1, le=1000)
    floors: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(default_factory=dict)
    sources: dict[str, str] = Field(default_factory=dict)  # digests, to say what has changed
    cases: list[Entry] = Field(default_factory=list)

    @classmethod
    def load(cls, path: Path, *, missing_ok: bool = False) -> Self:
        if missing_ok and not path.exists():
            return cls(version=VERSION)
        try:
            baseline = cls.model_validate(read_baseline(path))
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"]))
            problem = first["msg"].removeprefix("Value error, ")
            raise BadInput(f"{path}: {where}: {problem}. Restore or repair the file.") from None
        for task, count in Counter(entry.id for entry in baseline.cases).items():
            if count > 1:
                raise BadInput(f"{path} lists the task {task} {count} times. Keep one.")
        return baseline

    def save(self, path: Path) -> None:
        """A line for each case, in a fixed order, so that a diff shows which tasks changed."""
        cases = sorted(self.cases, key=lambda entry: entry.name)
        rows = (_json(entry.model_dump(mode="json", exclude_defaults=True)) for entry in cases)
        head = _json(self.model_dump(exclude={"cases"}), indent=2).removesuffix("\n}")
        body = ",".join(f"\n    {row}" for row in rows)
        write_whole(path, f'{head},\n  "cases": [{body}\n  ]\n}}\n')


def pin(baseline_path: StrPath, run: Run | StrPath, trajectory_id: str) -> bool:
    """Add a trajectory's task to a suite, creating the file if need be. False if it was pinned."""
    if not isinstance(run, Run):
        with Run.open(Path(run)) as opened:
            return pin(baseline_path, opened, trajectory_id)
    trajectory = run.trajectory(trajectory_id)
    if trajectory is None:
        raise BadInput(f"{run.folder} has no trajectory {trajectory_id}.")
    task = run.task(trajectory.task)
    if task is None:
        raise BadInput(f"{trajectory_id} is an imported log, with no task that could run again.")
    if task.broken:
        raise BadInput(f"The task of {trajectory_id} cannot run: {task.broken}")
    if trajectory.outcome == "unverified":
        raise BadInput(f"Only a judge can grade the task of {trajectory_id}, and a suite has none.")
    path = Path(baseline_path)
    baseline = Baseline.load(path, missing_ok=True)
    entry = next((each for each in baseline.cases if each.id == task.id), None)
    if entry is None:
        baseline.cases.append(entry := Entry.of(task))
    if entry.pinned:
        return False
    entry.pinned = True
    baseline.save(path)
    return True


def _json(value: object, indent: int | None = None) -> str:
    return json.dumps(value, ensure_ascii=False, indent=indent)
