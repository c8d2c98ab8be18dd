"""An OpenAI-compatible server that solves the benchmark's tasks at once, from the request alone."""

import json
import socket
import sys

from aiohttp import web


def shell_commands(account, amount):
    return [
        "ls",
        "cat README",
        f"echo {account} {amount} >> ledger.txt",
        "sort -o ledger.txt ledger.txt",
        f"grep {account} ledger.txt",
    ]


def plan(request):
    words = request.replace(".", " ").split()
    if "Record" in words:
        amount, _, account = words[words.index("Record") + 1 :][:3]
        calls = [("bash", {"command": command}) for command in shell_commands(account, amount)]
        return calls, f"The ledger now has {amount} for {account}."
    amount, _, source, _, target = words[words.index("Move") + 1 :][:5]
    calls = [
        ("get_account", {"account_id": source}),
        ("get_account", {"account_id": target}),
        ("withdraw", {"account_id": source, "amount": int(amount)}),
        ("deposit", {"account_id": target, "amount": int(amount)}),
        ("list_entries", {"account_id": target}),
    ]
    return calls, f"{target} has received {amount}."


async def complete(request):
    body = await request.json()
    messages = body["messages"]
    calls, reply = plan(messages[1]["content"])
    if body["model"] == "hasty" and len(messages[1]["content"]) % 2:  # gives `mine` its failures
        del calls[0]
    done = sum(message["role"] == "tool" for message in messages)
    message = {"role": "assistant", "content": reply}
    if done < len(calls):
        function = {"name": calls[done][0], "arguments": json.dumps(calls[done][1])}
        message |= {"content": None, "tool_calls": [{"id": "1", "function": function}]}
    return web.json_response({"choices": [{"message": message, "finish_reason": "stop"}]})


if __name__ == "__main__":
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=socket.socket(fileno=int(sys.argv[1])), print=None)
