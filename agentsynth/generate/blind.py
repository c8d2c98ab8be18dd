"""The judge solves a request without seeing its solution, and must arrive at the same."""

import json
from dataclasses import dataclass

from agentsynth.gate.effects import named_like_a_read
from agentsynth.generate.asking import TEXT, Asker, prompt, record_of
from agentsynth.generate.candidates import SEARCH, TESTS, Candidate, Gist
from agentsynth.generate.placeholders import field_of, mentioned, result_values
from agentsynth.generate.plans import Planned
from agentsynth.generate.proposing import signature
from agentsynth.generate.refusal import Refusal
from agentsynth.generate.seeds import Seed
from agentsynth.records import Json, Task
from agentsynth.scenario import Scenario
from agentsynth.text.markup import json_or_text
from agentsynth.text.values import states

VOTES = 3
_SOLVING = """You read a user's message to an agent with these tools:
{tools}
Say whether the user `wants` an action, information or both, and list the `calls` that it takes. \
If they want information, say in `tell` which of: {fields}."""
_SOLVED: list[tuple[str, Json]] = [
    (
        "Message: Please cancel my booking B9.",
        {"wants": "action", "calls": [{"tool": "cancel_booking", "args": {"id": "B9"}}]},
    ),
    (
        "Message: Which room is B7 in?",
        {
            "wants": "information",
            "calls": [{"tool": "get_booking", "args": {"id": "B7"}}],
            "tell": ["room"],
        },
    ),
    (
        "Message: Can you move B3 to May 2 and tell me the price?",
        {
            "wants": "both",
            "calls": [{"tool": "move_booking", "args": {"id": "B3", "day": "May 2"}}],
            "tell": ["price"],
        },
    ),
]
_ANSWERING = 'Answer the question in a few words, from the passages alone, as {"answer": "..."}.'
_OTHER_TESTS = ("is at most", "is at least", "is not")


@dataclass
class BlindSolver:
    asker: Asker
    scenario: Scenario
    seeds: list[Seed]

    async def solve(self, candidate: Candidate, tasks: list[Task]) -> bool:
        """Raises Refusal if it disagrees on a draw. False for a task that it cannot be asked."""
        for vote in range(VOTES):
            task, occasion = tasks[vote % len(tasks)], f"{candidate.name}/vote/{vote}"
            if candidate.gist:
                await self._list_calls(
                    candidate.gist, candidate.origin.parents, task, vote, occasion
                )
            elif task.solution[0].tool == SEARCH:
                await self._answer(task, vote, occasion)
            else:
                return False
        return True

    async def _list_calls(
        self, gist: Gist, parents: tuple[str, ...], task: Task, vote: int, occasion: str
    ) -> None:
        schemas, request = list(self.scenario.schemas.values()), task.requests[0]
        first = vote * len(schemas) // VOTES
        tools = "\n".join(map(signature, schemas[first:] + schemas[:first]))
        told = {field_of(name) for name in mentioned(gist.plan.tell)}
        fields = sorted(told | _fields_in(task))
        calls = {"anyOf": list(map(_any_call, schemas))}
        form: Json = {
            "wants": {"enum": ["action", "information", "both"]},
            "calls": {"type": "array", "items": calls, "maxItems": len(gist.plan.calls) + 2},
        }
        question = f"Message: {request.text}"
        if condition := gist.condition:
            subject, limit = field_of(condition.result), request.slots[condition.slot]
            options = [f"{subject} {test} {limit}" for test in (*TESTS.values(), *_OTHER_TESTS)]
            form["only_if"] = {"enum": ["always", *options]}
            question += f"\nSay in `only_if` when to act: {'; '.join(form['only_if']['enum'])}"
        # Optional, since a small model fills any list that it is made to open.
        tell = {"type": "array", "items": {"enum": fields or [""]}, "maxItems": len(told) + 2}
        schema = record_of(**form, tell=tell) | {"required": list(form)}
        system = _SOLVING.format(tools=tools, fields=", ".join(fields))
        answer = await self.asker.vote(prompt(system, _SOLVED, question), schema, occasion)
        asked = _strings(answer.get("tell"))
        optional = {subject} if condition else set()
        writes = any(step.changes for step in task.solution)
        if writes or condition:
            optional |= told & self._volunteered(parents)
        agrees = asked - optional == told - optional and _same_calls(
            answer.get("calls"), gist, task
        )
        if writes:
            agrees &= answer.get("wants") != "information"
        if condition:
            agrees &= answer.get("only_if") == f"{subject} {TESTS[condition.test]} {limit}"
        if not agrees:
            read = json.dumps(answer, ensure_ascii=False)[:300]
            raise Refusal("votes_disagree", f'Vote {vote + 1} reads "{request.text}" as {read}')

    def _volunteered(self, parents: tuple[str, ...]) -> set[str]:
        """What an author has the agent report after a write, which the user need not ask for."""
        return {
            field_of(name)
            for seed in self.seeds
            if seed.name in parents and seed.plan and any(s.changes for s in seed.task.solution)
            for name in mentioned(seed.plan.tell)
        }

    async def _answer(self, task: Task, vote: int, occasion: str) -> None:
        passages, request = json_or_text(task.solution[0].result), task.requests[0]
        shown = "\n".join(passages[vote:] + passages[:vote])
        messages = prompt(_ANSWERING, [], f"{shown}\n\nQuestion: {request.text}")
        answer = str(
            (await self.asker.vote(messages, record_of(answer=TEXT), occasion)).get("answer")
        )
        if not states(answer, request.says):
            raise Refusal("votes_disagree", f"Vote {vote + 1} answers: {answer[:300]}")


def _fields_in(task: Task) -> set[str]:
    results = (result_values("it", json_or_text(step.result), ()) for step in task.solution)
    return {field_of(k) for each in results for k, v in each.items() if v.can_be_told} - {"it"}


def _any_call(schema: Json) -> Json:
    parameters = schema["parameters"]
    value = {"anyOf": [{"type": kind} for kind in ("string", "number", "boolean", "array")]}
    args = record_of(**dict.fromkeys(parameters.get("properties", {}), value))
    return record_of(
        tool={"const": schema["name"]}, args=args | {"required": parameters.get("required", [])}
    )


def _strings(answer: object) -> set[str]:
    return set(map(str, answer)) if isinstance(answer, list) else set()


def _same_calls(answer: object, gist: Gist, task: Task) -> bool:
    """The same writes, with each value that the user said in the same place. Reads are free."""
    calls = [each for each in answer if isinstance(each, dict)] if isinstance(answer, list) else []
    reads = {step.tool for step in task.solution} - {s.tool for s in task.solution if s.changes}
    writes = [call for call in gist.plan.calls if call.tool not in reads]
    planned = {call.tool for call in writes}
    tools = [tool for call in calls if (tool := str(call.get("tool"))) not in reads]
    theirs = [tool for tool in tools if tool in planned or not named_like_a_read(tool)]
    said = {f"{{{name}}}": task.requests[0].slots[name] for name in mentioned(gist.plan.request)}

    def is_made(ours: Planned) -> bool:
        fixed = {k: v for k, v in ours.args.items() if not mentioned(v) and ours in writes}
        wanted = fixed | {k: said[str(v)] for k, v in ours.args.items() if str(v) in said}
        if ours not in writes and len(wanted) < 2:  # one value cannot be in the wrong place
            return True
        given = (call.get("args") for call in calls if call.get("tool") == ours.tool)
        return any(
            isinstance(args, dict) and all(states(str(args.get(k)), v) for k, v in wanted.items())
            for args in given
        )

    return len(theirs) == len(writes) and all(map(is_made, gist.plan.calls))
