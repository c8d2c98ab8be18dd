"""The first stages, which look at one trajectory alone, and so can run on any node."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agentsynth.cluster import Cluster
from agentsynth.gate.cutting import Cutting, cut
from agentsynth.gate.rules import Rules
from agentsynth.gate.settings import GateSettings
from agentsynth.gate.stage import Candidates, Stage, apply
from agentsynth.records import Drop, Trajectory
from agentsynth.store import Run
from agentsynth.store.holding_out import held_out_trajectories


@dataclass(frozen=True)
class _Screened:
    drops: list[Drop]
    turns: list[list[int]]  # those that are left, for each trajectory
    calls_without_schema: int


class Screening:
    def __init__(self, settings: GateSettings, run: Run) -> None:
        # Simulated tasks are each marked when they are drawn; logs may mark one of a family.
        cutting = Cutting({each.family for each in held_out_trajectories(run) if each.source})
        self._rules = Rules(settings.rules)
        self.stages: list[Stage] = [
            stage for stage in (cutting, self._rules) if stage.name not in settings.skip
        ]

    def over(
        self, batches: Iterable[list[Trajectory]], cluster: Cluster | None
    ) -> Iterator[tuple[list[Candidates], list[Drop]]]:
        """Each batch with the turns that are left of it, and what was dropped."""
        sent: deque[list[Trajectory]] = deque()

        def sending() -> Iterator[list[Trajectory]]:
            for batch in batches:
                sent.append(batch)
                yield batch

        unchecked = 0
        for result in (
            cluster.spread(self._one)(sending()) if cluster else map(self._one, sending())
        ):
            unchecked += result.calls_without_schema
            yield list(map(Candidates, sent.popleft(), result.turns)), result.drops
        self._rules.calls_without_schema = unchecked

    def _one(self, trajectories: list[Trajectory]) -> _Screened:
        self._rules.calls_without_schema = 0
        whole = [cut(trajectory) for trajectory in trajectories]
        batch = [candidates for candidates in whole if candidates.turns]
        drops = [drop for stage in self.stages for drop in apply(stage, batch)]
        return _Screened(drops, [each.turns for each in whole], self._rules.calls_without_schema)
