"""Making one task: draw its slots, let modes reword it, execute its solution, let modes edit it."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from random import Random

from agentsynth.agent.tools import prepare
from agentsynth.models import Client, ContextOverflow, UnparseableOutput
from agentsynth.modes import DoesNotApply, Draft, Mode, Outline, Wish
from agentsynth.modes.steps import answers
from agentsynth.records import Fact, Json, Obligation, Request, Step, Task, digest
from agentsynth.records.tasks import family_of
from agentsynth.sandbox import CodeBroken, EpisodeDied, Pool, Session
from agentsynth.scenario.spec import Case
from agentsynth.tasks.matrix import Cell
from agentsynth.tasks.rehearsal import BrokenSolution, Rehearsal
from agentsynth.tasks.solvable import unknowable
from agentsynth.text.personas import persona_of
from agentsynth.text.templates import TEMPLATE_ERRORS, variables


@dataclass
class Drafter:
    """It is also the Stage that modes work on. Each part of the task has a seed of its own."""

    cell: Cell
    seed: str
    pool: Pool
    generator: Client | None = None
    slots: Json = field(default_factory=dict)
    _session: Session | None = None

    @property
    def outline(self) -> Outline:
        return self.cell.template.outline

    def modes(self) -> list[Mode]:
        setups = self.cell.scenario.modes_for(self.cell.template) if self.cell.modes else {}
        chosen = [
            self._rng(f"{name}/setup").choices(setups[name], [m.weight for m in setups[name]])[0]
            for name in self.cell.modes
        ]
        return sorted(chosen, key=lambda mode: mode.rank)

    async def make(self) -> Task:
        """Raises DoesNotApply. A task whose solution does not run comes back marked `broken`."""
        modes = self.modes()
        try:
            async with self.pool.session(self.seed) as self._session:
                draft = await self._draft(modes)
                task = self._task(draft, await self._rehearse(draft, self._session))
        except BrokenSolution as error:
            return broken_task(self.cell, self.seed, str(error), self.slots)
        finally:
            self._session = None
        await self._require_telling(task)
        for mode in modes:
            await mode.disturb(task, self, self._rng(mode.name))
        return task

    async def solution_for(self, slots: Json) -> list[Step]:
        """The template's plain solution for other slot values. Raises BrokenSolution."""
        locale = self.cell.scenario.locale(self.cell.language)
        draft = Draft(self.outline, locale, [Wish(slots, text="-")])
        async with self.pool.session(self.seed) as session:
            rehearsal = Rehearsal(self.cell.scenario, self.cell.template, draft, session, self.seed)
            await rehearsal.run()
        return rehearsal.steps

    async def siblings(self, slot: str, wanted: int = 1) -> list[Json]:
        identity = [each.name for each in self.outline.slots.values() if each.known == "asked"]
        lent = nullcontext(self._session) if self._session else self.pool.session(self.seed)
        async with lent as session:
            found: list[Json] = await session.ask(
                "siblings", slot=slot, keep=identity, wanted=wanted, **self._dice()
            )
        return found

    async def try_calls(self, steps: list[Step]) -> list[Step]:
        ran = []
        async with self.pool.session(self.seed) as session:
            await prepare(self.cell.template, session, self.slots, self.cell.language)
            for step in steps:
                result = await session.call(step.tool, step.arguments)
                outcome = {"result": result.text, "error": result.error, "changes": result.changes}
                ran.append(step.model_copy(update=outcome))
        return ran

    async def ask_model(self, prompt: str) -> str:
        if self.generator is None:
            raise DoesNotApply("it needs --generator-model")
        try:
            reply = await self.generator.chat([{"role": "user", "content": prompt}])
        except (ContextOverflow, UnparseableOutput) as error:
            raise DoesNotApply(str(error)) from error
        if reply.cut_off:
            raise DoesNotApply("the generator model's answer was cut off")
        return reply.turn.content

    def _rng(self, part: str) -> Random:
        return Random(f"{self.seed}/{part}")

    def _dice(self) -> Json:
        plan = self.cell.template.draw
        return {"plan": plan, "dice": f"{self.seed}/slots", "language": self.cell.language}

    async def _draft(self, modes: list[Mode]) -> Draft:
        assert self._session is not None
        cell = self.cell
        said = {slot.name for slot in self.outline.said()}
        whole = [each for each in self.outline.say[cell.language] if said <= variables(each)]
        try:
            self.slots = (
                await self._session.ask("draw", **self._dice()) if self.outline.slots else {}
            )
            self.slots |= cell.case.slots if cell.case else {}
            if lacking := self.outline.slots.keys() - self.slots.keys():
                raise CodeBroken(f"it gives no value for the slot `{min(lacking)}`")
            wish = Wish(self.slots, self._rng("phrasing").choice(whole))
            draft = Draft(self.outline, cell.scenario.locale(cell.language), [wish])
            draft.wide = cell.scenario.spec.wording == "wide"
            for mode in modes:
                await mode.rewrite(draft, self, self._rng(mode.name))
                for added in draft.wishes[1:]:
                    added.mode = added.mode or mode.name
        except (CodeBroken, EpisodeDied, *TEMPLATE_ERRORS) as error:
            raise BrokenSolution(f"{cell.template.place(('draw',))}: {error}") from error
        return draft

    async def _rehearse(self, draft: Draft, session: Session) -> Rehearsal:
        scenario, template = self.cell.scenario, self.cell.template
        rehearsal = Rehearsal(scenario, template, draft, session, self.seed)
        await rehearsal.run()
        steps, requests = rehearsal.steps, rehearsal.requests
        if found := unknowable(steps, requests, self.outline, scenario.system):
            raise BrokenSolution(
                f"{template.place(rehearsal.places[found[0]])}: unsolvable: no message or read"
                f" reveals {found[1]}. Say it, `ask` for it, read it, or mark it `known: derived`."
            )
        graded = (
            template.checkers
            or template.spec.expect.judged
            or any(all(map(str.strip, group)) for request in requests for group in request.says)
        )
        if not graded and not any(step.changes for step in steps):
            raise BrokenSolution(
                f"{template.place(('expect',))}: the solution changes nothing, so any reply would"
                " pass. Add `checks`, or `says` with a value that is not blank."
            )
        return rehearsal

    async def _require_telling(self, task: Task) -> None:
        """A question tests a mode only if missing the mode would give another answer."""
        last = len(task.requests) - 1
        if not task.modes or any(step.changes for step in task.steps_for(last)):
            return
        wrong = [step for step in task.steps_for(last - 1) if step.kind == "reply"]
        wrong = wrong if task.requests[last].mode else []
        for slots in task.misread.values():
            with suppress(BrokenSolution):
                wrong += (await self.solution_for(slots))[-1:]
        locale = self.cell.scenario.locale(task.language)
        if task.requests[last].says and any(
            answers(s.text, task.requests[last], locale) for s in wrong
        ):
            raise DoesNotApply("the wrong reading has the same answer")

    def _task(self, draft: Draft, rehearsal: Rehearsal) -> Task:
        cell = self.cell
        task = _blank(cell, self.seed, draft.first.phrasing, self.slots, rehearsal.requests)
        first = task.requests[0]
        task.wide = draft.wide
        first.text = persona_of(task).request(first.text, cell.language, self._rng("persona"))
        task.solution, task.misread = rehearsal.steps, draft.misread
        task.ignore = (*cell.scenario.spec.state.ignore, *rehearsal.ignore)
        task.obligations = list(cell.template.obligations)
        asked = [name for step in task.solution for name in step.slots]
        for slot in self.outline.slots.values():
            value = first.slots[slot.name]
            if slot.name in asked or slot.known == "asked":
                label, shown = slot.label(cell.language), draft.locale.show(value, slot.type)
                if slot.type == "text" and " " in shown and not shown.istitle():
                    shown = draft.locale.quoted(shown)  # or its start and end would be a guess
                task.facts.append(
                    Fact(slot=slot.name, value=value, label=label, shown=shown, cues=slot.cues)
                )
            if slot.name in asked:
                carriers = {k for s in task.solution for k, v in s.arguments.items() if v == value}
                task.obligations.append(
                    Obligation(kind="ask", slot=slot.name, names=tuple(sorted(carriers)))
                )
        return task


def broken_task(cell: Cell, seed: str, problem: str, slots: Json) -> Task:
    blank = _blank(cell, seed, problem, slots, [Request(text="", slots=slots)])
    return blank.model_copy(update={"broken": problem})


def _blank(cell: Cell, seed: str, wording: str, slots: Json, requests: list[Request]) -> Task:
    name = f"{cell.scenario.name}/{cell.template.name}"
    asked = [request.slots for request in requests]
    case = cell.case or Case(task=cell.template.name, seed=seed)
    return Task(
        # Tasks that differ only in the user's manner get one id, and so count as one.
        id=digest([name, asked, cell.modes, cell.language, wording]),
        scenario=cell.scenario.name,
        template=cell.template.name,
        family=family_of(cell.scenario.name, cell.template.name, slots),
        seed=seed,
        language=cell.language,
        persona=cell.persona,
        modes=cell.modes,
        split=case.split,
        pinned=case.slots,
        lineage=case.lineage,
        requests=requests,
    )
