"""Stands in for the local servers that the pages name, with what the real ones answered.

To record a page again, set RECORD_MANUAL=1 and the real servers' variables, and run its test.
"""

import contextlib
import hashlib
import json
import os
import re
from pathlib import Path

import httpx

from tests.servers import serve

REAL_SERVERS = {8080: "SCHEMALAB_REAL_SERVER", 11434: "SCHEMALAB_REAL_OLLAMA"}
NOT_RECORDED = {"status": 500, "type": "text/plain", "body": "Not recorded: see tests/manual/recorded.py."}


@contextlib.contextmanager
def recorded_servers(file):
    """Gives the port of each one's stand-in."""
    is_recording = bool(os.environ.get("RECORD_MANUAL"))
    replies = json.loads(file.read_text(encoding="utf-8")) if file.exists() and not is_recording else {}

    def stand_in(port):
        def respond(handler):
            request = f"{port} {handler.path} {hashlib.sha256(handler.body).hexdigest()[:12]}"
            if is_recording:
                replies.setdefault(request, []).append(reply := _ask_real_server(port, handler))
            else:
                reply = replies[request].pop(0) if replies.get(request) else NOT_RECORDED
            handler.begin(reply["status"], reply["type"])
            handler.wfile.write(reply["body"].encode())

        return serve(respond)

    with contextlib.ExitStack() as stack:
        yield {port: stack.enter_context(stand_in(port)).server_port for port in REAL_SERVERS}
    if is_recording and replies:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(replies, indent=1, sort_keys=True) + "\n", encoding="utf-8")


def _ask_real_server(port, handler):
    url = os.environ[REAL_SERVERS[port]].removesuffix("/v1") + handler.path
    headers = {"content-type": "application/json"}
    response = httpx.request(handler.command, url, content=handler.body, headers=headers, timeout=200, trust_env=False)
    body = re.sub(rf"{re.escape(str(Path.home()))}[\w./-]*", "PATH", response.text)  # of the model's file
    return {"status": response.status_code, "type": response.headers.get("content-type", ""), "body": body}
