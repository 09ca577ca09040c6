"""30 visitors streaming at once from one shared app, for 1,020 runs. `python -m benchmarks.visitors`.

Each visitor speaks Streamlit's own protocol, as a browser does, and checks what it would have drawn.
"""

import json
import re
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.app_server import run_app
from tests.servers import delta, serve, sse

VISITORS, RUNS, DELTAS = 30, 34, 100
CONNECTIONS = '[[connections]]\nname = "Class"\nbase_url = "{}"\nmodel = "m"'


def pieces(prompt: str) -> list[str]:
    return [f"{prompt}/{number} " for number in range(DELTAS)]


def respond(request: Any) -> None:
    if not request.body:
        request.reply({"data": [{"id": "m"}]})
        return
    request.begin()
    for piece in ['{"age": 1, "city": "", "name": "', *pieces(json.loads(request.body)["messages"][-1]["content"])]:
        request.wfile.write(sse(delta(content=piece)))
        time.sleep(0.02)
    request.wfile.write(sse(delta("stop", content='"}')))


class Visitor:
    def __init__(self, port: int, number: int, sockets: ExitStack) -> None:
        self.name, self.widgets = f"visitor{number}", dict[str, str]()
        cookie = {"cookie": f"schemalab_visitor={number:032x}"}
        address = f"ws://127.0.0.1:{port}/_stcore/stream"
        self.socket = sockets.enter_context(
            connect(address, additional_headers=cookie, max_size=None, ping_interval=None, proxy=None)
        )
        self.act()
        self.act(preset={"string_value": "Class"})

    def act(self, **values: dict[str, Any]) -> str:
        """Change widgets, by their keys. Returns the HTML that is drawn until the page is at rest."""
        message, drawn = BackMsg(), []
        message.rerun_script.SetInParent()
        for key, value in values.items():
            message.rerun_script.widget_states.widgets.add(id=self.widgets[key], **value)
        self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(self.socket.recv(120))
            if reply.HasField("script_finished") and reply.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY:
                return "".join(drawn)
            element = reply.delta.new_element
            drawn.append(element.html.body)
            if (kind := element.WhichOneof("type")) and (widget := getattr(getattr(element, kind), "id", "")):
                self.widgets[widget.split("-", 2)[-1]] = widget

    def run(self, number: int) -> tuple[bool, bool]:
        """Whether the answer came whole, and whether anyone else's words came."""
        prompt = f"{self.name}-{number}"
        drawn = self.act(**{"prompt-output": {"string_value": prompt}, "primary-output": {"trigger_value": True}})
        return "".join(pieces(prompt)) in drawn and "✓ Valid" in drawn, {*re.findall(r"visitor\d+", drawn)} != {
            self.name
        }


def main() -> None:
    with serve(respond) as server, tempfile.TemporaryDirectory() as home, ThreadPoolExecutor(VISITORS) as pool:
        Path(home, "connections.toml").write_text(CONNECTIONS.format(server.url))
        with run_app(home, "--shared") as app, ExitStack() as sockets:
            process, samples, ended = psutil.Process(app.process.pid), [0.0], threading.Event()

            def sample() -> None:
                while not ended.wait(0.1):
                    samples.append(process.memory_info().rss / 1e6)

            threading.Thread(target=sample, daemon=True).start()
            visitors, outcomes = [Visitor(app.port, number, sockets) for number in range(VISITORS)], []
            started = time.monotonic()
            for number in range(RUNS):
                outcomes += pool.map(Visitor.run, visitors, [number] * VISITORS)
                if number % 11 == 0:
                    print(f"after {len(outcomes):>5,} runs: {samples[-1]:.0f} MB", flush=True)
            ended.set()
    lost, mixed = sum(not whole for whole, _ in outcomes), sum(mixed for _, mixed in outcomes)
    print(f"{len(outcomes):,} runs: {lost} lost, {mixed} mixed up; peak {max(samples):.0f} MB")
    print(f"{(time.monotonic() - started) / RUNS:.1f} s for a round of {VISITORS} streams of {DELTAS * 0.02:g} s each")


if __name__ == "__main__":
    main()
