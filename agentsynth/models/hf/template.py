"""Messages to a prompt through the model's chat template, and its answer back to a turn."""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from os.path import commonprefix
from typing import Any

from jinja2 import TemplateError

from agentsynth.errors import BadInput
from agentsynth.formats.hermes import split_calls
from agentsynth.formats.log import BadRecord
from agentsynth.formats.messages import calls_in_json
from agentsynth.models.endpoint import Endpoint
from agentsynth.models.wire import read_turn
from agentsynth.records import Call, Json, Turn

Split = Callable[[str], tuple[str, tuple[Call, ...]]]

_QUESTION = {"role": "user", "content": "Is it raining?"}
_CALL = Call(id="", name="look_outside", arguments={"window": "north"})
_PARAMETERS = {"type": "object", "properties": {"window": {"type": "string", "description": "Any"}}}
_TOOL = {
    "type": "function",
    "function": {"name": _CALL.name, "description": "Look.", "parameters": _PARAMETERS},
}


class Template:
    def __init__(self, endpoint: Endpoint, tokenizer: Any, endings: list[str]) -> None:
        self._model, self._tokenizer, self._endings = endpoint.model, tokenizer, endings
        self._source = endpoint.template_source()
        self._another = f'{{"model": "{endpoint.model}", "chat_template": "FILE"}}'
        if not (self._source or tokenizer.chat_template):
            raise BadInput(f"{self._model} has no chat template. Give one: {self._another}")

    def prompt(self, messages: list[Json], tools: list[Json], options: Json) -> str:
        text = self._render(messages, tools, **{"add_generation_prompt": True} | options)
        if tools:
            _ = self._split  # refuses a template that is unfit for tools, before any work
        return text

    def turn(self, text: str, with_calls: bool) -> Turn:
        """A broken call stays in the text, as it does with a server."""
        turn = read_turn({"content": text}, self._model)
        if with_calls:
            with suppress(ValueError, RecursionError):  # a name that is no text; endless nesting
                content, calls = self._split(turn.content)
                functions = [{"function": call.model_dump()} for call in calls]
                turn.calls = read_turn({"tool_calls": functions}, self._model).calls
                turn.content = content
        return turn

    @cached_property
    def _split(self) -> Split:
        """The parser that reads back a call as this template writes it."""
        prompt = self._render([_QUESTION], [_TOOL], add_generation_prompt=True)
        if _CALL.name not in prompt:
            raise BadInput(
                f"The chat template of {self._model} does not print the tool list, so the model"
                f" would never see its tools. Give one that does: {self._another}"
            )
        # Mistral's template insists on ids of nine characters.
        call = Turn(role="assistant", calls=(_CALL.model_copy(update={"id": "call00001"}),))
        whole = self._render([_QUESTION, call.message()], [_TOOL])
        written = whole[len(commonprefix([prompt, whole])) :]  # noqa: RUF071
        for ending in self._endings:
            written = written.partition(ending)[0]
        for split in (split_calls, _bare_calls):
            calls = split(read_turn({"content": written}, self._model).content)[1]
            if [(each.name, each.arguments) for each in calls] == [(_CALL.name, _CALL.arguments)]:
                return split
        raise BadInput(
            f"The chat template of {self._model} writes a call as {written[:200]!r}, and hf: reads"
            f" only JSON, bare or in <tool_call> tags. Use vllm:, or another: {self._another}"
        )

    def _render(self, messages: list[Json], tools: list[Json], **options: Any) -> str:
        try:
            text: str = self._tokenizer.apply_chat_template(
                messages, tools or None, chat_template=self._source, tokenize=False, **options
            )
        except (TemplateError, TypeError, ValueError) as error:
            raise BadInput(
                f"The chat template of {self._model} failed: {error}. Give another: {self._another}"
            ) from error
        return text


def _bare_calls(text: str) -> tuple[str, tuple[Call, ...]]:
    """As Llama 3 and Mistral write them. JSON with a name but no arguments is an answer."""
    if '"arguments"' in text or '"parameters"' in text:
        with suppress(BadRecord):
            return "", calls_in_json(
                text.removeprefix("<|python_tag|>").removeprefix("[TOOL_CALLS]")
            )
    return text, ()
