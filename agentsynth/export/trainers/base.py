"""What a trainer's module provides, and what several of them need."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agentsynth.export.example import Example, LeftOut
from agentsynth.records import Json, Turn

Objective = Literal["sft", "dpo", "kto"]


@dataclass(frozen=True, slots=True)
class Trainer:
    rows: dict[Objective, Callable[[Example], Json]]
    advice: str = ""  # what the user must tell the trainer
    masking_advice: str = ""  # the same, for SFT only
    suffixes: tuple[str, ...] = (".jsonl",)  # the first is used in a folder
    # How many targets a row may have: one, or several if a mask can single them out.
    layout: Literal["turn", "turn_or_whole", "whole"] = "turn"
    needs_template: bool = False
    needs_tokens: bool = False
    # Fits a row to its file, given the file's suffix and whether the row is its first.
    pack: Callable[[Json, Example, str, bool], Json] = lambda row, example, suffix, first: row
    # The name of the trainer's list of datasets, and the entry in it for a file.
    index: tuple[str, Callable[[str, Objective], Json]] | None = None


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def with_thought(turn: Turn) -> str:
    """The text of a turn, for formats that keep reasoning inside it."""
    thought = f"<think>\n{turn.reasoning}\n</think>\n\n" if turn.reasoning else ""
    return thought + turn.content


def alternating_turns(example: Example) -> list[tuple[int, list[Turn]]]:
    """(index, turns) for each side's go: a request, a reply, or all the results of one reply.

    This is for trainers that insist on strict turn-taking, and match results to calls by position.
    """
    goes: list[tuple[int, list[Turn]]] = []
    for index, turn in enumerate(example.turns):
        previous = goes[-1][1][-1] if goes else None
        if (
            not goes
            and turn.role == "assistant"
            and not turn.calls
            and index not in example.targets
        ):
            example.losses.add("greeting_removed")
        elif previous and previous.role == turn.role == "tool":
            goes[-1][1].append(turn)
        elif turn.role == "system" or (turn.role == "assistant") != (len(goes) % 2 == 1):
            after = f"a {previous.role} message" if previous else "nothing"
            raise LeftOut("turns_do_not_alternate", f"{turn.role} message {index} follows {after}")
        else:
            goes.append((index, [turn]))
    for (index, (reply,)), (_, answers) in zip(goes[1::2], goes[2::2], strict=False):
        results = [turn.call_id for turn in answers if turn.role == "tool"]
        if results != [call.id for call in reply.calls]:
            raise LeftOut("results_out_of_order", f"message {index} lacks one result for each call")
    return goes
