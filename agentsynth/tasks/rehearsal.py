"""Executing a template's solution once, which turns it into plain steps with real results."""

from collections.abc import AsyncGenerator
from random import Random
from typing import Any

from pydantic import ValidationError

from agentsynth.agent.tools import prepare
from agentsynth.modes import DoesNotApply, Draft, Wish
from agentsynth.records import Call, Json, Request, Step
from agentsynth.sandbox import CodeBroken, EpisodeDied, Session
from agentsynth.scenario import Scenario, Template
from agentsynth.scenario.document import Where
from agentsynth.scenario.model import clock_values
from agentsynth.scenario.spec import StepSpec
from agentsynth.scenario.validation import problems
from agentsynth.tasks.asking import question_for
from agentsynth.text.markup import json_or_text
from agentsynth.text.personas import join_sentences
from agentsynth.text.schemas import ToolSchemas
from agentsynth.text.slots import Phrases
from agentsynth.text.templates import TEMPLATE_ERRORS, render_prose, render_value
from agentsynth.text.values import parts

MAX_STEPS = 200


class BrokenSolution(Exception):
    """The message names the file, line and step."""


class Rehearsal:
    def __init__(
        self, scenario: Scenario, template: Template, draft: Draft, session: Session, seed: str
    ) -> None:
        self._scenario, self._template, self._draft = scenario, template, draft
        self._session, self._seed = session, seed
        self._schemas = ToolSchemas([{"function": each} for each in scenario.schemas.values()])
        self._where: Where = ()
        self._values: Json = {}
        self.steps: list[Step] = []
        self.places: list[Where] = []  # of each step, in the scenario file
        self.requests: list[Request] = []
        self.ignore: list[str] = []

    async def run(self) -> None:
        wishes, language = self._draft.wishes, self._draft.locale.language
        try:
            self._where = ("prepare",)
            await prepare(self._template, self._session, wishes[0].slots, language)
            for index, wish in enumerate(wishes):
                await self._fulfil(wish, any(each.interrupts for each in wishes[index + 1 :]))
        except (CodeBroken, EpisodeDied, BrokenSolution, *TEMPLATE_ERRORS) as error:
            if len(self.requests) > 1 and len(wishes) > 1:
                raise DoesNotApply("the second request cannot follow the first") from error
            raise BrokenSolution(f"{self._template.place(self._where)}: {error}") from error

    async def _fulfil(self, wish: Wish, interrupted: bool) -> None:
        self._values = clock_values(self._scenario.spec.now) | wish.slots
        self._where = ("say",)
        text = wish.text or self._render(wish.phrasing, wish.shown)
        text = join_sentences([text, wish.afterthought], self._draft.locale.language)
        self.requests.append(
            Request(text=text, slots=wish.slots, interrupts=wish.interrupts, mode=wish.mode)
        )
        self._ask(list(self._draft.withheld), None)
        script, result = self._script(wish), None
        while step := await script.asend(result):
            if len(self.steps) >= MAX_STEPS:
                raise BrokenSolution(f"it takes more than {MAX_STEPS} steps")
            result = await self._take(step, wish)
            if interrupted and step.confirm:
                break
        await script.aclose()
        if interrupted:
            if self.steps[-1].kind != "confirm" or any(step.changes for step in self.steps):
                raise DoesNotApply("nothing is put up for a yes before the first write")
            return
        if not self.steps or self.steps[-1].kind != "reply":
            raise BrokenSolution("it must end with a `reply`")
        self._where = ("expect",)
        self._require_said(self._template.spec.expect.says)
        self.ignore += self._value(self._template.spec.expect.ignore)

    async def _script(self, wish: Wish) -> AsyncGenerator[StepSpec | None, Any]:
        """The steps, and then None. Each is sent the result of the one before."""
        solution = self._template.spec.solution
        if isinstance(solution, list):
            for index, step in enumerate(solution):
                self._where = ("solution", index)
                if self._value(step.condition):
                    yield (
                        step.model_copy(update={"args": self._value(step.args)})
                        if step.args
                        else step
                    )
        else:
            self._where = ("solution",)
            start = {"slots": wish.slots, "language": self._draft.locale.language}
            data = await self._session.ask("solve", hook=self._template.solver, **start)
            while data is not None:
                data = await self._session.ask("resume", result=(yield _as_step(data)))
        yield None

    async def _take(self, step: StepSpec, wish: Wish) -> Any:
        self._values |= step.values
        for name, value in step.let.items():
            self._values[name] = self._value(value)
        last = [each.kind for each in self.steps[-1:] if each.request == len(self.requests) - 1]
        if last == ["reply"] and not (step.user or step.let):
            raise BrokenSolution("a `reply` ends the agent's turn, so a `user` step must follow")
        if step.call:
            result = json_or_text(await self._call(step.call, step.args, step.fails))
            self._values |= {step.bind: result} if step.bind else {}
            return result
        if step.ask:
            self._ask(step.ask, step.saying)
        elif step.user:
            interrupts = bool(self.steps) and self.steps[-1].kind == "confirm"
            text = self._speak(step.user)
            self.requests.append(Request(text=text, slots=wish.slots, interrupts=interrupts))
        elif text_of := step.confirm or step.reply:
            self._add(Step(kind="confirm" if step.confirm else "reply", text=self._speak(text_of)))
            self._require_said(step.says)
        return None

    async def _call(self, tool: str, arguments: Json, should_fail: bool) -> str:
        if problem := self._schemas.problem(Call(id="", name=tool, arguments=arguments)):
            raise BrokenSolution(f"{tool}: {problem}")
        result = await self._session.call(tool, arguments)
        if result.error != should_fail:
            outcome = f"gives {result.text[-300:]!r}" if result.error else "was meant to fail"
            raise BrokenSolution(f"{tool}({arguments}) {outcome}")
        known = any(
            (step.tool, step.arguments, step.result) == (tool, arguments, result.text)
            and step.request < len(self.requests) - 1
            for step in self.steps
        )
        if result.changes or not known:  # what an earlier request has shown is not read again
            self._add(
                Step(
                    kind="call",
                    tool=tool,
                    arguments=arguments,
                    result=result.text,
                    error=result.error,
                    changes=result.changes,
                )
            )
        return result.text

    def _ask(self, names: list[str], wording: Phrases | None) -> None:
        slots = self._template.outline.slots
        if unknown := set(names) - slots.keys():
            raise BrokenSolution(f"it asks for `{min(unknown)}`, which is not under `slots`")
        names = [name for name in names if not any(name in step.slots for step in self.steps)]
        if not names:
            return
        if self.steps and self.steps[-1].kind == "ask":  # one question instead of two in a row
            names, wording = [*names, *self.steps.pop().slots], None
            self.places.pop()
        wanted = {slots[name]: self._draft.withheld.get(name, False) for name in names}
        rng = Random(f"{self._seed}/ask/{names}")
        language = self._draft.locale.language
        text = self._speak(wording) if wording else question_for(wanted, language, rng)
        self._add(Step(kind="ask", text=text, slots=tuple(names)))

    def _add(self, step: Step) -> None:
        step.request = len(self.requests) - 1
        self.steps.append(step)
        self.places.append(self._where)

    def _require_said(self, values: list[Any]) -> None:
        """A list in the file gives alternatives; a list in a slot must be said whole."""
        for source in values:
            rendered = tuple(parts(self._value(source)))
            groups = [rendered] if isinstance(source, list) else [(part,) for part in rendered]
            self.requests[-1].says += tuple(groups)

    def _speak(self, wordings: Phrases) -> str:
        language = self._draft.locale.language
        if language not in wordings:
            raise BrokenSolution(f"a step has no wording in {language}, as `say` has")
        rng = Random(f"{self._seed}/{len(self.requests)}/{min(wordings[language])}")
        return self._render(rng.choice(wordings[language]), {})

    def _render(self, source: str, shown: dict[str, str]) -> str:
        locale, slots = self._draft.locale, self._template.outline.slots
        typed = {name: slots[name].type for name in slots if name in self._values}
        return render_prose(source, self._values, typed, shown, locale)

    def _value(self, source: Any) -> Any:
        return render_value(source, self._values, self._draft.locale)


def _as_step(data: Any) -> StepSpec:
    try:
        return StepSpec.model_validate(data)
    except ValidationError as error:
        where, message = next(problems(error, StepSpec))
        raise BrokenSolution(f"it yields {data!r}: {'.'.join(map(str, where))} {message}") from None
