"""Scenarios as an RL environment: the episodes of `simulate`, with a trainer as the policy."""

import asyncio
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from typing import Self

from agentsynth.agent import Cast, Setup, play
from agentsynth.errors import BadInput
from agentsynth.files import StrPath
from agentsynth.formats.hermes import split_calls
from agentsynth.gate.cutting import unbacked_claims
from agentsynth.gate.effects import effects
from agentsynth.gate.suites import HeldOut, Named, families_in
from agentsynth.models import Reply
from agentsynth.models.wire import read_turn
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json, Task, Trajectory, Usage
from agentsynth.sandbox import Pool, choose_backend, pools_for
from agentsynth.scenario import Scenario, load_scenarios
from agentsynth.simulate.programs import require_programs
from agentsynth.tasks import Cell, Drawing, case_of
from agentsynth.verify import Evidence, untruths

_TRAINER = "trainer"
_REDRAWS = 8


class _Trainer:
    """The policy that waits for `step`."""

    name = _TRAINER

    def __init__(self) -> None:
        self.asked: asyncio.Future[Trajectory] = asyncio.Future()
        self.replies: asyncio.Queue[Reply] = asyncio.Queue()

    async def respond(self, task: Task, so_far: Trajectory) -> Reply:
        self.asked.set_result(so_far)
        return await self.replies.get()


class Episode:
    """One conversation. It holds a sandbox until it is done or closed."""

    def __init__(self, scenario: Scenario, task: Task, pool: Pool) -> None:
        self.task = task
        self._locale = scenario.locale(task.language)
        self._trainer = _Trainer()
        # How long the trainer takes, perhaps over a whole batch, is no fault of the policy's.
        self._playing = asyncio.create_task(
            play(scenario, task, pool, Cast(self._trainer, timed=False))
        )
        self.trajectory: Trajectory

    @property
    def messages(self) -> list[Json]:
        return self.trajectory.messages()

    @property
    def tools(self) -> list[Json]:
        return self.trajectory.tools

    @property
    def done(self) -> bool:
        return self._playing.done()

    @property
    def rewards(self) -> dict[str, float] | None:
        """1 or 0 for each check and for `truthful`. None until done, and if errored or closed."""
        if not self.done or self._playing.cancelled() or self.trajectory.outcome == "errored":
            return None
        seen = Evidence(self.task, self.trajectory.turns, self._locale, self.trajectory.system)
        truthful = not (
            any(untruths(seen, self.trajectory.outcome == "passed"))
            or any(unbacked_claims(self.trajectory, effects(self.trajectory)))
        )
        # The first check has the name of the stop reason if it fails.
        rewards = {"finished": 0.0, "truthful": float(truthful)}
        for check in self.trajectory.checks[1:]:
            rewards[check.name] = min(rewards.get(check.name, 1.0), float(check.passed))
        return rewards | {"finished": float(self.trajectory.checks[0].passed)}

    @property
    def reward(self) -> float | None:
        """1 if all of `rewards` are, else 0; None where `rewards` is."""
        return None if (rewards := self.rewards) is None else min(rewards.values())

    async def step(self, message: Json | str, *, cut_off: bool = False) -> list[Json]:
        """Take an assistant message, and return the tool results or user message that follow.

        A string is the model's own text, with any calls in `<tool_call>` tags.
        `cut_off`: sampling stopped at a length limit, which fails the episode.
        """
        if self.done or not self._trainer.asked.done():
            state = "is over" if self.done else "is in the middle of another step"
            raise BadInput(f"This episode {state}. `reset` starts a new one.")
        reply = _reply(message, cut_off)
        start = len(self.trajectory.turns) + 1
        self._trainer.asked = asyncio.Future()
        self._trainer.replies.put_nowait(reply)
        await self._advance()
        return [turn.message() for turn in self.trajectory.turns[start:]]

    async def close(self) -> None:
        """Give up an episode that is not done. It gets no reward."""
        self._playing.cancel()
        await asyncio.wait([self._playing])

    async def _advance(self) -> None:
        waits: list[asyncio.Future[Trajectory]] = [self._playing, self._trainer.asked]
        done, _ = await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        self.trajectory = done.pop().result()


def _reply(message: Json | str, cut_off: bool) -> Reply:
    fields = _parsed(message) if isinstance(message, str) else message
    try:
        if fields.get("role", "assistant") != "assistant":
            raise ValueError(f"its role is {fields['role']}")
        if not fields.keys() & {"role", "content", "tool_calls"}:
            raise ValueError("it has no role or content; of a choice, pass the `message`")
        turn = read_turn(fields, _TRAINER)
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise BadInput(f"`step` takes an assistant message in OpenAI's form: {error!r}.") from None
    for call, given in zip(turn.calls, fields.get("tool_calls") or (), strict=True):
        call.id = str(given.get("id") or "")
    return Reply(turn, "length" if cut_off else "stop", Usage())


def _parsed(text: str) -> Json:
    """A broken call stays in the text, as it does with a server."""
    turn = read_turn({"content": text}, _TRAINER)
    with suppress(ValueError, RecursionError):
        turn.content, calls = split_calls(turn.content)
        turn.calls = tuple(call.model_copy(update={"id": ""}) for call in calls)
    return turn.message()


@dataclass
class Environment:
    """Use it with `async with`. Any number of episodes may be under way at once."""

    scenarios: StrPath
    system: StrPath | None = None  # a file that replaces their system text
    held_out: Named = ()  # a baseline's path, or families, that are never drawn
    sandbox: str | None = None
    progress: Progress = SILENT

    async def __aenter__(self) -> Self:
        families = families_in(self.held_out)
        loaded = load_scenarios(self.scenarios, sandbox=self.sandbox, progress=self.progress)
        loaded = Setup.of(None, self.system, None).applied(loaded)
        backend = choose_backend(self.sandbox, trusted=False, progress=self.progress)
        require_programs(loaded, backend)
        self._scenarios = {scenario.name: scenario for scenario in loaded}
        for note in HeldOut(families).notes(self._scenarios):
            self.progress.note(note)
        self._tasks: dict[str, Task] = {}
        self._open: set[Episode] = set()
        async with AsyncExitStack() as stack:
            blueprints = [scenario.blueprint for scenario in loaded]
            pools = await stack.enter_async_context(pools_for(backend, blueprints))
            self._pools = dict(zip(loaded, pools, strict=True))
            self._drawing = Drawing(self._pools, 0, prove=True)
            for scenario in loaded:
                for case in (each for each in scenario.spec.cases if each.split == "held_out"):
                    families.update((await self._drawing.pinned(scenario, case)).families)
            self._kept_out = HeldOut(families)
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        async with self._stack:
            await asyncio.gather(*(episode.close() for episode in list(self._open)))

    async def tasks(self, count: int, seed: int = 0) -> list[Task]:
        """Draw `count` tasks as `simulate` does, less the held-out ones and those for a judge."""
        drawing = Drawing(self._pools, seed, prove=True)
        drawn = [task async for task in drawing.tasks(count)]
        if broken := next((task.broken for task in drawn if task.broken), None):
            raise BadInput(f"A solution does not work: {broken}")
        tasks = list(filter(self._trainable, drawn))
        if len(tasks) < len(drawn):
            self.progress.note(f"Left out {len(drawn) - len(tasks)} tasks: held out, or judged.")
        self._tasks |= {task.id: task for task in tasks}
        return tasks

    async def reset(self, task: Task | str, seed: int | None = None) -> Episode:
        """Start an episode of a task from `tasks`, or of the one with that id.

        With a `seed`, its slots and wording are drawn afresh, and the same seed draws the same.
        """
        name = task if isinstance(task, str) else task.id
        if name not in self._tasks:
            raise BadInput(f"This environment has drawn no task {name}. Call `tasks` first.")
        task = self._tasks[name]
        scenario = self._scenarios[task.scenario]
        if seed is not None:
            task = await self._redrawn(scenario, task, seed)
        episode = Episode(scenario, task, self._pools[scenario])
        self._open.add(episode)
        episode._playing.add_done_callback(lambda _: self._open.discard(episode))
        await episode._advance()
        return episode

    async def _redrawn(self, scenario: Scenario, task: Task, seed: int) -> Task:
        """The same template, modes, language and persona; the task itself if they give no other."""
        cell = Cell.of(scenario, case_of(task))
        for attempt in range(_REDRAWS):
            other = await self._drawing.draft(cell, f"{task.id}/{seed}/{attempt}", attempts=1)
            if other and not other.broken and self._trainable(other):
                return other
        return task

    def _trainable(self, task: Task) -> bool:
        judged = self._scenarios[task.scenario].templates[task.template].spec.expect.judged
        return not (judged or task.split == "held_out" or self._kept_out.among(task.families))
