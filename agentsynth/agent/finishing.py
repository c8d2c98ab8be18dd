"""What is left of a task's solution after another agent has made a start on it."""

from agentsynth.records import Change, Step
from agentsynth.verify import Evidence
from agentsynth.verify.evidence import Event
from agentsynth.verify.state import Comparison


def remaining_steps(seen: Evidence) -> list[Step]:
    """The solution without the steps that the conversation has taken, or made needless."""
    steps, request = seen.task.solution, len(seen.requests) - 1
    done = {index for index, step in enumerate(steps) if step.request < request}
    for event in seen.events:
        done |= _taken_by(event, steps, done, request)
    done.update(range(_last_write_in_effect(seen, request) + 1))
    told = {slot for turn in seen.turns for slot in turn.reveals}
    for index, step in enumerate(steps):
        asked = step.kind == "ask" and told.issuperset(step.slots)
        if asked or (step.kind == "confirm" and step.request == request and _agreed(seen, index)):
            done.add(index)
    return [step for index, step in enumerate(steps) if index not in done]


def _taken_by(event: Event, steps: list[Step], done: set[int], request: int) -> set[int]:
    """The step that a call stands for. A success also settles the failures planned before it."""
    same = []
    for index, step in enumerate(steps):
        if index in done or step.request != request:
            continue
        if (step.tool, step.arguments) == (event.call.name, event.call.arguments):
            same.append(index)
            if not step.error or event.result.error:
                return set(same) if step.error == event.result.error else set()
        elif step.changes or step.error:  # a read before a write does not stand for one after it
            break
    return set()


def _last_write_in_effect(seen: Evidence, request: int) -> int:
    """The latest step whose end state has been reached, by whatever calls; -1 if none has."""
    actual = [change for event in seen.events for change in event.result.changes or ()]
    comparison, latest = Comparison(seen.task.ignore), -1
    expected: list[Change] = []
    for index, step in enumerate(seen.task.solution):
        expected += step.changes
        # Where all that a step writes is ignored, any state would pass for its end state.
        shows = step.changes and step.request == request and comparison.writes(step.changes)
        if shows and not comparison.differences(expected, actual):
            latest = index
    return latest


def _agreed(seen: Evidence, index: int) -> bool:
    """Has the user said yes to all that the writes after this confirmation must state?"""
    turns = seen.span(len(seen.requests) - 1)
    yeses = [number for number in turns if seen.turns[number].act == "yes"]
    if not yeses:
        return False
    proposal = "\n".join(text for _, text in seen.speech(range(turns.start, yeses[-1])))
    confirmation = seen.task.solution[index]
    return all(
        seen.stated(proposal, [step.arguments.get(name) for name in rule.names])
        for step in seen.task.solution[index:]
        for rule in seen.task.obligations
        if rule.kind == "confirm"
        and rule.tool == step.tool
        and step.request == confirmation.request
    )
