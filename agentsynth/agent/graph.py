"""The conversation as a LangGraph graph: the user and the agent, who calls tools, take turns."""

import time
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, TypedDict

from langgraph.constants import END, START

from agentsynth.agent.model_user import voiced
from agentsynth.agent.policies import SAME_TURN, GaveOut, Policy
from agentsynth.agent.tools import Tools
from agentsynth.agent.user import scripted_turn
from agentsynth.models import Client, ContextOverflow, ModelRefused, UnparseableOutput
from agentsynth.models.replies import FILTERED
from agentsynth.models.wire import KEPT_OF_MALFORMED
from agentsynth.records import Task, Trajectory, Turn, digest
from agentsynth.scenario.spec import Limits
from agentsynth.text.markup import call_written_as_text, without_echo
from agentsynth.text.slots import Locale
from agentsynth.verify import Evidence

if TYPE_CHECKING:
    from langgraph.graph.state import CompiledStateGraph

FINISHED = "finished"
_LONGEST_TEXT = 200_000
_UNREADABLE_CALL = "Error: that tool call could not be parsed, so nothing ran. Send it again."


@dataclass
class Conversation:
    """Each method appends its turns to the trajectory, and names who goes next."""

    task: Task
    trajectory: Trajectory
    policy: Policy
    tools: Tools
    user_model: Client | None
    locale: Locale
    limits: Limits
    tool_seconds: float = 0

    def evidence(self) -> Evidence:
        return Evidence(self.task, self.trajectory.turns, self.locale, self.trajectory.system)

    async def user(self) -> str:
        turn = scripted_turn(self.evidence())
        if turn is None:
            return self._stop(FINISHED)
        if self.user_model:
            turn = await voiced(self.user_model, turn, self.evidence())
        self.trajectory.turns.append(turn)
        return "agent"

    async def agent(self) -> str:
        """It keeps the floor until it speaks: a graph step would cost more than a call does."""
        following = "agent"
        while following in ("agent", "tools"):
            following = await (self._run_tools() if following == "tools" else self._respond())
        return following

    async def _respond(self) -> str:
        turns, usage = self.trajectory.turns, self.trajectory.usage
        if sum(turn.role == "assistant" for turn in turns) >= self.limits.turns:
            return self._stop("turn_limit")
        if usage.completion_tokens >= self.limits.tokens:
            return self._stop("token_limit")
        try:
            reply = await self.policy.respond(self.task, self.trajectory)
        except ContextOverflow as error:
            return self._stop("context_overflow", str(error))
        except UnparseableOutput as error:
            return self._stop("unparseable_output", str(error))
        except GaveOut as error:
            return self._stop(*error.args)
        usage.add(reply.usage)
        if reply.finish_reason == FILTERED:
            raise ModelRefused("The server's content filter stopped the model. Relax the filter.")
        turn = reply.turn
        for number, call in enumerate(turn.calls):
            # Nine characters, as Mistral's templates demand; the same in every rollout.
            call.id = call.id or digest([self.task.id, len(turns), number])[:9]
        if reply.finish_reason == SAME_TURN:
            turns[self._last_spoken()].calls += turn.calls
            return "tools"
        turns.append(turn)
        if unparsed := call_written_as_text(turn.content):
            turn.flaw = turn.flaw or "malformed_call"
            turn.content = turn.content[:KEPT_OF_MALFORMED]
        if reply.cut_off or len(turn.content) > _LONGEST_TEXT:
            turn.content = turn.content[:_LONGEST_TEXT]
            return self._stop("output_cut_off")
        if turn.calls:
            return "tools"
        if unparsed:
            turns.append(Turn(role="user", author="harness", content=_UNREADABLE_CALL))
            return "agent"
        return "user" if without_echo(turn.content) else self._stop("empty_reply")

    async def _run_tools(self) -> str:
        """Parallel calls run in the order given, so that a replay gets the same results."""
        started, turns, caller = time.monotonic(), self.trajectory.turns, self._last_spoken()
        try:
            for call in turns[caller].calls[len(turns) - caller - 1 :]:
                turns.append(await self.tools.answer(call))
        finally:
            self.tool_seconds += time.monotonic() - started
        return "agent" if self.tool_seconds < self.limits.seconds else self._stop("time_limit")

    def _last_spoken(self) -> int:
        turns = self.trajectory.turns
        return next(n for n in reversed(range(len(turns))) if turns[n].role != "tool")

    def _stop(self, reason: str, error: str = "") -> str:
        self.trajectory.stop_reason, self.trajectory.error = reason, error
        return END


class _State(TypedDict):
    # One channel that is never rewritten. A message list with a reducer would be copied each step.
    conversation: Conversation


async def _first_speaker(state: _State) -> str:
    """A branch starts with a prefix, which ends where the agent is to speak."""
    return "agent" if state["conversation"].trajectory.turns else "user"


@cache
def _graph() -> "CompiledStateGraph[_State]":
    # These take most of a second to import, and many commands play nothing.
    from langgraph.graph import StateGraph
    from langgraph.types import Command

    async def user(state: _State) -> Any:
        return Command(goto=await state["conversation"].user())

    async def agent(state: _State) -> Any:
        return Command(goto=await state["conversation"].agent())

    graph = StateGraph(_State)
    graph.add_node(user, destinations=("agent", END))
    graph.add_node(agent, destinations=("user", END))
    return graph.add_conditional_edges(START, _first_speaker, ["user", "agent"]).compile()


async def converse(conversation: Conversation, *, through_graph: bool = True) -> None:
    """Without the graph the turns are the same. Its steps cost more than a scripted turn does."""
    if not through_graph:
        speaker = await _first_speaker({"conversation": conversation})
        while speaker != END:
            speaker = await (conversation.user() if speaker == "user" else conversation.agent())
        return
    from langsmith import tracing_context

    steps = 2 * conversation.limits.turns + 10
    # LANGSMITH_TRACING, set for the user's own agent, would upload each task and its solution.
    with tracing_context(enabled=False):
        await _graph().ainvoke({"conversation": conversation}, {"recursion_limit": steps})
