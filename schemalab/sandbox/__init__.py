"""The built-in server: the Shannon contract with a simulated model behind it. Importing this is cheap."""

import socket
import threading

FAULT_HEADER = "x-sandbox-fault"
SEED_HEADER = "x-sandbox-seed"
PACE_HEADER = "x-sandbox-pace"

FAULTS = {
    "cut_off": "Cut-off answer",
    "violation": "Schema violation",
    "bad_arguments": "Bad arguments",
    "call_as_text": "Call left as text",
    "double_encoded": "JSON encoded twice",
    "answer_in_reasoning": "Answer in the reasoning",
    "reasoning_used_limit": "Reasoning uses the limit",
    "whitespace_loop": "Whitespace loop",
    "rate_limit": "Rate limit (429)",
    "stream_error": "Error in mid-stream",
    "dropped": "Dropped connection",
    "slow": "Slow stream",
}

_starting = threading.Lock()
_url: str | None = None


def ensure_running() -> str:
    """The base URL of this process's sandbox. It returns at once: early requests wait in the socket's queue."""
    global _url
    with _starting:
        if _url is None:
            listener = listen()
            _url = base_url(listener)
            threading.Thread(target=serve, args=(listener,), name="sandbox", daemon=True).start()
        return _url


def listen(port: int = 0) -> socket.socket:
    listener = socket.create_server(("127.0.0.1", port), backlog=512)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else small deltas wait 40 ms for each other
    return listener


def base_url(listener: socket.socket) -> str:
    return f"http://127.0.0.1:{listener.getsockname()[1]}/v1"


def serve(listener: socket.socket) -> None:
    with listener:  # closed on a failure too, so that clients are refused and not left waiting
        from schemalab.sandbox.server import run

        run(listener)
