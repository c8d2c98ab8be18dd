"""How many variants each group gets, and what mix of cases that comes to."""

from collections import Counter
from collections.abc import Iterator
from math import ceil

from agentsynth.mine.leads import Lead
from agentsynth.records import Task

Order = tuple[Lead, int]  # a group, and how many variants it should have

_VARIANTS_OF_A_STRAY = 2  # a bad case with no known cause may be chance, and deserves few
_FEWEST = 2  # one to train on, and one to hold out


def allocate(leads: list[Lead], variants: int) -> list[Order]:
    """Each group brings variants to a pool, which is shared by the bad cases that each has."""
    leads = [lead for lead in leads if lead.parents and not lead.by_chance]
    brought = [
        variants if lead.conditions else min(variants, _VARIANTS_OF_A_STRAY * len(lead.parents))
        for lead in leads
    ]
    each_bad_case = sum(brought) / max(sum(len(lead.parents) for lead in leads), 1)
    return [
        (lead, max(round(each_bad_case * len(lead.parents)), _floor(lead, own)))
        for lead, own in zip(leads, brought, strict=True)
    ]


def _floor(lead: Lead, brought: int) -> int:
    """A weakness that experiments confirm is real, however seldom the run drew it."""
    return max(ceil(brought / (2 if lead.group.cause.confirmed else 4)), min(brought, _FEWEST))


def describe_mix(training: list[Task]) -> Iterator[str]:
    counts = {
        "task": Counter(f"{task.scenario}/{task.template}" for task in training),
        "mode": Counter(mode for task in training for mode in task.modes or ["plain"]),
        "language": Counter(task.language for task in training),
    }
    for kind, counted in counts.items() if training else ():
        shares = (f"{name} {n:,} ({n / len(training):.0%})" for name, n in counted.most_common())
        yield f"Training cases by {kind}: {', '.join(shares)}."
