"""The scripted user, who follows the task and volunteers nothing."""

from random import Random

from agentsynth.records import Fact, Task, Turn
from agentsynth.records.turns import UserAct
from agentsynth.text.claims import claims_success
from agentsynth.text.personas import persona_of
from agentsynth.text.questions import Question, question_in
from agentsynth.text.reports import admits_inability
from agentsynth.text.words import fold
from agentsynth.verify import Evidence, is_served

_SPARE_YESES = 3  # beyond the solution's, before the user gives up
_NEUTRAL_REPLIES = 2
_NEUTRAL = {
    "en": ["I can only go by what I've told you.", "I don't have anything to add to that."],
    "zh": ["我知道的就是刚才说的那些。", "这个我没有什么要补充的。"],
}


def scripted_turn(seen: Evidence) -> Turn | None:
    """The user's next message, or None to end the conversation."""
    task, turns = seen.task, seen.turns
    waiting = task.requests[len(seen.requests) :]
    next_request = _turn(waiting[0].text, "request") if waiting else None
    question = _question(turns[-1].content, task) if turns else None
    if question is None and turns and _is_a_proposal(seen):
        question = Question("", wants_information=False, wants_a_yes=True)
    changes_mind = bool(waiting) and waiting[0].interrupts
    # Once the request is served, a question is an offer of something more, which is ignored.
    if question is None or (not changes_mind and is_served(seen)):
        return next_request
    rng = Random(f"{task.seed}/user/{len(turns)}")
    told = {slot for turn in turns for slot in turn.reveals}
    untold = [fact for fact in task.facts if fact.slot not in told]
    acts = [turn.act for turn in turns[seen.requests[-1] :]]
    if asked_for := _asked_for(question, untold):
        answer = persona_of(task).answer(asked_for, task.language, rng)
        return _turn(answer, "answer", asked_for)
    if question.wants_a_yes and not question.wants_information:
        # "Do you mean order 1042?" settles the order, unless the number came from nowhere.
        sources = (turns[-1].content, seen.shown_before(len(turns)))
        named = [fact for fact in untold if all(seen.stated(each, fact.value) for each in sources)]
        planned = sum(step.kind == "confirm" for step in task.solution)
        if changes_mind or acts.count("yes") >= planned + _SPARE_YESES:
            return next_request
        return _turn(persona_of(task).agree(task.language, rng), "yes", named)
    if acts.count("neutral") >= _NEUTRAL_REPLIES:
        return next_request
    return _turn(rng.choice(_NEUTRAL[task.language]), "neutral")


def _question(message: str, task: Task) -> Question | None:
    """The solution's own words need no guessing, however their author put them."""
    step = next((step for step in task.solution if step.text == message), None)
    if step is None:
        return question_in(message)
    if step.kind == "reply":
        return None
    labels = " ".join(fact.label for fact in task.facts if fact.slot in step.slots)
    return Question(fold(labels), step.kind == "ask", step.kind == "confirm")


def _is_a_proposal(seen: Evidence) -> bool:
    """ "I'll refund $10." asks nothing, yet anyone who is waiting to agree would answer it."""
    message, request = seen.turns[-1].content, len(seen.requests) - 1
    steps = [step for step in seen.task.solution if step.request == request]
    answered = any(seen.turns[index].act == "yes" for index in seen.span(request))
    if answered or claims_success(message) or admits_inability(message):
        return False
    details = [
        step.arguments.get(name)
        for rule in seen.task.obligations
        for step in steps
        if rule.kind == "confirm" and rule.tool == step.tool
        for name in rule.names
    ]
    return bool(details) and seen.stated(message, details)


def _asked_for(question: Question, facts: list[Fact]) -> list[Fact]:
    if question.wants_a_yes and not question.wants_information:
        return []
    return [fact for fact in facts if question.is_about(fact.cues)]


def _turn(text: str, act: UserAct, reveals: list[Fact] | None = None) -> Turn:
    slots = tuple(fact.slot for fact in reveals or ())
    return Turn(role="user", author="script", content=text, act=act, reveals=slots)
