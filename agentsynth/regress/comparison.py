"""A suite's new outcomes against its baseline's, for each failure mode and for all together."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

from agentsynth.errors import CheckFailed, InfrastructureError
from agentsynth.records import Trajectory
from agentsynth.regress import significance
from agentsynth.regress.baseline import ALL, EVERY_MODE, PINNED, Entry
from agentsynth.regress.significance import FALSE_ALARMS, MAX_ERRORED, POWER, Pair
from agentsynth.report import PLAIN, Tally

Verdict = Literal["errored", "regressed", "under floor", "new", "too small", "held"]


@dataclass
class Played:
    """A task of the suite: its entry, with the baseline's outcomes, and its episodes now."""

    entry: Entry
    now: Tally = field(default_factory=Tally)
    failure: Trajectory | None = None  # the shortest
    error: str = ""

    def add(self, trajectory: Trajectory) -> None:
        self.now.add(trajectory.outcome, 1)
        if trajectory.outcome == "errored":
            self.error = trajectory.error
        elif trajectory.outcome == "failed":
            self.failure = min(self.failure or trajectory, trajectory, key=_length)

    def recorded(self) -> Entry:
        """The entry for the next baseline. Outcomes of another model are never left in it."""
        return self.entry.model_copy(update={"passed": self.now.passed, "graded": self.pair.graded})

    @property
    def pair(self) -> Pair:
        graded = self.now.passed + self.now.failed
        return Pair(self.entry.passed, self.entry.graded, self.now.passed, graded)

    @property
    def change(self) -> int:
        """Negative if it passes less often than it did, and 0 if either side has no outcome."""
        pair = self.pair
        return pair.passed * pair.graded_before - pair.passed_before * pair.graded


@dataclass(frozen=True)
class Group:
    """The tasks of one failure mode, the plain ones, the pinned ones, or all."""

    name: str
    tasks: list[Played]
    floor: float | None
    p_value: float | None  # adjusted for the number of groups; None with nothing to compare
    power: float  # the chance that it catches a drop of significance.DROP

    @property
    def rate_before(self) -> float | None:
        return _mean_rate(task.pair[:2] for task in self.tasks)

    @property
    def rate(self) -> float | None:
        return _mean_rate(task.pair[2:] for task in self.tasks)

    @property
    def worse(self) -> list[Played]:
        return [task for task in self.tasks if task.change < 0]

    @property
    def better(self) -> list[Played]:
        return [task for task in self.tasks if task.change > 0]

    @property
    def episodes(self) -> int:
        return sum(task.now.total for task in self.tasks)

    @property
    def errored(self) -> int:
        return sum(task.now.errored for task in self.tasks)

    @property
    def regressed(self) -> bool:
        return self.p_value is not None and self.p_value <= FALSE_ALARMS

    @property
    def under_floor(self) -> bool:
        return round(self.rate or 0, 9) < (self.floor or 0)

    @property
    def shortest_failure(self) -> Trajectory | None:
        """Of a task that got worse, and of an episode that met the mode, where there is one."""
        failures = [task.failure for task in self.worse or self.tasks if task.failure]
        return min(failures, key=lambda t: (self.name in t.idle_modes, _length(t)), default=None)


@dataclass
class Comparison:
    model: str
    groups: list[Group]  # the first is that of all tasks
    updated: bool = False  # the outcomes became the baseline, which accepts any drop
    notes: list[str] = field(default_factory=list)

    @property
    def tasks(self) -> list[Played]:
        return self.groups[0].tasks

    def verdict(self, group: Group) -> Verdict:
        if group.errored > MAX_ERRORED * group.episodes:
            return "errored"
        if group.under_floor:
            return "under floor"
        if group.regressed:
            return "regressed"
        if group.p_value is None:
            return "new"
        return "held" if group.power >= POWER else "too small"

    @property
    def errored(self) -> list[Group]:
        return [group for group in self.groups if self.verdict(group) == "errored"]

    @property
    def failed(self) -> list[Group]:
        fatal = ("under floor",) if self.updated else ("under floor", "regressed")
        return [group for group in self.groups if self.verdict(group) in fatal]

    def require_pass(self) -> None:
        """Raise InfrastructureError for too many errors, or CheckFailed for a mode that failed."""
        if self.errored:
            raise InfrastructureError(f"No verdict. {self.finding(self.errored[0])}")
        if self.failed:
            raise CheckFailed("\n".join(map(self.finding, self.failed)))

    def finding(self, group: Group) -> str:
        """What is wrong with a group that errored or failed."""
        if self.verdict(group) == "errored":
            example = next(task.error for task in group.tasks if task.now.errored)
            return f"{group.name}: {group.errored} of {group.episodes} episodes errored: {example}"
        findings = []
        if group.regressed:
            findings.append(
                f"fell from {group.rate_before:.0%} to {group.rate:.0%}: {len(group.worse)} tasks"
                f" got worse and {len(group.better)} better (p = {group.p_value:.2g})"
            )
        if group.under_floor:
            findings.append(f"is at {group.rate:.1%}, under its floor of {group.floor:.1%}")
        return f"{group.name} {', and '.join(findings)}."


def compare(played: Iterable[Played], floors: Mapping[str, float]) -> list[Group]:
    members: dict[str, list[Played]] = defaultdict(list)
    for task in played:
        for name in task.entry.groups:
            members[name].append(task)
    paired = {
        name: pairs
        for name, tasks in members.items()
        if (pairs := [t.pair for t in tasks if t.pair.graded_before and t.pair.graded])
    }
    p_values = significance.adjusted_p_values(paired)
    return [
        Group(
            name,
            members[name],
            floors.get(name, None if name in (ALL, PINNED) else floors.get(EVERY_MODE)),
            p_values.get(name),
            _power(paired.get(name) or _as_a_baseline(members[name]), len(members)),
        )
        for name in sorted(members, key=lambda name: (name != ALL, name != PLAIN, name))
    ]


def _as_a_baseline(tasks: list[Played]) -> list[Pair]:
    """For the power that later runs will have against these outcomes."""
    return [Pair(*task.pair[2:], *task.pair[2:]) for task in tasks if task.pair.graded]


def _power(pairs: list[Pair], groups: int) -> float:
    if not pairs:
        return 0
    # Sides of unequal size weigh as much as two of their harmonic mean.
    episodes = sum(2 * p.graded_before * p.graded / (p.graded_before + p.graded) for p in pairs)
    passed, graded = sum(p.passed_before for p in pairs), sum(p.graded_before for p in pairs)
    return significance.power(int(episodes), groups, significance.cautious_rate(passed, graded))


def _mean_rate(counts: Iterable[tuple[int, int]]) -> float | None:
    rates = [passed / graded for passed, graded in counts if graded]
    return fmean(rates) if rates else None


def _length(trajectory: Trajectory) -> tuple[int, int]:
    return len(trajectory.turns), sum(len(turn.content) for turn in trajectory.turns)
