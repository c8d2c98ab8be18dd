"""Chat completions from a model in this process."""

import asyncio

from pydantic import ValidationError

from agentsynth.errors import BadInput
from agentsynth.models.endpoint import Endpoint
from agentsynth.models.hf.choosing import MODEL_DEFAULTS, Chooser, Settings
from agentsynth.models.hf.engine import Engine, Request
from agentsynth.models.hf.template import Template
from agentsynth.models.replies import ContextOverflow, Reply
from agentsynth.records import Json, Usage
from agentsynth.text.markup import valid_unicode


class LocalChat:
    def __init__(self, endpoint: Endpoint, engine: Engine) -> None:
        self._name, self._engine, self._tokenizer = endpoint.model, engine, engine.tokenizer
        if unknown := endpoint.extra.keys() - Settings.model_fields.keys():
            raise BadInput(
                f"{self._name} cannot honour {', '.join(sorted(unknown))} in `extra`."
                f" It knows {', '.join(Settings.model_fields)}."
            )
        own = engine.model.generation_config.to_diff_dict()
        self._defaults = {name: own[name] for name in MODEL_DEFAULTS if name in own}
        ends = own.get("eos_token_id")
        ends = [self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])]
        self._ends = set(ends) - {None}
        endings = [self._decode([end]) for end in self._ends]
        self._template = Template(endpoint, self._tokenizer, endings)

    async def chat(self, messages: list[Json], tools: list[Json], fields: Json) -> Reply:
        settings, context = self._settings(fields), self._engine.context
        text = valid_unicode(self._template.prompt(messages, tools, settings.chat_template_kwargs))
        tokens = self._tokenizer.encode(text, add_special_tokens=False, verbose=False)
        start = len(tokens)
        if start >= context:
            raise ContextOverflow(
                f"The maximum context length of {self._name} is {context:,} tokens,"
                f" and the prompt has {start:,}."
            )
        end = min(start + (settings.max_completion_tokens or settings.max_tokens), context)
        stops = list(
            filter(None, [settings.stop] if isinstance(settings.stop, str) else settings.stop)
        )

        def finish_reason(so_far: list[int]) -> str | None:
            written = self._decode(so_far[start:]) if stops else ""
            if so_far[-1] in self._ends or any(stop in written for stop in stops):
                return "stop"
            return "length" if len(so_far) >= end else None

        request = Request(tokens, Chooser(settings), finish_reason)
        self._engine.submit(request)
        reason = await asyncio.wrap_future(request.finished)
        answer = self._decode([token for token in tokens[start:] if token not in self._ends])
        for stop in stops:
            answer = answer.partition(stop)[0]
        turn = self._template.turn(answer, bool(tools) and settings.tool_choice != "none")
        usage = Usage(prompt_tokens=start, completion_tokens=len(tokens) - start)
        return Reply(turn, "tool_calls" if turn.calls and reason == "stop" else reason, usage)

    def _settings(self, fields: Json) -> Settings:
        try:
            return Settings(**self._defaults | {k: v for k, v in fields.items() if v is not None})
        except ValidationError as error:
            first = error.errors()[0]
            raise BadInput(f"{self._name}: {first['loc'][0]}: {first['msg']}.") from None

    def _decode(self, tokens: list[int]) -> str:
        """Control tokens stay: calls may be marked with them, and the gate drops stray ones."""
        return str(self._tokenizer.decode(tokens, clean_up_tokenization_spaces=False))
