"""What `schemalab watch` adds to a stream. Run `python -m benchmarks.watch_speed` on an idle machine.

The server, the watcher and this client are separate processes. Every exchange is judged and recorded meanwhile.
"""

import asyncio
import json
import multiprocessing
import socket
import tempfile
import time
from statistics import median
from urllib.parse import urlsplit

from benchmarks.turns import in_turns
from tests.servers import delta, sse
from tests.watch.watching import command_line

DELTAS, DELTAS_A_SECOND, ROUNDS = 200, 200, 7
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
BODY = json.dumps(
    {
        "model": "m",
        "stream": True,
        "messages": [{"role": "user", "content": "Write a text. " * 100}],
        "response_format": {"type": "json_schema", "json_schema": {"name": "text", "schema": SCHEMA}},
    }
).encode()
REQUEST = (
    b"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer Zq8vN3xK1pLm7RtY4wBc9\r\n"
    b"Content-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
)
HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"
PIECES = ['{"text": "', *["word "] * (DELTAS - 2), '"}']
EVENTS = [*(sse(delta(content=piece)) for piece in PIECES), sse(delta("stop"), "[DONE]")]


def serve(listener: socket.socket) -> None:
    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while await reader.read(1):
            await reader.readuntil(BODY[-40:])
            started = time.perf_counter()
            writer.write(HEAD)
            for number, event in enumerate(EVENTS, 1):
                writer.write(b"%x\r\n%s\r\n" % (len(event), event))
                await asyncio.sleep(started + number / DELTAS_A_SECOND - time.perf_counter())
            writer.write(END)

    async def run() -> None:
        await (await asyncio.start_server(attend, sock=listener)).serve_forever()

    asyncio.run(run())


async def stream(port: int, delay: float) -> tuple[float, float]:
    """Seconds to the first byte of the body, and to the last. It is connected already, as an SDK's pool is."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    await asyncio.sleep(0.05 + delay)
    started = time.perf_counter()
    writer.write(REQUEST)
    await reader.readuntil(b"data:")
    first = time.perf_counter()
    await reader.readuntil(END)
    writer.close()
    return first - started, time.perf_counter() - started


async def streams(port: int, count: int, apart: float) -> tuple[float, ...]:
    readings = await asyncio.gather(*(stream(port, number * apart) for number in range(count)))
    return tuple(map(median, zip(*readings, strict=True)))


def compare(title: str, ports: list[int], count: int, apart: float) -> None:
    def measure(port: int) -> tuple[float, ...]:
        time.sleep(0.3)  # the watcher is still judging the turn before, which must not slow the baseline
        return asyncio.run(streams(port, count, apart))

    turns = in_turns([lambda port=port: measure(port) for port in ports], ROUNDS, warm_up=1)
    (first, whole), (our_first, our_whole) = (map(median, zip(*readings, strict=True)) for readings in turns)
    print(
        f"{title}: first byte {our_first * 1000:.1f} ms against {first * 1000:.1f} ms "
        f"({(our_first - first) * 1000:+.1f} ms, at most 5); whole stream {our_whole / whole:.3f} times (at most 1.05)"
    )


def main() -> None:
    listener = socket.create_server(("127.0.0.1", 0), backlog=128)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
    port = listener.getsockname()[1]
    with tempfile.TemporaryDirectory() as home, command_line(f"127.0.0.1:{port}", home=home) as (_, url):
        ports = [port, urlsplit(url).port]
        compare("One stream", ports, 1, 0)
        compare("20 at once, begun 20 ms apart", ports, 20, 0.02)
        compare("20 at once, begun in the same instant", ports, 20, 0)


if __name__ == "__main__":
    main()
