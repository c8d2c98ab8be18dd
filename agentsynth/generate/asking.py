"""Asking a model for JSON. Every answer is stored at once, so that none is paid for twice."""

import json
import re
import sqlite3
from dataclasses import dataclass, field

from pydantic_core import from_json

from agentsynth.generate.refusal import Refusal
from agentsynth.models import Client, UnparseableOutput
from agentsynth.records import Json, digest

TEXT: Json = {"type": "string"}


def record_of(**properties: Json) -> Json:
    """The schema of an object with exactly these keys."""
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def prompt(system: str, examples: list[tuple[str, Json]], question: str) -> list[Json]:
    """What stays the same comes first, since servers keep the work done on a shared start."""
    messages = [{"role": "system", "content": system}]
    for asked, answer in examples:
        messages.append({"role": "user", "content": asked})
        messages.append({"role": "assistant", "content": json.dumps(answer, ensure_ascii=False)})
    return [*messages, {"role": "user", "content": question}]


@dataclass
class Asker:
    client: Client
    answers: sqlite3.Connection

    async def ask(self, messages: list[Json], schema: Json, occasion: str) -> str:
        """`occasion` tells apart requests that are alike and need answers of their own."""
        key = digest([self.client.endpoint.sampling(), messages, schema, occasion])
        found = self.answers.execute("SELECT text FROM answers WHERE key = ?", (key,)).fetchone()
        if found:
            return str(found[0])
        fields: Json = {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "schema": schema},
            }
        }
        try:
            text = (await self.client.chat(messages, **fields)).turn.content
        except UnparseableOutput:
            text = ""
        with self.answers:
            self.answers.execute("REPLACE INTO answers VALUES (?, ?)", (key, text))
        return text

    async def vote(self, messages: list[Json], schema: Json, occasion: str) -> Json:
        """A judge's answer, which gets no repair."""
        try:
            return read_object(await self.ask(messages, schema, occasion))
        except Refusal:
            raise Refusal("unconfirmed", "The judge's answer is not a JSON object.") from None


def read_object(text: str) -> Json:
    """Not every server enforces a schema, so fences and words around the object are skipped."""
    try:
        found = re.search(r"\{.*\}", text, re.DOTALL)
        return dict(from_json(found[0] if found else "", allow_inf_nan=False))
    except ValueError:
        raise Refusal("unreadable", "Answer with one complete, short JSON object.") from None


@dataclass
class Dialogue:
    """One question, asked again with the last answer and the reason why it was refused."""

    asker: Asker
    opening: list[Json]
    schema: Json
    occasion: str
    last: str = ""
    _messages: list[Json] = field(default_factory=list)  # for a repair
    _refused: str | None = None
    _asked: int = 0

    async def answer(self) -> Json:
        self._asked += 1
        occasion = f"{self.occasion}/{self._asked}"
        self.last = await self.asker.ask(self._messages or self.opening, self.schema, occasion)
        return read_object(self.last)

    async def texts(self) -> dict[str, str]:
        """The answer, for a schema whose fields are all text."""
        answer, keys = await self.answer(), self.schema["required"]
        if not all(isinstance(answer.get(key), str) for key in keys):
            raise Refusal("unreadable", f"Answer with a JSON object of texts: {', '.join(keys)}.")
        return {key: " ".join(answer[key].split()) for key in keys}

    def refuse(self, refusal: Refusal) -> None:
        """The question comes last, or a small model answers the refusal instead."""
        again = f"(Refused. {refusal.advice} Try again.)\n{self.opening[-1]['content']}"
        if self.last == self._refused:
            # It copies what it is shown, so it starts afresh with the reason alone.
            self._messages = [*self.opening[:-1], {"role": "user", "content": again}]
            return
        self._refused = self.last
        self._messages = [
            *self.opening,
            {"role": "assistant", "content": self.last[:4000] or "{}"},
            {"role": "user", "content": again},
        ]
