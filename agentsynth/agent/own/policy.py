"""Turning what a user's agent does into the turns of an episode."""

import json
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from copy import deepcopy

from langchain_core.exceptions import ContextOverflowError
from langgraph.errors import GraphRecursionError

from agentsynth.agent.own.agent import AgentCrashed, OwnAgent, described
from agentsynth.agent.own.completions import Prompt, completion
from agentsynth.agent.own.delivery import Delivery, one_line
from agentsynth.agent.own.desk import Desk, Ending, ModelRequest, ToolRequest
from agentsynth.agent.own.fidelity import Exchange, mark_unfaithful
from agentsynth.agent.own.relay import relayed
from agentsynth.agent.own.running import Running, ToolFailed
from agentsynth.agent.policies import SAME_TURN, GaveOut, Policy
from agentsynth.models import ContextOverflow, ModelDown, Reply, UnparseableOutput
from agentsynth.records import Call, Json, Task, Trajectory, Turn, Usage, digest
from agentsynth.text.markup import valid_unicode

_MOST_COMPLETIONS = 50  # between one turn and the next, after which the agent is going in circles


@contextmanager
def playing(agent: OwnAgent, task: Task, trajectory: Trajectory) -> Iterator[Policy]:
    delivery = Delivery(agent, task)
    with ExitStack() as stack:
        stack.callback((desk := Desk()).close)
        keywords: Json = {"tools": deepcopy(trajectory.tools), "system": trajectory.system}
        if agent.client:
            keywords["model"] = stack.enter_context(relayed(desk, agent.client.endpoint.model))
        running = Running(desk, agent, keywords, delivery)
        stack.callback(running.stop)
        policy = _Episode(agent, desk, running, delivery)
        try:
            yield policy
        finally:
            mark_unfaithful(trajectory, policy.sources, observed=policy.completions > 0)
    delivery.require()


class _Episode:
    def __init__(self, agent: OwnAgent, desk: Desk, running: Running, delivery: Delivery) -> None:
        self.name, self._client = agent.name, agent.client
        self._desk, self._running, self._delivery = desk, running, delivery
        self.sources: dict[int, Exchange] = {}  # by turn
        self.completions = 0
        self._fresh: list[Exchange] = []  # since the last turn began
        self._calling: ToolRequest | None = None
        self._turn = 0  # the last one that made a call
        self._unanswerable: ContextOverflow | UnparseableOutput | None = None

    async def respond(self, task: Task, so_far: Trajectory) -> Reply:
        earlier, self._calling = self._calling, None
        if earlier:
            earlier.settle(so_far.turns[-1])
        else:
            self._running.tell(so_far.turns[-1].content)
        for _ in range(_MOST_COMPLETIONS + 1):
            match request := await self._desk.take():
                case ModelRequest():
                    request.settle(await self._complete(request, task, so_far))
                case ToolRequest():
                    self._calling = request
                    return self._call(request, earlier, so_far)
                case Ending():
                    return self._ending(request, so_far)
        raise GaveOut("turn_limit", f"{_MOST_COMPLETIONS} model calls led to no call or reply")

    async def _complete(
        self, request: ModelRequest, task: Task, so_far: Trajectory
    ) -> tuple[int, str]:
        """An outage ends the episode here, so that the agent cannot cover it up."""
        assert self._client is not None
        endpoint = self._client.endpoint
        try:
            prompt = Prompt.read(request.path, request.body)
        except ValueError as error:
            raise AgentCrashed(f"Its request to the model cannot be served: {error}.") from None
        given = {*endpoint.extra, *["temperature"] * (endpoint.temperature is not None)}
        fields = {name: value for name, value in prompt.fields.items() if name not in given}
        self.completions += 1
        self._delivery.observe(message["content"] for message in prompt.messages)
        try:
            reply = await self._client.chat(prompt.messages, prompt.tools, **fields)
        except (ContextOverflow, UnparseableOutput) as error:
            self._unanswerable = error  # the agent may yet trim its history, or try again
            code = "context_length_exceeded" if isinstance(error, ContextOverflow) else None
            return 400, json.dumps({"error": {"message": str(error), "code": code}})
        self._unanswerable = None
        so_far.usage.add(reply.usage)
        for number, call in enumerate(reply.turn.calls):
            call.id = digest([task.id, "completion", self.completions, number])[:9]
        if fields.get("model", endpoint.model) == endpoint.model:
            self._fresh.append(Exchange(prompt, reply))
        return 200, completion(reply, prompt.streamed)

    def _call(self, request: ToolRequest, earlier: ToolRequest | None, so_far: Trajectory) -> Reply:
        """Calls come singly. Those that were written or made together go into one turn."""
        if earlier:
            made = so_far.turns[self._turn].calls
            written = _written(request.call, self.sources.get(self._turn), made)
            if written or request.results_seen == earlier.results_seen:
                turn = Turn(role="assistant", calls=(written or request.call,))
                return Reply(turn, SAME_TURN, Usage())
        self._turn = len(so_far.turns)
        for source in reversed(self._fresh):
            if written := _written(request.call, source, ()):
                return self._new_turn(so_far, source, calls=(written,))
        return self._new_turn(so_far, None, calls=(request.call,))

    def _ending(self, ending: Ending, so_far: Trajectory) -> Reply:
        if ending.error or ending.model_error:
            raise self._unanswerable or _blame(ending)
        text = valid_unicode(ending.text).strip()
        same = (each for each in reversed(self._fresh) if each.reply.turn.content == text)
        source = next(same, None)
        finish = source.reply.finish_reason if source else _finish(text, self._fresh)
        return Reply(self._new_turn(so_far, source, content=text).turn, finish, Usage())

    def _new_turn(self, so_far: Trajectory, source: Exchange | None, **fields: object) -> Reply:
        self._fresh = []
        if source:
            self.sources[len(so_far.turns)] = source
        turn = source.reply.turn if source else Turn(role="assistant", author=self.name)
        finish = source.reply.finish_reason if source else "stop"
        return Reply(turn.model_copy(update={"calls": ()} | fields), finish, Usage())


def _finish(text: str, exchanges: list[Exchange]) -> str:
    """Why the last completion within an edited reply stopped. A signature mends no cut."""
    text = one_line(text).casefold()
    found = [
        (text.rfind(part) + len(part), len(part), number, each.reply.finish_reason)
        for number, each in enumerate(exchanges)
        if (part := one_line(each.reply.turn.content).casefold()) and part in text
    ]
    return max(found)[-1] if found else "stop"


def _written(call: Call, source: Exchange | None, made: tuple[Call, ...]) -> Call | None:
    """The call as that completion has it, unless it has been made already."""
    calls = source.reply.turn.calls if source else ()
    return next((each for each in calls if each.same_as(call) and each not in made), None)


def _blame(ending: Ending) -> Exception:
    """GaveOut and ContextOverflow fail the episode. The others leave it errored."""
    error = ending.model_error or ending.error
    assert error is not None
    if isinstance(error, ContextOverflowError):
        return ContextOverflow(described(error))
    if ending.model_error:
        return ModelDown(f"The agent's own model failed. {described(error)}")
    if isinstance(error, GraphRecursionError):
        return GaveOut("turn_limit", "its graph reached its recursion limit")
    if isinstance(error, ToolFailed) or isinstance(error.__cause__, ToolFailed):
        return GaveOut("unhandled_tool_error", f"a tool's error ended the agent: {error}"[:400])
    return error if isinstance(error, AgentCrashed) else AgentCrashed(described(error))
