import json
import random

import pytest

from schemalab import providers, wire
from tests.shared_data import data_files, data_path, json_lines

NATIVE_REPLIES = [name for name in data_files("recorded/replies/*") if ".expected." not in name]


def splits(body):
    yield [body]
    yield [body[index : index + 1] for index in range(len(body))]
    cuts = sorted(random.Random(len(body)).sample(range(len(body)), 25))
    yield [body[start:end] for start, end in zip([0, *cuts], [*cuts, len(body)], strict=True)]
    if not body.startswith(b"\0"):  # text may have other line ends
        yield body.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n").replace(b"\r", b"\r\0").split(b"\0")


@pytest.mark.parametrize("name", [*data_files("streams/*.sse"), *NATIVE_REPLIES])
def test_streams_decode_however_the_bytes_are_split(name):
    expected = json.loads(data_path(f"{name.rpartition('.')[0]}.expected.json").read_bytes())
    for chunks in splits(data_path(name).read_bytes()):
        decoder = wire.Decoder()
        for chunk in chunks:
            decoder.feed(chunk)
        decoder.close()
        reply = decoder.reply()
        assert reply.text == expected["text"]
        assert [{"name": call.name, "arguments": call.parsed_arguments()} for call in reply.calls] == expected["calls"]
        assert reply.error == expected.get("error")
        assert reply.finished or reply.error
        assert f"/{decoder.endpoint}--" in name
        assert reply.stop_kind != "unknown"
        assert wire.decode_body(b"".join(chunks)).reply() == reply


@pytest.mark.parametrize("name", data_files("streams/*--error-4*.json"))
def test_error_bodies_give_the_providers_own_message(name):
    body = data_path(name).read_bytes()
    error = json.loads(body).get("error") or json.loads(body)["detail"]
    assert wire.decode_body(body).reply().error == (error if isinstance(error, str) else error["message"])


@pytest.mark.parametrize("name", data_files("streams/*parallel-tools*[sn].json"))
def test_unstreamed_parallel_calls_each_have_an_id_and_arguments(name):
    calls = wire.decode_body(data_path(name).read_bytes()).reply().calls
    assert len({call.id for call in calls}) == len(calls) > 1
    assert all(call.name and call.parsed_arguments() is not None for call in calls)


def test_signatures_are_reassembled_for_their_way_back():
    def items(name):
        return wire.decode_body(data_path(f"streams/{name}").read_bytes()).reply().items

    (detail,) = items("chat--openrouter--reasoning-details-tool-call.sse")[0]["reasoning_details"]
    assert detail["signature"].startswith("EvsC")
    assert detail["text"].startswith("The user is asking for the weather in Berlin and")
    thinking, *_, call = items("messages--anthropic--thinking-tool-call.sse")[0]["content"]
    assert (thinking["type"], call["type"]) == ("thinking", "tool_use")
    assert len(thinking["signature"]) > 100
    assert items("messages--anthropic--redacted-thinking.sse")[0]["content"][0]["type"] == "redacted_thinking"
    assert items("responses--openai--reasoning-tool-call.sse")[0]["encrypted_content"]
    assert items("chat--gemini--tool-call-empty-id.json")[0]["extra_content"]["google"]["thought_signature"]


def test_a_read_request_encodes_to_the_same_bytes():
    cases = [(case["provider"], case["endpoint"], case["request"]) for case in json_lines("rejections.jsonl")]
    for path in data_path("llama-server").glob("*.request.json"):
        cases.append(("llamacpp", path.name.split("-")[0], json.loads(path.read_bytes())))
    for provider, endpoint, body in cases:
        target = providers.target(provider, body["model"], endpoint)
        assert wire.serialise(
            wire.encode(wire.read_request(wire.Request(endpoint, body)), target).body
        ) == wire.serialise(body)


def test_the_format_of_a_failing_request_is_found():
    for case in json_lines("rejections.jsonl"):
        assert wire.detect_endpoint(case["request"]) == case["endpoint"], case["id"]
