import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from types import SimpleNamespace


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for_port(port, process, seconds=60):
    deadline = time.monotonic() + seconds
    while process.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
            return
        time.sleep(0.02)
    raise RuntimeError(f"nothing came up on port {port}")


@contextlib.contextmanager
def run_server(command, port, env=None, cwd=None):
    """A process that listens on `port`. It has `.url`, `.process` and `.log()`."""
    with tempfile.NamedTemporaryFile() as log:
        env = os.environ | {"PYTHONUNBUFFERED": "1"} | (env or {})
        process = subprocess.Popen(command, env=env, cwd=cwd, stdin=subprocess.PIPE, stdout=log, stderr=log)

        def read_log():
            with open(log.name, errors="replace") as stream:
                return stream.read()

        try:
            wait_for_port(port, process)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}", port=port, process=process, log=read_log)
        finally:
            process.kill()
            process.communicate()
            print(read_log())


@contextlib.contextmanager
def run_app(home, *flags, env=None, command=(sys.executable, "-m", "schemalab"), cwd=None):
    port = free_port()
    command = [*command, "--no-browser", "--port", str(port), *flags]
    with run_server(command, port, {"SCHEMALAB_HOME": str(home), **(env or {})}, cwd) as server:
        yield server
        assert "Traceback" not in server.log()


@contextlib.contextmanager
def moved_to(server, home):
    """A running `movable_app` with an empty data folder. Its `.log()` starts here."""
    server.process.stdin.write(f"{home}\n".encode())
    server.process.stdin.flush()
    mark = f"moved to {home}\n"
    while mark not in server.log():
        assert server.process.poll() is None, server.log()
        time.sleep(0.01)
    moved = SimpleNamespace(url=server.url, port=server.port, home=home, log=lambda: server.log().partition(mark)[2])
    yield moved
    assert "Traceback" not in moved.log(), moved.log()
