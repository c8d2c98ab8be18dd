"""One client for every kind of model."""

import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeVar

from agentsynth.errors import BadInput
from agentsynth.models.endpoint import Endpoint
from agentsynth.models.metering import count_tokens
from agentsynth.models.replies import ContextOverflow, ModelDown, Reply
from agentsynth.models.servers import Servers
from agentsynth.models.sharing import shared
from agentsynth.models.vllm import VllmServer
from agentsynth.models.wire import read_reply, read_usage, wire_message
from agentsynth.progress import SILENT, Progress
from agentsynth.records import Json

if TYPE_CHECKING:
    from agentsynth.models.hf.chat import LocalChat

T = TypeVar("T")

_LENGTH_LIMITS = ("max_tokens", "max_completion_tokens")
_COUNTS_THE_ANSWER = re.compile(r"max_(completion_)?tokens|in the completion|output tokens")


class Client:
    def __init__(self, endpoint: Endpoint, progress: Progress = SILENT) -> None:
        self.endpoint, self._progress = endpoint, progress
        self._local: LocalChat | None = None
        self._vllm: VllmServer | None = None

    async def __aenter__(self) -> Self:
        endpoint = self.endpoint
        async with AsyncExitStack() as stack:
            if endpoint.backend == "hf":
                self._progress.start(f"Loading {endpoint.model}")
                from agentsynth.models.hf.chat import LocalChat
                from agentsynth.models.hf.engine import Engine

                self._local = LocalChat(endpoint, stack.enter_context(shared(Engine, endpoint)))
            else:
                if endpoint.backend == "vllm":
                    self._vllm = stack.enter_context(shared(VllmServer, endpoint))
                    await self._vllm.ready(self._progress)
                    endpoint = endpoint.model_copy(update={"base_url": self._vllm.url})
                self._servers = Servers(endpoint)
                stack.push_async_callback(self._servers.close)
            self._opened = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._opened.aclose()

    async def chat(
        self, messages: list[Json], tools: list[Json] | None = None, **fields: Any
    ) -> Reply:
        """One completion. `fields` override the endpoint's for this request."""
        endpoint = self.endpoint
        is_openai = endpoint.is_openai
        settings: Json = {
            "max_completion_tokens" if is_openai else "max_tokens": endpoint.max_tokens
        }
        if endpoint.temperature is not None:
            settings["temperature"] = endpoint.temperature
        settings |= endpoint.extra | fields
        if self._local:
            reply = await self._local.chat(messages, tools or [], settings)
            count_tokens(endpoint.model, reply.usage)
            return reply
        body: Json = {
            "model": endpoint.model,
            "messages": [wire_message(message, is_openai) for message in messages],
        }
        if tools:
            body["tools"] = tools
        body, read = body | settings, partial(read_reply, author=endpoint.model)
        try:
            return await self.post("chat/completions", body, read)
        except ContextOverflow as error:
            if not _COUNTS_THE_ANSWER.search(str(error)):
                raise
        # The prompt may fit, with less room than the limit. Without one, the server gives that.
        body = {name: value for name, value in body.items() if name not in _LENGTH_LIMITS}
        return await self.post("chat/completions", body, read)

    async def post(self, path: str, body: Json, read: Callable[[Any], T]) -> T:
        """Send `body` and `read` the JSON answer. One that cannot be read is a passing fault."""
        if self._local:
            raise BadInput(
                f"{self.endpoint.model} can only chat. For {path.lstrip('./')}, serve the model."
            )
        try:
            value, usage = await self._servers.post(path, body, lambda x: (read(x), read_usage(x)))
        except ModelDown:
            if self._vllm and (cause := self._vllm.last_words()):
                raise ModelDown(cause) from None
            raise
        count_tokens(self.endpoint.model, usage)
        return value
