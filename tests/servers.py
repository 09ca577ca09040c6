"""Loopback servers that misbehave on purpose."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Server(ThreadingHTTPServer):
    request_queue_size = 128


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.requests.append(self)
        with contextlib.suppress(OSError):
            self.server.respond(self)

    do_GET = do_POST

    def log_message(self, *_):
        pass

    def begin(self, status=200, content_type="text/event-stream", **headers):
        self.send_response(status)
        self.send_header("content-type", content_type)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def reply(self, payload, status=200, **headers):
        self.begin(status, "application/json", **headers)
        self.wfile.write(json.dumps(payload).encode())

    def await_hang_up(self, timeout=20):
        """Stay silent until the client closes the socket."""
        self.connection.settimeout(timeout)
        if self.connection.recv(1) == b"":
            self.server.hung_up.set()


@contextlib.contextmanager
def serve(respond):
    """`respond(handler)` answers each request. The server has `.url`, `.requests` and `.hung_up`."""
    server = Server(("127.0.0.1", 0), Handler)
    server.respond, server.requests, server.hung_up = respond, [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def sse(*payloads):
    return b"".join(f"data: {item if isinstance(item, str) else json.dumps(item)}\n\n".encode() for item in payloads)


def delta(finish=None, **fields):
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish}]}


def completion(content=None, finish="stop", **fields):
    return {"choices": [{"message": {"role": "assistant", "content": content, **fields}, "finish_reason": finish}]}
