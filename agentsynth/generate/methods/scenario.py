"""A first draft of tasks and modes: from tools alone, or for mined groups that no task covers."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

from agentsynth.errors import BadInput
from agentsynth.generate.candidates import Origin, Proposal
from agentsynth.generate.methods.base import Material, Method
from agentsynth.generate.plans import Plan, Planned
from agentsynth.generate.proposing import Ground, grounds, inventing
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.state_sources import is_money, sources_in_state
from agentsynth.mine.log_groups import BadLog
from agentsynth.modes import built_in
from agentsynth.records import Json
from agentsynth.store import Run
from agentsynth.store.groups import LOGS, latest_mining, refuse_as_evaluation

_MEMBERS_READ = 50
_EXAMPLES = [
    Plan(
        request="Could you move my booking {booking} to {day}?",
        calls=[Planned(tool="move_booking", args={"id": "{booking}", "day": "{day}"})],
        tell=[],
    ),
    Plan(
        request="Which room is {booking} in?",
        calls=[Planned(tool="get_booking", args={"id": "{booking}"})],
        tell=["{get_booking.room}"],
    ),
]


@dataclass(frozen=True)
class _Gap:
    title: str
    logs: list[BadLog]
    modes: tuple[str, ...]
    lineage: Json


class FirstDraft(Method):
    reads = "run"

    def __init__(self, material: Material) -> None:
        super().__init__(material)
        self._gaps = _gaps(material.path, material) if material.path else []

    async def prepare(self) -> None:
        scenario = self.bench.scenario
        if not scenario.schemas:
            raise self.lacking("tool to write a task for. Name a file that defines some.")
        for schema in scenario.schemas.values():
            takes = schema["parameters"].get("properties", {})
            self.bench.runner.money.update(filter(is_money, takes))
        self._grounds = await grounds(self.bench, await sources_in_state(self.bench.runner))
        self._aims = [
            (gap, log)
            for turn in range(_MEMBERS_READ)
            for gap in self._gaps
            for log in gap.logs[turn : turn + 1]
            if log.tools and log.tools[-1] in scenario.schemas
        ]
        for gap in self._gaps:
            if all(gap is not each for each, _ in self._aims):
                self.bench.notes.append(
                    f'"{gap.title}" is left out: it calls no tool that is here.'
                )
        if self._gaps and not self._aims:
            raise self.lacking("tool that the uncovered groups call. Add them to its toolkit.")

    async def propose(self, number: int, name: str, rng: Random) -> Proposal:
        tools = list(self.bench.scenario.schemas)
        tool, like = tools[number % len(tools)], ""
        origin = Origin("toolkit", modes=_ready_modes())
        if self._aims:
            gap, log = self._aims[number % len(self._aims)]
            tool, like = log.tools[-1], f' A real user wrote: "{log.request[:300]}"'
            details = gap.lineage | {"parent": log.trajectory}
            origin = Origin("mined", details=details, modes=gap.modes or origin.modes)

        def vet(plan: Plan) -> None:
            if all(call.tool != tool for call in plan.calls):
                raise Refusal("off_target", f"The task must call {tool}.")

        wish = f"Write a task for the tools of this agent, that calls {tool}.{like}"
        return inventing(self.bench, name, origin, self._ground(tool, rng), _EXAMPLES, wish, vet)

    def _ground(self, tool: str, rng: Random) -> Ground:
        """One that the tool runs on, or else the one that has most of its arguments."""
        takes = self.bench.scenario.schemas[tool]["parameters"].get("properties", {})
        shuffled = rng.sample(self._grounds, len(self._grounds))
        return max(shuffled, key=lambda g: (tool in g.traces, len(g.source.slots.keys() & takes)))


def _ready_modes() -> tuple[str, ...]:
    """The built-in ones that need no option."""
    return tuple(
        name
        for name, mode in built_in().items()
        if not any(option.is_required() for option in mode.model_fields.values())
    )


def _gaps(path: Path, material: Material) -> list[_Gap]:
    with Run.open(path) as run:
        mining = latest_mining(run)
        if not mining:
            raise BadInput(
                f"{path} has not been mined. Run: agentsynth mine {path} --scenarios DIR"
            )
        refuse_as_evaluation(set(mining.logs), material.against)
        gaps = []
        for group in (each for each in mining.groups if each.uncovered):
            members = (run.trajectory(each.trajectory) for each in group.members[:_MEMBERS_READ])
            logs = [BadLog.of(each, None) for each in members if each and each.split == "train"]
            logs = [log for log in logs if not material.off_limits.source_of(log.request)]
            modes = tuple(m for m in group.cause.conditions.get("mode", ()) if m in _ready_modes())
            gaps.append(_Gap(group.title, logs, modes, {"group": group.id, LOGS: mining.logs}))
    if not gaps:
        raise BadInput(f"Tasks cover every group that was mined in {path}, so there is no gap.")
    return gaps
