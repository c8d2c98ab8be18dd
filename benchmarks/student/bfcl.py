"""Single calls from the Berkeley Function Calling Leaderboard: data from outside our pipeline."""

import asyncio
import re
from pathlib import Path

from agentsynth.formats import read_rows
from agentsynth.models import Client, Endpoint
from agentsynth.records import Call

FILE = "BFCL_v4_simple_python.json"
EVERY = 4  # of its 400 questions


def questions(folder: Path) -> list[dict]:
    answers = {row["id"]: row for _, row in read_rows(folder / "possible_answer" / FILE)}
    return [row | answers[row["id"]] for _, row in read_rows(folder / FILE)][::EVERY]


def _same(given: object, allowed: object) -> bool:
    """Text is compared without case, spaces or punctuation. An object lists values by key."""
    if isinstance(given, str) and isinstance(allowed, str):
        return re.sub(r"[\W_]", "", given).lower() == re.sub(r"[\W_]", "", allowed).lower()
    if isinstance(given, list) and isinstance(allowed, list):
        return len(given) == len(allowed) and all(map(_same, given, allowed))
    if isinstance(given, dict) and isinstance(allowed, dict):
        # "" among the values marks a key that may be left out.
        return given.keys() <= allowed.keys() and all(
            any(_same(given.get(key, ""), value) for value in values)
            for key, values in allowed.items()
        )
    return given == allowed and isinstance(given, bool) == isinstance(allowed, bool)


def is_right(calls: tuple[Call, ...], question: dict) -> bool:
    ((name, arguments),) = question["ground_truth"][0].items()
    return len(calls) == 1 and calls[0].name == name and _same(calls[0].arguments, arguments)


async def outcomes(model: Endpoint, folder: Path) -> list[dict]:
    async with Client(model) as client:

        async def ask(question: dict) -> dict:
            tools = [{"type": "function", "function": each} for each in question["function"]]
            reply = await client.chat(question["question"][0], tools)
            return {"task": question["id"], "passed": is_right(reply.turn.calls, question)}

        return await asyncio.gather(*map(ask, questions(folder)))
