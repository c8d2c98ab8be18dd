"""Running the user's code: building their agent around our tools, and giving it each message."""

import asyncio
import inspect
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, ContextVar
from functools import cache
from typing import Any
from uuid import uuid4

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langchain_core.tools import BaseTool, ToolException

from agentsynth.agent.own.agent import AgentCrashed, OwnAgent
from agentsynth.agent.own.delivery import Delivery
from agentsynth.agent.own.desk import Desk, Ending, ToolRequest
from agentsynth.models.wire import read_turn
from agentsynth.records import Json, Turn

_THREADS = 1024  # for synchronous nodes, which spend their time waiting; started as needed
_SHARED_TOOLS = (
    "It called a tool of another episode. Episodes run side by side, so the factory must build on"
    " the `tools` that it is given each time, and keep them in no global or cache."
)
_serving: ContextVar[Desk] = ContextVar("serving")


class ToolFailed(ToolException):
    """A tool's error result, which is raised where a tool's `handle_tool_error` is off."""


class Running:
    """The user's agent for the length of one episode."""

    def __init__(self, desk: Desk, agent: OwnAgent, keywords: Json, delivery: Delivery) -> None:
        self._desk, self._factory, self._delivery = desk, agent.factory, delivery
        tools = [self._tool(schema["function"]) for schema in keywords["tools"]]
        offered = keywords | {"tools": tools}
        self._keywords = {name: value for name, value in offered.items() if name in agent.takes}
        self._agent: Any = None
        self._state: Json = {"messages": []}
        self._thread = uuid4().hex
        self._results_seen = 0
        self._work: Future[None] | None = None

    def tell(self, text: str) -> None:
        # In our own context, their graph would take itself for a subgraph of ours.
        self._work = Context().run(asyncio.run_coroutine_threadsafe, self._serve(text), _loop())

    def stop(self) -> None:
        if self._work:
            self._work.cancel()

    async def _serve(self, text: str) -> None:
        _serving.set(self._desk)
        watch, ending = _ModelWatch(self._delivery), Ending()
        config: RunnableConfig = {"callbacks": [watch], "configurable": {"thread_id": self._thread}}
        try:
            if self._agent is None:
                built = self._factory(**self._keywords)
                self._agent = await built if inspect.isawaitable(built) else built
            ask = self._ask_graph if hasattr(self._agent, "ainvoke") else self._ask_function
            ending.text = await ask({"role": "user", "content": text}, config)
        except BaseException as error:  # also `sys.exit`, or the episode would wait for ever
            ending.error = error
        ending.model_error = watch.error
        self._desk.leave(ending)

    async def _ask_graph(self, message: Json, config: RunnableConfig) -> str:
        kept = {"messages": []} if getattr(self._agent, "checkpointer", None) else self._state
        state = await self._agent.ainvoke(kept | {"messages": [*kept["messages"], message]}, config)
        if not isinstance(state, dict) or not state.get("messages"):
            raise AgentCrashed("Its graph returned no `messages`. Wrap it in an async function.")
        if "__interrupt__" in state:
            raise AgentCrashed(
                "Its graph stopped at an interrupt. Wrap it in an async function that returns"
                " the question, and resumes with the user's next message."
            )
        self._state = state
        match state["messages"][-1]:
            case AIMessage() | ToolMessage() as last:
                return str(last.text)
            case {"role": "assistant", "content": str(content)}:
                return content
        return ""

    async def _ask_function(self, message: Json, config: RunnableConfig) -> str:
        if not callable(self._agent):
            raise AgentCrashed(
                f"Its factory returned {type(self._agent).__name__}."
                " Return a compiled graph or a function."
            )

        async def call(messages: list[Json]) -> object:
            if inspect.iscoroutinefunction(self._agent):
                return await self._agent(messages)
            reply = await asyncio.to_thread(self._agent, messages)
            return await reply if inspect.isawaitable(reply) else reply

        messages = self._state["messages"]
        messages.append(message)
        # As a runnable, so that LangChain models inside it report to the watch.
        text = await RunnableLambda(call).ainvoke(messages, config)
        if not isinstance(text, str):
            raise AgentCrashed(f"It returned {type(text).__name__}. Return the reply as a string.")
        messages.append({"role": "assistant", "content": text})
        return text

    def _tool(self, schema: Json) -> BaseTool:
        def ask(arguments: Json) -> Future[Turn]:
            if (caller := _serving.get(self._desk)) is not self._desk:
                caller.leave(Ending(error=AgentCrashed(_SHARED_TOOLS)))  # in case it catches this
                raise AgentCrashed(_SHARED_TOOLS)
            function = {"name": schema["name"], "arguments": arguments}
            call = read_turn({"tool_calls": [{"function": function}]}, "").calls[0]
            return self._desk.leave(ToolRequest(call, self._results_seen))

        def read(result: Turn) -> str:
            self._results_seen += 1
            if result.error:
                raise ToolFailed(result.content)
            return result.content

        return _Tool(
            name=schema["name"],
            description=schema.get("description", ""),
            args_schema=schema.get("parameters", {}),
            handle_tool_error=True,
            ask=ask,
            read=read,
        )


class _Tool(BaseTool):
    """Not a StructuredTool, which takes arguments named `config` or `run_manager` for its own."""

    ask: Callable[[Json], Future[Turn]]
    read: Callable[[Turn], str]

    def _run(self, /, **arguments: Any) -> str:
        return self.read(self.ask(arguments).result())

    async def _arun(self, /, **arguments: Any) -> str:
        return self.read(await asyncio.wrap_future(self.ask(arguments)))


class _ModelWatch(BaseCallbackHandler):
    """Sees LangChain's models, those that bypass the relay too."""

    run_inline = True

    def __init__(self, delivery: Delivery) -> None:
        self._delivery = delivery
        # Middleware may turn a dead server into an apology, which is no failure of the agent.
        self.error: BaseException | None = None

    def on_chat_model_start(
        self, serialized: Json, messages: list[list[BaseMessage]], **__: Any
    ) -> None:
        self._delivery.observe(message.content for prompt in messages for message in prompt)

    def on_llm_start(self, serialized: Json, prompts: list[str], **__: Any) -> None:
        self._delivery.observe(prompts)

    def on_llm_end(self, *_: Any, **__: Any) -> None:
        self.error = None

    def on_llm_error(self, error: BaseException, **_: Any) -> None:
        if isinstance(error, Exception):  # not a call that was cancelled
            self.error = error


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Their code may block. On our loop, that would stop the very answers that it waits for."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))

    def serve() -> None:
        while True:
            with suppress(SystemExit):  # asyncio lets it out of any task, and out of the loop
                loop.run_forever()

    threading.Thread(target=serve, name="agentsynth-agent", daemon=True).start()
    return loop
