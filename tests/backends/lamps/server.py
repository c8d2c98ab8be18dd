"""An MCP server that keeps its state in memory, and takes every liberty that servers take."""

import json
import os
import sys
import time

ROOM = {"type": "object", "properties": {"room": {"type": "string"}, "level": {"default": 5}}}
HINTS = {
    "lamps.list": {"readOnlyHint": True},
    "switch_on": {"idempotentHint": True},
    "ring": None,
    "log": None,
}
lit = []


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def call(name, arguments):
    room = arguments.get("room")
    if room == "cellar":
        sys.exit("the fuse blew")
    if room == "attic":
        time.sleep(600)
    if room == "roof":
        return {"content": [{"type": "text", "text": "no lamp there"}], "isError": True}
    if room == "shed":
        return {"content": [], "structuredContent": {"success": False}}
    if name == "switch_on" and room not in lit:
        lit.append(room)
    if name == "log":
        with open("log.txt", "w") as log:  # noqa: PTH123
            log.write(room)
    return {"content": [], "structuredContent": {"lit": lit}}


print("lamps 1.0 is starting")
open("server.pid", "w").write(str(os.getpid()))  # noqa: PTH123, SIM115
for line in sys.stdin:
    request = json.loads(line)
    method, params = request.get("method"), request.get("params", {})
    if method == "initialize":
        send(id=request["id"], result={"protocolVersion": params["protocolVersion"]})
    elif method == "tools/list":
        page = int(params.get("cursor", 0))
        name = list(HINTS)[page]
        hints = None if os.environ.get("UNANNOTATED") else HINTS[name]
        more = {"nextCursor": str(page + 1)} if page + 1 < len(HINTS) else {}
        tool = {"name": name, "inputSchema": ROOM, "annotations": hints}
        send(id=request["id"], result={"tools": [tool], **more})
    elif method == "tools/call":
        print("chatter " * 20_000, file=sys.stderr)
        send(method="notifications/message", params={})
        send(id=request["id"], method="ping")
        assert json.loads(next(sys.stdin))["result"] == {}
        send(id=request["id"], result=call(params["name"], params["arguments"]))
