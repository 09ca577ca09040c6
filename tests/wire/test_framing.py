import json

import pytest

from schemalab import wire
from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.history.review import Review
from schemalab.wire.converse.eventstream import write_frame
from tests.shared_data import data_files, data_path
from tests.wire.native import answer, aws_delta, aws_event, aws_frame, candidate, ollama_line

PIECES = ('{"a":"}\\"', " é\\\\", '"}')
STREAMS = {
    "sse": answer("gemini", *PIECES).replace(b"\n", b"\r\n"),
    "array": json.dumps(
        [*(candidate({"text": each}) for each in PIECES), candidate(finishReason="STOP")], indent=1
    ).encode(),
    "lines": answer("ollama", *PIECES),
    "binary": answer("converse", *PIECES),
}
every_framing = pytest.mark.parametrize("body", STREAMS.values(), ids=STREAMS)


def frames_of(*chunks):
    splitter = wire.splitter()
    return splitter, [frame for chunk in chunks for frame in splitter.feed(chunk)] + splitter.close()


def verdict_on(body):
    chunks = (Chunk(0, body),)
    exchange = Exchange("1", 0, "", "generic", "converse", "", b"{}", status=200, chunks=chunks, ending="complete")
    return Review.of_exchange(exchange).verdict


@every_framing
def test_a_split_at_any_byte_loses_none_and_changes_nothing(body):
    for at in range(len(body)):
        assert b"".join(frame.raw for frame in frames_of(body[:at], body[at:])[1]) == body
        decoder = wire.Decoder()
        decoder.feed(body[:at])
        decoder.feed(body[at:])
        decoder.close()
        reply = decoder.reply()
        assert (reply.text, reply.stop_kind, reply.error, reply.streamed) == ("".join(PIECES), "finished", None, True)


@every_framing
def test_a_frame_can_be_given_another_payload(body):
    splitter, frames = frames_of(body)
    payloads = [
        frame.data and json.dumps(json.loads(frame.data)).replace("\\u00e9", "longer").encode() for frame in frames
    ]
    rewritten = [
        splitter.framing.rewrite(frame, data) if data else frame.raw
        for frame, data in zip(frames, payloads, strict=True)
    ]
    reply = wire.decode_body(b"".join(rewritten)).reply()
    assert (reply.text, reply.finished, reply.error) == ("".join(PIECES).replace("é", "longer"), True, None)


@every_framing
def test_a_stream_cut_before_its_stop_reason_is_never_finished(body):
    for at in range(1, max(body.rfind(word) for word in (b"STOP", b"end_turn", b"done_reason"))):
        assert not wire.decode_body(body[:at]).reply().finished, at


@pytest.mark.parametrize("name", ["own", *data_files("recorded/replies/*tool-call.eventstream")])
def test_a_cut_frame_or_a_bad_checksum_is_an_interruption(name):
    body = STREAMS["binary"] if name == "own" else data_path(name).read_bytes()
    frames = frames_of(body)[1]
    assert verdict_on(body).kind != "interrupted"
    for at in set(range(2, len(body))) - {len(body) - len(frames[-1].raw)}:  # only the usage follows that cut
        assert verdict_on(body[:at]).kind == "interrupted", at
    for at in range(len(body)):
        verdict = verdict_on(body[:at] + bytes([body[at] ^ 0x10]) + body[at + 1 :])
        assert (verdict.kind, "checksum" in verdict.detail) == ("interrupted", True), at


def test_what_came_before_a_damaged_frame_is_kept_and_nothing_after_it():
    damaged = aws_delta(0, text="two").replace(b"two", b"2wo")
    reply = wire.decode_body(aws_delta(0, text="one") + damaged + aws_delta(0, text="three")).reply()
    assert (reply.text, reply.finished) == ("one", False)


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        (
            aws_frame({"message": "Slow down."}, exception_type="throttlingException", message_type="exception"),
            "throttlingException: Slow down.",
        ),
        (
            aws_frame({}, error_code="InternalError", error_message="Oops.", message_type="error"),
            "InternalError: Oops.",
        ),
    ],
)
def test_an_exception_arrives_as_a_frame_within_a_200(failure, message):
    verdict = verdict_on(aws_event("messageStart", role="assistant") + aws_delta(0, text="So") + failure)
    assert (verdict.kind, verdict.detail) == ("interrupted", message)


def test_an_error_line_interrupts_ollamas_stream():
    reply = wire.decode_body(ollama_line(content="So") + b'{"error":"the runner crashed"}\n').reply()
    assert (reply.text, reply.error, reply.finished) == ("So", "the runner crashed", False)


def test_botocore_reads_the_frames_that_we_read_and_write():
    from botocore.eventstream import EventStreamBuffer

    other_headers = b"\x01a\x00" + b"\x01b\x04\0\0\0\x07" + b"\x01c\x08" + bytes(8) + b"\x01d\x06\0\x02xy"
    body = STREAMS["binary"] + write_frame(other_headers + b"\x0b:event-type\x07\0\x04last", b"{}")
    buffer = EventStreamBuffer()
    buffer.add_data(body)
    theirs = [(message.headers[":event-type"], message.payload) for message in buffer]
    assert [(frame.name, frame.data) for frame in frames_of(body)[1]] == theirs


def test_binary_frames_are_shown_as_text_and_text_as_it_came():
    assert 'messageStop\n{"stopReason": "end_turn"}' in wire.readable_body(STREAMS["binary"])
    assert "\0" not in wire.readable_body(STREAMS["binary"][:-9])
    assert wire.readable_body(STREAMS["sse"]) == STREAMS["sse"].decode()


def test_a_saved_binary_stream_may_follow_its_http_headers():
    assert wire.decode_body(b"HTTP/1.1 200 OK\r\nx: y\r\n\r\n" + STREAMS["binary"]).reply().text == "".join(PIECES)
