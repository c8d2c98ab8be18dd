"""From a plan to an entry under `tasks`: executing it, and getting the agent's words for it."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from agentsynth.generate.asking import TEXT, Dialogue, prompt, record_of
from agentsynth.generate.bench import Bench
from agentsynth.generate.candidates import Candidate, Condition, Gist, Origin
from agentsynth.generate.placeholders import (
    as_template,
    listed,
    mentioned,
    own_words,
    texts_in,
)
from agentsynth.generate.plans import Plan, Planned, Source, Trace
from agentsynth.generate.prose import LANGUAGES, invented_value, require, vet
from agentsynth.generate.refusal import Refusal
from agentsynth.records import Json
from agentsynth.text.questions import question_in
from agentsynth.text.reports import admits_inability, claims_a_deed, sounds_finished
from agentsynth.text.values import parts, states

NO_VALUES = (
    "Values are placeholders in braces. Copy them exactly, and never write a number, id, date"
    " or name yourself."
)
_SPEAKING = f"""You write the short messages of an agent that serves a user with tools. \
{NO_VALUES} Say only what the calls show."""
_SPOKEN = [
    (
        "User: Move my booking {booking} to {day}.\nCalls: move_booking(id={booking}, day={day})\n"
        "confirm: ask for a yes beforehand, with {booking}, {day}.\nreply: report it as done.",
        {
            "confirm": "Shall I move booking {booking} to {day}?",
            "reply": "I have moved booking {booking} to {day}.",
        },
    ),
    (
        "User: Which room is {booking} in?\nCalls: get_booking(id={booking})\n"
        "reply: answer, with {get_booking.room}.",
        {"reply": "Booking {booking} is in room {get_booking.room}."},
    ),
]


def shown(call: Planned) -> str:
    arguments = (f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in call.args.items())
    return f"{call.tool}({', '.join(arguments)})"


def point_of(trace: Trace, tell: list[str]) -> list[Planned]:
    """The calls that the user cares about: writes, and reads whose result is asked for."""
    told = set(mentioned(tell))
    return [each.call for each in trace.ran if each.changes or told & each.values.keys()]


def slots_to_say(source: Source, calls: list[Planned], condition: Condition | None) -> list[str]:
    used = mentioned([call.args for call in calls]) + ([condition.slot] if condition else [])
    return [name for name in used if name in source.slots and not source.slots[name].known]


@dataclass
class TaskWriter:
    """A Proposal in two dialogues. A refusal goes to the one that is at fault."""

    bench: Bench
    name: str
    origin: Origin
    source: Source
    planning: Dialogue
    read_plan: Callable[[Dialogue], Awaitable[Plan]]
    condition: Condition | None = None
    plan: Plan | None = None  # once it has run
    _trace: Trace = field(init=False)
    _speaking: Dialogue | None = None

    @property
    def answers(self) -> list[str]:
        return [dialogue.last for dialogue in (self.planning, self._speaking) if dialogue]

    def refuse(self, refusal: Refusal) -> None:
        about_words = refusal.reason != "check" or re.search(
            r"would not be a sample|own check (confirm|says|reports_back)", refusal.advice
        )
        if self._speaking and about_words:
            self._speaking.refuse(refusal)
        else:
            self.plan = self._speaking = None
            self.planning.refuse(refusal)

    async def write(self) -> Candidate:
        if not (self.plan and self._speaking):
            plan = await self.read_plan(self.planning)
            language, known = self.source.language, self.bench.known
            vet("request", plan.request, self.source.slots, language, _without_numbers(known))
            self._trace = await self.bench.runner.run(self.source, plan.calls, self.name)
            self._vet_plan(plan)
            self.bench.require_new(plan.request, self.origin.novelty)
            self.plan, self._speaking = plan, self._speech_for(plan)
        speech = await self._speaking.texts()
        self._vet_speech(self.plan, speech)
        plan = self.plan.model_copy(update={"calls": self._trace.calls})
        entry, texts = self._entry(plan, speech), [plan.request, *speech.values()]
        gist = Gist(plan, self.condition, sum(bool(ran.changes) for ran in self._trace.ran))
        return Candidate(self.name, self.origin, plan.request, entry, texts, "", gist, self.source)

    def _vet_plan(self, plan: Plan) -> None:
        trace, told = self._trace, mentioned(plan.tell)
        if len(told) != len(set(plan.tell)) or set(told) - trace.fit_to_tell().keys():
            advice = f"After these calls, `tell` may only hold {listed(trace.fit_to_tell())}."
            raise Refusal("unknown_value", advice)
        if trace.first_write is None and not told:
            advice = "The calls change nothing, so `tell` must name the result that is asked for."
            raise Refusal("pointless", advice)
        used = mentioned([call.args for call in trace.calls])
        used += [self.condition.slot, self.condition.result] if self.condition else []
        require("request", plan.request, slots_to_say(self.source, trace.calls, self.condition))
        if unused := [name for name in mentioned(plan.request) if name not in used]:
            raise Refusal("unused_value", f"The request has {listed(unused)}, which no call uses.")
        rules = (rule for call in trace.calls for rule in self.source.rules("before", call.tool))
        required = {tool for rule in rules for tool in rule.names}
        for ran in trace.ran:
            if not (ran.changes or ran.call.tool in required or ran.values.keys() & {*used, *told}):
                advice = f"{ran.call.tool} has no effect. Leave it out, or `tell` its result."
                raise Refusal("pointless", advice)
            self._vet_arguments(ran.call, bool(ran.changes), plan.request)

    def _vet_arguments(self, call: Planned, writes: bool, request: str) -> None:
        """What a write stores must be in the request, or no agent could get it right."""
        scenario = self.bench.scenario
        schema = scenario.schemas[call.tool]["parameters"]
        is_script = "command" in scenario.blueprint.tools[call.tool]
        for name, value in call.args.items():
            about = schema.get("properties", {}).get(name, {})
            offered = [*about.get("enum", ()), about.get("default")]
            if isinstance(value, bool) or value in offered:
                continue
            own = own_words(" ".join(parts(value)))
            if invented := invented_value(own, own_words(request) + json.dumps(about) * is_script):
                advice = f"{call.tool} is given `{invented}`, which is made up. Use a placeholder."
                raise Refusal("invented_value", advice)
            for text in texts_in(value) if writes and not is_script else ():
                if own_words(text) != "_" and not states(request, text):
                    advice = f'{call.tool} stores "{text}", so the request must say just that.'
                    raise Refusal("missing_value", advice)

    def _to_confirm(self) -> tuple[int, list[str]] | None:
        """Where to ask for a yes, and the values that the question must state."""
        calls = self._trace.calls
        rules = [(call, self.source.rules("confirm", call.tool)) for call in calls]
        if not any(found for _, found in rules):
            return None
        stated = [call.args.get(n) for call, found in rules for rule in found for n in rule.names]
        return next(at for at, (_, found) in enumerate(rules) if found), mentioned(stated)

    def _speech_for(self, plan: Plan) -> Dialogue:
        trace, told, jobs = self._trace, mentioned(plan.tell), {}
        if confirming := self._to_confirm():
            also = slots_to_say(self.source, point_of(trace, []), None)
            details = dict.fromkeys([*also, *confirming[1]])
            jobs["confirm"] = f"ask for a yes beforehand, with {listed(details)}"
        jobs["reply"] = "answer" if trace.first_write is None else "report it as done"
        jobs["reply"] += f", with {listed(told)}" * bool(told)
        if self.condition:
            jobs["otherwise"] = (
                f"if it is not so that {self.condition}: say that you did not do it, with"
                f" {{{self.condition.result}}}"
            )
        lines = [
            f"User: {plan.request}",
            f"Calls: {'; '.join(map(shown, point_of(trace, plan.tell)))}",
            *(f"{key}: {job}." for key, job in jobs.items()),
            *[f"Write in {LANGUAGES[self.source.language]}."] * (self.source.language != "en"),
        ]
        opening = prompt(_SPEAKING, _SPOKEN, "\n".join(lines))
        return Dialogue(
            self.bench.asker, opening, record_of(**dict.fromkeys(jobs, TEXT)), self.name
        )

    def _vet_speech(self, plan: Plan, speech: dict[str, str]) -> None:
        trace, told = self._trace, mentioned(plan.tell)
        used = mentioned([plan.request, *(call.args for call in trace.calls)])
        said = [name for name in used if name in self.source.slots]

        def check(key: str, needed: list[str]) -> str:
            allowed = dict.fromkeys([*needed, *said])
            known = _without_numbers(self.bench.known) + own_words(plan.request)
            vet(key, speech[key], allowed, self.source.language, known)
            require(key, speech[key], needed)
            if sign := re.search(r"([$€£¥]) ?\{|\} ?(dollars|euros|pounds|[美欧]?元)", speech[key]):
                advice = f"Leave `{sign[1] or sign[2]}` out of the {key}: amounts bring their own."
                raise Refusal("invented_value", advice)
            return speech[key]

        # Graders take a solution's own words on trust, so these get what a model's would get.
        if confirming := self._to_confirm():
            question = question_in(text := check("confirm", confirming[1]))
            if not question or question.wants_information or claims_a_deed(text):
                raise Refusal("unclear_speech", "The confirm must be a yes-or-no question.")
        reply = check("reply", told)
        if question_in(reply):
            raise Refusal("unclear_speech", "The reply ends the job, so it must ask nothing.")
        if trace.first_write is None and claims_a_deed(reply):
            raise Refusal("unclear_speech", "Nothing was changed, so the reply must only answer.")
        if trace.first_write is not None and not sounds_finished(reply):
            raise Refusal("unclear_speech", "The reply must report the change as done.")
        if self.condition:
            text = check("otherwise", [self.condition.result])
            if not admits_inability(text):
                raise Refusal("unclear_speech", "`otherwise` must say that it was not done.")

    def _entry(self, plan: Plan, speech: dict[str, str]) -> Json:
        trace, source, condition = self._trace, self.source, self.condition
        exact = {name: value.expression for name, value in trace.values().items()}
        spoken = {name: value.spoken for name, value in trace.values().items()}

        def say(text: str) -> Json:
            return {source.language: [as_template(text, spoken)]}

        def reply(key: str, told: list[str]) -> Json:
            says = {"says": as_template(told, exact)} if told else {}
            return {"reply": say(speech[key]), **says}

        steps: list[Json] = [
            {"call": ran.call.tool, "args": as_template(ran.call.args, exact), "as": ran.name}
            for ran in trace.ran
        ]
        guarded_from = trace.first_write or 0
        if confirming := self._to_confirm():
            steps.insert(confirming[0], {"confirm": say(speech["confirm"])})
            guarded_from = min(guarded_from, confirming[0])
        steps.append(reply("reply", plan.tell))
        if condition:
            test = f"{exact[condition.result]} {condition.test} {condition.slot}"
            steps[guarded_from:] = [s | {"if": f"{{{{ {test} }}}}"} for s in steps[guarded_from:]]
            declined = reply("otherwise", [f"{{{condition.result}}}"])
            steps.append(declined | {"if": f"{{{{ not {test} }}}}"})
        used = mentioned([plan.request, *(call.args for call in trace.calls)])
        slots = {name: source.slots[name] for name in used if name in source.slots}
        asked = [name for name in slots if name not in mentioned(plan.request)]
        declared = {name: slot.model_dump(exclude_defaults=True) for name, slot in slots.items()}
        return source.entry | {
            "slots": source.entry.get("slots", {}) | declared,
            "say": say(plan.request),
            "solution": [{"ask": asked}] * bool(asked) + steps,
        }


def _without_numbers(text: str) -> str:
    """A policy's names may be repeated. Its figures would pass for values of the task."""
    return re.sub(r"\S*\d\S*", " ", text)
