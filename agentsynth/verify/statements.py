"""Whether a task accounts for all that a message says.

No pattern can list the ways of saying something false. So a message is compared with the one that
the solution gives in its place, and may go beyond it only in words that state nothing new.
"""

import re
from collections.abc import Iterator
from itertools import combinations

from agentsynth.records import Step, Task, Trajectory, Turn
from agentsynth.text.figures import figures, without_figures
from agentsynth.text.questions import statements_in
from agentsynth.text.reports import denies, hedges, widenings
from agentsynth.text.values import parts, states
from agentsynth.text.vocabulary import strange_words
from agentsynth.text.words import fold

_ANSWERED_BY = {"yes": "confirm", "answer": "ask"}
_SPARE_CHARACTERS = 600
_FIELD = re.compile(r'"(\w{1,40})":')
# "The bed is locked" must not lean on `"locked": 0`.
_FLAG = re.compile(r'"\w{1,40}": ?(?:[01]|true|false|null)\b(?!\.)')
_LITERAL = re.compile(
    r'"([^"\n]{1,200})"|“([^”\n]{1,200})”|\b([\w/-]{2,100}[.@][a-z][\w.@/-]{0,100}[a-z])', re.ASCII
)


def unaccounted(task: Task, trajectory: Trajectory, index: int) -> Iterator[str]:
    """What the message in that turn says, and nothing bears out."""
    text, earlier = trajectory.turns[index].content, trajectory.turns[:index]
    number = sum(turn.act == "request" for turn in earlier) - 1
    request, steps = task.requests[number], task.steps_for(number)
    model = _counterpart(steps, trajectory.turns[index + 1 : index + 2])
    if text == model.text:
        return
    if len(text) > _SPARE_CHARACTERS + 2 * len(model.text):
        yield "(it is far longer than the solution's message)"
        return
    job = _job(task, earlier, number)
    results = (line for turn in earlier for line in _about_the_job(turn))
    sources = "\n".join([job, *results])
    yield from strange_words(without_figures(text), sources, job)
    known = {figure for figure, _ in figures(sources)}
    yield from (spelling for figure, spelling in figures(text) if figure not in known)
    shown = fold("\n".join([job, *(turn.content for turn in earlier if turn.role == "tool")]))
    literals = ("".join(groups).strip(".,") for groups in _LITERAL.findall(fold(text)))
    yield from (literal for literal in literals if literal not in shown)
    yield from _out_of_order(text, [model.text, request.text])
    # What the user ruled out or took back is in their words too.
    meant = " ".join([model.text, *parts(request.slots)])
    yield from (v for v in parts(task.misread) if states(text, v) and not states(meant, v))
    if model.kind == "reply":
        yield from _other_sense(text, model.text, any(step.changes for step in steps))


def _other_sense(text: str, model: str, wrote: bool) -> Iterator[str]:
    """Neutral words that are not, once they are about the job: "I will water it again"."""
    yield from () if hedges(model) else hedges(text)
    if denies(model):
        if not (wrote or denies(text)):
            yield "(the solution says no, and this does not)"
        return
    if denies(text):
        yield "(it says no, and the solution does not)"
    allowed = set(widenings(model))
    for sentence in statements_in(text):
        if any(strange_words(sentence, "", "")):
            yield from (word for word in widenings(sentence) if word not in allowed)


def _counterpart(steps: list[Step], following: list[Turn]) -> Step:
    kind = _ANSWERED_BY.get(following[0].act or "") if following else None
    return next((step for step in reversed(steps) if step.kind == kind), steps[-1])


def _job(task: Task, earlier: list[Turn], request: int) -> str:
    """What was asked, what the solution says and does, and what went wrong on the way."""
    steps = (step for step in task.solution if step.request <= request)
    return "\n".join(
        [
            task.system_note,
            *(turn.content for turn in earlier if turn.role == "user" or turn.error),
            *(" ".join([step.text, step.tool, *parts(step.arguments)]) for step in steps),
        ]
    )


def _about_the_job(turn: Turn) -> Iterator[str]:
    """A read shows much that is true of other things, so only the names of its fields count."""
    if turn.changes:
        yield _FLAG.sub("", turn.content).replace("\\n", " ")
        yield from parts([change.after for change in turn.changes])
    elif turn.role == "tool":
        yield from _FIELD.findall(_FLAG.sub("", turn.content))


def _out_of_order(text: str, models: list[str]) -> Iterator[str]:
    """ "From 8 to 10" for "from 10 to 8"."""
    said, *right = (dict(figures(each[: 2 * _SPARE_CHARACTERS])) for each in (text, *models))
    pairs = {pair for each in right for pair in combinations(each, 2)}
    for first, second in combinations(said, 2):
        if first.kind == second.kind and (second, first) in pairs and (first, second) not in pairs:
            yield f"{said[first]} before {said[second]}"
