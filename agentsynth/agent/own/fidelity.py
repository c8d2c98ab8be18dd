"""Which turns of an own agent's episode are exactly what a model saw and wrote."""

from dataclasses import dataclass

from agentsynth.agent.own.completions import Prompt
from agentsynth.models import Reply
from agentsynth.records import Json, Trajectory


@dataclass(frozen=True, eq=False)
class Exchange:
    prompt: Prompt
    reply: Reply


def mark_unfaithful(trajectory: Trajectory, sources: dict[int, Exchange], observed: bool) -> None:
    """`sources` has the completion that each turn came from, for those that came from one."""
    if sources:
        _adopt(trajectory, next(iter(sources.values())).prompt)
    sent = (message for source in sources.values() for message in source.prompt.messages)
    if not any("reasoning_content" in message for message in sent):
        # Most clients do not send reasoning back, so it cannot stand in later turns' contexts.
        for turn in trajectory.turns:
            turn.reasoning = ""
    for index, turn in enumerate(trajectory.turns):
        if index in sources:
            turn.unfaithful = _difference(trajectory, index, sources[index])
        elif turn.role == "assistant":
            turn.unfaithful = "not_written_by_the_model" if observed else "model_not_observed"


def _adopt(trajectory: Trajectory, prompt: Prompt) -> None:
    """An agent's own system text and tool descriptions become the trajectory's."""
    text = next((each["content"] for each in _parts(prompt.messages)[0]), "")
    if isinstance(text, str):
        trajectory.system = text
    if all(isinstance(each, dict) and "function" in each for each in prompt.tools):
        trajectory.tools = prompt.tools


def _difference(trajectory: Trajectory, index: int, source: Exchange) -> str | None:
    turn, written, prompt = trajectory.turns[index], source.reply.turn, source.prompt
    system, history = _parts(prompt.messages)
    differences = {
        "not_written_by_the_model": (turn.content, turn.calls) != (written.content, written.calls),
        "model_saw_other_system_text": system != trajectory.messages(0),
        "model_saw_other_tools": prompt.tools != trajectory.tools,
        "model_saw_other_history": history != [each.message() for each in trajectory.turns[:index]],
        "model_output_was_constrained": prompt.constrained,
    }
    return next((name for name, differs in differences.items() if differs), None)


def _parts(messages: list[Json]) -> tuple[list[Json], list[Json]]:
    """The system messages that a prompt opens with, and the rest."""
    count = next((n for n, each in enumerate(messages) if each["role"] != "system"), len(messages))
    return messages[:count], messages[count:]
