"""The server's side of the chat completions protocol: reading a request, writing its answer."""

import json
from dataclasses import dataclass
from typing import Self

from agentsynth.models import Reply
from agentsynth.records import UNPARSED, Json
from agentsynth.text.markup import decode_arguments

# Any other field, such as `response_format` or `truncate_prompt_tokens`, may change the prompt.
_SAMPLING = {
    *("model", "n", "seed", "stop", "max_tokens", "max_completion_tokens", "parallel_tool_calls"),
    *("temperature", "top_p", "top_k", "min_p", "reasoning_effort", "chat_template_kwargs"),
    *("presence_penalty", "frequency_penalty", "repetition_penalty", "logprobs", "top_logprobs"),
    *("user", "metadata", "store", "service_tier", "prompt_cache_key", "safety_identifier"),
}


@dataclass(frozen=True)
class Prompt:
    messages: list[Json]  # in the form of `Turn.message`, and sent on to the model in that form
    tools: list[Json]
    fields: Json
    streamed: bool

    @classmethod
    def read(cls, path: str, body: bytes) -> Self:
        """Raises ValueError for a request that the relay cannot serve."""
        if path != "/v1/chat/completions":
            raise ValueError(f"it asked for {path[:100]}, and only chat completions are served")
        try:
            fields = json.loads(body)
            names: dict[str, str] = {}
            messages = [_message(each, names) for each in fields.pop("messages")]
            tools = list(fields.pop("tools", None) or ())
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"it is not a chat request ({error!r})") from None
        if fields.get("n") not in (None, 1):
            raise ValueError("it asked for several choices with `n`; send a request for each")
        fields.pop("stream_options", None)
        return cls(messages, tools, fields, bool(fields.pop("stream", False)))

    @property
    def constrained(self) -> bool:
        """Does the request steer the output in a way that a sample cannot show?"""
        others = {name for name, value in self.fields.items() if value} - _SAMPLING
        forced = self.fields.get("tool_choice") not in (None, "auto")
        return forced or bool(others - {"tool_choice"})


def _message(sent: Json, names: dict[str, str]) -> Json:
    """Keys that we do not know stay, so that the message reaches the model and matches no turn."""
    message = {key: value for key, value in sent.items() if value not in (None, "", [])}
    match message.setdefault("content", ""):
        case [{"type": "text", "text": text}]:
            message["content"] = text
    if "reasoning" in message:
        message["reasoning_content"] = message.pop("reasoning")
    for call in message.get("tool_calls", ()):
        function = call["function"]
        arguments = decode_arguments(raw := function.get("arguments", ""))
        function["arguments"] = {UNPARSED: raw} if arguments is None else arguments
        names[call["id"]] = function["name"]
    if message["role"] == "tool":
        message.setdefault("name", names.get(message["tool_call_id"], ""))
    return message


def completion(reply: Reply, streamed: bool) -> str:
    """The body of the answer. A stream gets all of it in one chunk."""
    message, usage = reply.turn.message(), reply.usage.model_dump()
    for index, call in enumerate(message.get("tool_calls", ())):
        arguments = call["function"]["arguments"]
        text = arguments.get(UNPARSED) or json.dumps(arguments, ensure_ascii=False)
        call["function"]["arguments"] = text
        call.update({"index": index} if streamed else {})
    choice = {"delta" if streamed else "message": message, "finish_reason": reply.finish_reason}
    answer = {
        "id": "relayed",
        "object": "chat.completion.chunk" if streamed else "chat.completion",
        "created": 0,
        "model": reply.turn.author,
        "choices": [{"index": 0, **choice}],
        "usage": usage | {"total_tokens": sum(usage.values())},
    }
    return f"data: {json.dumps(answer)}\n\ndata: [DONE]\n\n" if streamed else json.dumps(answer)
