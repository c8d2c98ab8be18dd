"""Which of a model's words are explained by the tools that a task calls."""

import re

from agentsynth.generate.candidates import Candidate
from agentsynth.generate.placeholders import field_of, mentioned, own_words, texts_in
from agentsynth.generate.plans import Plan
from agentsynth.generate.proposing import purpose
from agentsynth.generate.seeds import Seed
from agentsynth.records import Task
from agentsynth.scenario import Scenario
from agentsynth.text.words import words

_CLAUSE_END = re.compile(r"[,;!?，。；]|\.(?!\w)|\b(?:and|with|but|so|because)\b")
_STEM = 4  # letters
# Words that ask for nothing and claim nothing. Negations and conditions are not among them.
_NEUTRAL = """a an the my me i m d ll ve s you your we us it its this that these there of for to on
in by with at from as and also then too is are was be been am do does did done has have had can
could would will shall should may like want need wish please pls kindly thanks thank hi hello hey
sorry just now right go ahead proceed confirm sure ok okay successfully
tell let know show give check see get find out about help number id
请帮我您你的了吗呢吧一下把给是有想要能可以为已经好查告诉确认否，和再也这个"""
# "What does it cost to cancel?" does not ask to cancel, so these are for tasks that only read.
_ASKING = "what which who where when how many much 多少什么哪谁几"
_CONDITIONAL = """if only when unless otherwise not t didn so because since than less fewer more
under over below above 如果就才不没因所于超过低"""


def unaccounted(
    candidate: Candidate, task: Task, scenario: Scenario, seeds: list[Seed]
) -> list[str]:
    writes = any(step.changes for step in task.solution)
    branches = bool(candidate.gist and candidate.gist.condition)
    known = [_NEUTRAL, candidate.made_from, _ASKING * (not writes and not branches)]
    for step in task.solution:
        if step.tool and (step.changes or not writes):
            known.append(step.tool)
            known += scenario.schemas[step.tool]["parameters"].get("properties", {})
            known.append(purpose(scenario.schemas[step.tool]) * bool(step.changes))
    if gist := candidate.gist:
        known += map(field_of, mentioned([gist.plan.request, gist.plan.tell]))
        known += map(own_words, texts_in([call.args for call in gist.plan.calls]))
        for call in gist.plan.calls if gist.condition else ():
            known += [call.tool, _CONDITIONAL, str(gist.condition)]
        for seed in (each for each in seeds if _holds(gist.plan, each.plan)):
            known += [own_words(wording.text) for wording in seed.wordings]
            known += [step.text for step in seed.task.solution]
    stems = {word[:_STEM] for word in words(" ".join(known))}
    used = words(" ".join(map(own_words, candidate.texts)))
    return list(dict.fromkeys(word for word in used if not _has_stem(word, stems)))


def unlabelled(candidate: Candidate, task: Task) -> list[str]:
    """Values that could be in each other's place: each needs a clause that names it alone."""
    if not (gist := candidate.gist):
        return []
    labels = {name: _stems(field_of(name)) for name in mentioned(gist.plan.tell)}
    if gist.condition:
        labels[gist.condition.result] = _stems(field_of(gist.condition.result))
    for call in gist.plan.calls:
        for argument, value in call.args.items():
            for name in mentioned(value):
                if type(task.requests[0].slots.get(name)) in (int, float):
                    labels[name] = _stems(f"{name} {argument} {call.tool}")
    found = []
    for text in candidate.texts[1:]:  # the request has been solved blind
        rivals = {name: labels[name] for name in mentioned(text) if name in labels}
        for clause in _CLAUSE_END.split(text) if len(rivals) > 1 else ():
            said, held = _stems(own_words(clause)), rivals.keys() & mentioned(clause)
            # The best labelled, since "days left" names `days` as well as `days_left`.
            scores = {name: len(label & said) for name, label in rivals.items()}
            named = {name for name, score in scores.items() if 0 < score == max(scores.values())}
            if held and (len(held) > 1 or named != held):
                found += [f"{{{name}}}" for name in sorted(held)]
    return list(dict.fromkeys(found))


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in words(text)}


def _holds(plan: Plan, part: Plan | None) -> bool:
    """Does it do and tell all that `part` does? Then the author's words for that are true of it."""
    return bool(part and all(c in plan.calls for c in part.calls) and {*part.tell} <= {*plan.tell})


def _has_stem(word: str, stems: set[str]) -> bool:
    return word[:_STEM] in stems or word.removesuffix("s") in stems
