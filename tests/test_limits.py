"""Limits on what servers, links and files may bring. Each case runs in a process with a cap on memory and CPU time."""

import base64
import json
import os
import resource
import subprocess
import sys
import zlib

import pytest

from schemalab import limits
from tests.servers import delta, serve, sse

MEMORY, CPU_SECONDS = 700 << 20, 60


def capped(*arguments, given=b""):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    environment = os.environ | {"MALLOC_ARENA_MAX": "2"}
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, input=given, capture_output=True, preexec_fn=cap, env=environment, timeout=300)


def send(url, *flags):
    ended = capped("-m", "schemalab", "send", "-", "--base-url", url, "--json", *flags, given=b'{"messages": []}')
    assert ended.stderr == b""
    return json.loads(ended.stdout)


def test_the_cap_itself_holds():
    assert b"MemoryError" in capped("-c", f"bytearray({MEMORY})").stderr


@pytest.mark.slow
@pytest.mark.parametrize("is_compressed", [False, True])
@pytest.mark.parametrize("filler", [b": " + b"x" * 9996 + b"\n\n", b"x" * 10_000], ids=["comments", "one line"])
def test_an_endless_reply_stops_at_the_limit_and_keeps_what_came(is_compressed, filler):
    def respond(request):
        request.begin(**({"content_encoding": "deflate"} if is_compressed else {}))
        packer, data = zlib.compressobj(), sse(delta(content="kept"))
        while True:
            request.wfile.write(packer.compress(data) + packer.flush(zlib.Z_SYNC_FLUSH) if is_compressed else data)
            data = filler * (5000 if is_compressed else 100)

    with serve(respond) as server:
        reply = send(server.url)
    assert (reply["text"], reply["error"]) == ("kept", "The reply passed the limit of 64 MB.")


def test_silence_ends_at_its_limit():
    with serve(lambda request: request.await_hang_up(120)) as server:
        assert "silent for 0.2 seconds" in send(server.url, "--timeout", "0.2")["error"]
    assert limits.SILENCE_SECONDS == 600


@pytest.mark.parametrize("command", ["replay", "explain", "check"])
def test_a_huge_file_is_refused_unread(tmp_path, command):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(4 << 30)
    ended = capped("-m", "schemalab", command, tmp_path / "huge")
    assert (ended.returncode, b"larger than the limit" in ended.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer",
    ["[" * 200_000, "1" * 100_000, "1e999999", '{"a": NaN}', '"\\ud800"', json.dumps("a" * 50 + "!")],
    ids=["deep", "long number", "huge number", "NaN", "lone surrogate", "runaway pattern"],
)
def test_an_awkward_answer_gets_a_verdict(answer):
    schema = {"type": "string", "pattern": r"^(a+)+\1$"}
    body = {"messages": [], "response_format": {"type": "json_schema", "json_schema": {"name": "a", "schema": schema}}}
    with serve(lambda request: (request.begin(), request.wfile.write(sse(delta("stop", content=answer))))) as server:
        ended = capped(
            "-m", "schemalab", "send", "-", "--base-url", server.url, "--json", given=json.dumps(body).encode()
        )
    verdict = json.loads(ended.stdout)["verdict"]
    assert (ended.returncode, verdict["valid"], bool(verdict["detail"] or verdict["problems"])) == (1, False, True)


@pytest.mark.parametrize(
    ("reader", "data", "words"),
    [
        ("from_link(data.decode())", base64.urlsafe_b64encode(zlib.compress(b" " * 4_000_000, 9)), "expands past"),
        ("from_link(data.decode())", b"A" * 100_000, "longer than the limit"),
        ("from_file(data)", b"[" * 1_000_000, "deep"),
        ("from_file(data * 65_000_000)", b" ", "64 MB"),
    ],
    ids=["link that expands", "long link", "deep file", "large file"],
)
def test_a_link_or_workspace_past_its_limit(reader, data, words):
    program = f"import sys; from schemalab.session.workspace_file import *; data = sys.stdin.buffer.read(); {reader}"
    last_line = capped("-c", program, given=data).stderr.decode().splitlines()[-1]
    assert last_line.startswith("schemalab.errors.SchemaLabError")
    assert words in last_line
