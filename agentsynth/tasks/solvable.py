"""Whether an agent could know all that a solution uses."""

import re
from collections.abc import Iterator
from typing import Any

from agentsynth.modes import Outline
from agentsynth.records import Request, Step
from agentsynth.text.values import names_an_id, parts, shows, states

_WORKED_OUT = re.compile(r"[-\d.:T ]+|True|False")  # sums, dates and flags


def unknowable(
    steps: list[Step], requests: list[Request], outline: Outline, system: str
) -> tuple[int, str] | None:
    """The first step with an argument that no message or read reveals, and that argument."""
    slots = {value for request in requests for value in parts(request.slots)}
    given = {
        value
        for request in requests
        for name, slot in outline.slots.items()
        if slot.known in ("said", "derived")
        for value in parts(request.slots[name])
    }
    shown = [system]
    for index, step in enumerate(steps):
        shown.append(requests[step.request].text)
        given.update(value for name in step.slots for value in parts(requests[0].slots[name]))
        for name, value in _arguments(step.arguments):
            for needed in _needed(name, value, slots):
                sources = [*shown, str(outline.tools[step.tool])]
                if needed not in given and not any(shows(text, needed) for text in sources[::-1]):
                    return index, f"{name}={needed}"
        shown.append(step.result)
    return None


def _arguments(arguments: dict[str, Any]) -> Iterator[tuple[str, str]]:
    return ((name, part) for name, value in arguments.items() for part in parts(value))


def _needed(name: str, value: str, slots: set[str]) -> list[str]:
    """What must have been seen to write this argument."""
    if value in slots or names_an_id(name):
        return [value]
    if _WORKED_OUT.fullmatch(value):
        return []
    # Commands, queries and prose are the agent's to write, apart from drawn values inside them.
    inside = [
        slot for slot in sorted(slots) if len(slot) > 2 and slot in value and states(value, slot)
    ]
    return inside or ([value] if re.fullmatch(r"[\w#@-]*[\d@][\w.@-]*", value, re.ASCII) else [])
