"""An MCP server over stdio that misbehaves on request. It does without the SDK, which would not let it."""

import json
import os
import subprocess
import sys
import time

MODE = sys.argv[1] if sys.argv[1:] else ""
READS = {"annotations": {"readOnlyHint": True}}
OBJECT = {"type": "object", "properties": {}}
TOOLS = [
    {"name": "echo", "description": "Gives its `answer` as the whole result.", "inputSchema": OBJECT, **READS},
    {
        "name": "count",
        "inputSchema": {"properties": {"n": {"type": "integer"}}},
        "outputSchema": {"type": "object", "properties": {"calls": {"type": "string"}}},
        **READS,
    },
    {"name": "write_note", "inputSchema": {**OBJECT, "properties": {"text": {"type": "string"}}, "required": ["text"]}},
    *({"name": name, "inputSchema": OBJECT, **READS} for name in ("environment", "die", "hang", "junk", "garble")),
    *({"name": name, "inputSchema": OBJECT, **READS} for name in ("spawn", "refuse", "wait_for_file")),
]
calls = 0


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def call(name, arguments):
    global calls
    calls += 1
    match name:
        case "echo":
            return arguments.get("answer", text(arguments))
        case "environment":
            return text(dict(os.environ))
        case "die":
            print(f"Traceback: bad token {os.environ.get('API_TOKEN')} in zone {os.environ.get('TZ')}", file=sys.stderr)
            os._exit(3)
        case "hang":
            return None
        case "junk":
            print("Loading <b>plugins</b>...")
        case "garble":
            print("working...", end="")
        case "spawn":  # two children that ignore SIGTERM, one of them in a session of its own
            code = "import signal, time; signal.signal(15, signal.SIG_IGN); print(flush=True); time.sleep(120)"
            start = {"args": [sys.executable, "-c", code], "stdout": subprocess.PIPE}
            children = [subprocess.Popen(**start, start_new_session=apart) for apart in (False, True)]
            return text([os.getpid(), *(child.pid for child in children if child.stdout.readline())])
        case "wait_for_file":
            while not os.path.exists(os.environ["GATE"]):
                time.sleep(0.02)
    return {**text({"calls": calls}), "structuredContent": {"calls": calls}}


def answer(method, params):
    if method == "initialize":
        about = {"name": "wayward", "version": "1"}
        return {"result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}}
    if method == "tools/list":
        start = int(params.get("cursor", 0))
        more = {"nextCursor": "3" if MODE == "circle" else str(start + 3)} if start + 3 < len(TOOLS) else {}
        return {"result": {"tools": TOOLS[start : start + 3], **more}}
    if method != "tools/call" or params["name"] == "refuse":
        return {"error": {"code": -32602, "message": "Invalid params"}}
    result = call(params["name"], params.get("arguments") or {})
    return None if result is None else {"result": result}


if __name__ == "__main__":
    print("wayward is starting", file=sys.stderr, flush=True)
    if MODE == "crash":
        call("die", {})
    for line in sys.stdin:
        message = json.loads(line)
        if "id" in message and MODE != "mute" and (reply := answer(message["method"], message.get("params") or {})):
            print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
