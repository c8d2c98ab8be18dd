"""A LangChain agent for agentsynth to test: `--agent desk_agent:build`."""

from langchain.agents import create_agent
from langchain.agents.middleware import ToolRetryMiddleware
from langchain_openai import ChatOpenAI

RETRIES = 3


def build(tools, system, model):
    # Only reads are tried again: a write that timed out may have gone through.
    reads = [tool for tool in tools if tool.name.startswith("get_")]
    for tool in reads:
        tool.handle_tool_error = False  # raise, so that the middleware sees the error
    retry = ToolRetryMiddleware(tools=reads, max_retries=RETRIES, initial_delay=0.01)
    return create_agent(
        ChatOpenAI(**model),
        tools,
        system_prompt=f"{system}\nAnswer in one sentence.",
        middleware=[retry],
    )
