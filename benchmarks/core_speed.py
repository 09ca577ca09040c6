"""`send` against the openai SDK, and growth with ten times the input. `python -m benchmarks.core_speed`."""

import gc
import json
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks.turns import in_turns
from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.conversation.task import Output, Task
from schemalab.history.review import Review
from schemalab.history.store import Filter, Store
from schemalab.wire.timeline import Timeline
from tests.servers import delta, serve, sse

DELTAS = 150_000
ENVELOPE = {"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
REQUEST = {"model": "m", "messages": [{"role": "user", "content": "Go"}], "stream": True}
SDK = f"""
import openai, sys
stream = openai.OpenAI(base_url=sys.argv[1], api_key="none").chat.completions.create(**{REQUEST})
print("".join(chunk.choices[0].delta.content or "" for chunk in stream))
"""


def events(count: int) -> list[bytes]:
    pieces = ["[", *['"word",'] * (count - 2), '"word"]']
    return [*(sse(ENVELOPE | delta(content=piece)) for piece in pieces), sse(ENVELOPE | delta("stop"), "[DONE]")]


def seconds(*works: Callable[[], object]) -> list[float]:
    def once(work: Callable[[], object]) -> float:
        gc.collect()
        started = time.perf_counter()
        work()
        return time.perf_counter() - started

    return [median(times) for times in in_turns([partial(once, work) for work in works], 11)]


def peak_bytes(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def send_rate() -> None:
    def run(*command: str) -> None:
        ended = subprocess.run([sys.executable, *command], input=json.dumps(REQUEST).encode(), capture_output=True)
        if ended.stdout.count(b"word") != DELTAS - 1:
            raise SystemExit(f"Deltas were lost. {ended.stderr.decode()}")

    body = b"".join(events(DELTAS))
    with serve(lambda request: (request.begin(), request.wfile.write(body))) as server:
        send = partial(run, "-m", "schemalab", "send", "-", "--json", "--base-url", server.url)
        ours, theirs = seconds(send, partial(run, "-c", SDK, server.url))
    print(f"send, {DELTAS:,} deltas: {ours:.2f} s; the openai SDK: {theirs:.2f} s; {theirs / ours:.1f}x its rate")


def exchange_of(name: str, count: int) -> Exchange:
    chunks = tuple(Chunk(number / 500, data) for number, data in enumerate(events(count)))
    request = json.dumps(REQUEST).encode()
    return Exchange(name, 0, "Test", "generic", "chat", "", request, status=200, chunks=chunks, ending="complete")


def stream_work(count: int) -> Callable[[], object]:
    """Decode and judge it, then lay it out for the inspector."""
    exchange = exchange_of("1", count)
    task = Task((), Output("json_schema", {"items": {"type": "string"}, "maxItems": count - 2}))
    return lambda: (Review.of_exchange(exchange).verdict, Timeline().update(exchange).first_invalid(task))


def history_work(folder: str, count: int) -> Callable[[], object]:
    """Open it, list it, search it, and read a run."""
    path = Path(folder, str(count))
    filled = Store.open(path)
    for number in range(count):
        filled.add(Review.of_exchange(exchange_of(str(number), 20)), "output")
    filled.close()

    def work() -> None:
        store = Store.open(path)
        store.models()
        for wanted in (Filter(), Filter("word"), Filter("absent")):
            store.find(wanted)
        store.get("0")
        store.close()

    return work


def growth(what: str, make: Callable[[int], Callable[[], object]], size: int) -> None:
    small, large = make(size), make(10 * size)
    short, long = seconds(small, large)
    memory = peak_bytes(large) / peak_bytes(small)
    print(f"{size:,} to {10 * size:,} {what}: {long / short:.1f}x the time ({long:.3f} s), {memory:.1f}x the memory")


if __name__ == "__main__":
    send_rate()
    growth("events", stream_work, 2000)
    with tempfile.TemporaryDirectory() as home:
        growth("runs", partial(history_work, home), 500)
