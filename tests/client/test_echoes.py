"""A key that a server echoes, however it is split and escaped."""

import base64
import json

import pytest

from schemalab import wire
from schemalab.client.secrets import MASK
from schemalab.client.secrets.echoes import EchoMasker
from schemalab.client.secrets.search import KeySearch
from schemalab.conversation.exchange import Chunk
from tests.echoes import KINDS, STREAMS, chat, converse
from tests.servers import delta, sse

KEY = "Zq81/mm+" + "Plain77Value"
SAID = json.dumps({"a": f"<{KEY}>"})
HIDDEN = {"a": f"<{MASK}>"}


def shown(*chunks, keys=(KEY,)):
    masker = EchoMasker(KeySearch(keys))
    released = [each for data in chunks for each in masker.feed(Chunk(0, data))]
    return b"".join(chunk.data for chunk in [*released, *masker.close()])


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("before", ["", "Bearer ", "me::", "key: "])
def test_an_echo_in_base64_is_masked(encode, before):
    echo = encode(f"{before}{KEY}".encode())
    seen = shown(b'{"error": "bad header ' + echo + b'"}')
    assert MASK.encode() in seen
    assert echo[-16:-4] not in seen


def reply_of(data):
    decoder = wire.Decoder()
    decoder.feed(data)
    decoder.close()
    return decoder.reply()


def said(data, kind):
    reply = reply_of(data)
    assert (reply.finished, reply.error) == (True, None)
    return json.loads(reply.calls[0].arguments if kind == "arguments" else getattr(reply, kind))


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("stream", STREAMS.values())
@pytest.mark.parametrize("text", [SAID, SAID.replace("/", "\\/").replace("+", "\\u002B").replace("Z", "\\u005a")])
def test_an_echo_is_masked_wherever_the_deltas_split_it(stream, kind, text):
    for pieces in (list(text), *([text[:cut], text[cut:]] for cut in range(1, len(text)))):
        assert said(shown(stream(kind, pieces)), kind) == HIDDEN, pieces


@pytest.mark.slow
@pytest.mark.parametrize("stream", STREAMS.values())
def test_an_echo_is_masked_wherever_the_network_splits_it(stream):
    data = stream("text", [SAID[:12], SAID[12:20], SAID[20:]])
    for chunks in ([bytes([byte]) for byte in data], *([data[:cut], data[cut:]] for cut in range(1, len(data)))):
        assert said(shown(*chunks), "text") == HIDDEN


@pytest.mark.parametrize("stream", STREAMS.values())
def test_a_stream_without_the_key_keeps_every_byte(stream):
    data = stream("text", ["Z", "q81", " é😀 \\", "Zq81/", "m%", "2", "Zq"])
    assert shown(*(bytes([byte]) for byte in data)) == data


def test_interleaved_calls_and_choices_are_told_apart():
    def call(index, piece):
        return delta(tool_calls=[{"function": {"name": "f", "arguments": piece}, "id": f"c{index}", "index": index}])

    def choice(index, piece):
        return {"choices": [{"delta": {"content": piece}, "index": index}]}

    calls = reply_of(shown(sse(*(call(index, piece) for piece in SAID for index in (0, 1)), delta("stop")))).calls
    choices = reply_of(shown(sse(*(choice(index, piece) for piece in SAID for index in (0, 1))))).choices
    assert [json.loads(each.arguments) for each in calls] + [json.loads(each.text) for each in choices] == [HIDDEN] * 4


def test_nothing_of_a_key_shows_while_it_arrives_and_other_text_shows_at_once():
    masker, seen = EchoMasker(KeySearch([KEY])), []
    for second, piece in enumerate(["It is ", *KEY, "."]):
        seen += masker.feed(Chunk(second, sse(delta(content=piece))))
        assert reply_of(b"".join(chunk.data for chunk in seen)).text in ("It is ", f"It is {MASK}", f"It is {MASK}.")
    assert [chunk.seconds for chunk in seen] == list(range(len(KEY) + 2))


def test_reasoning_that_ends_like_a_key_does_not_hold_back_the_answer():
    masker = EchoMasker(KeySearch([KEY]))
    events = [delta(reasoning="From A to Z"), *[delta(content="o")] * 30]
    assert sum(len(masker.feed(Chunk(0, sse(event)))) for event in events) == len(events)


@pytest.mark.parametrize("stream", [chat, converse])
def test_a_stream_that_is_cut_inside_a_key_shows_little_of_it(stream):
    data = stream("text", [KEY[:5], KEY[5:]])
    for cut in range(len(data)):
        assert KEY[5:].encode() not in shown(data[:cut])
    assert reply_of(shown(stream("text", ["It is ", *KEY[:-1]]))).text == f"It is {MASK}"


@pytest.mark.slow
@pytest.mark.parametrize(("public", "most_shown"), [("", 7), ("sk-", 5), ("sk-ant-api03-", 5), ("AIzaSy", 5)])
def test_a_cut_shows_a_few_characters_of_a_long_key_at_most(public, most_shown):
    key = public + "Zq81mT4x" * 6
    texts = [reply_of(shown(chat("text", ["It is ", *key[:cut]]), keys=[key])).text for cut in range(len(key))]
    assert max(texts, key=lambda text: len(text.replace(MASK, ""))) == f"It is {key[: len(public) + most_shown]}"


def test_a_key_that_begins_with_an_earlier_one_is_masked_whole():
    assert reply_of(shown(chat("text", [*KEY, "."]), keys=[KEY, KEY[:12]])).text == f"{MASK}."


@pytest.mark.parametrize("body", ["<p>Wrong key @@</p>", ": @@\n\ndata: {}\n\n", '{"error": "@@"}'])
def test_an_echo_outside_any_delta(body):
    assert shown(body.replace("@@", KEY).encode()) == body.replace("@@", MASK).encode()


def test_a_bad_checksum_stays_bad():
    assert "checksum" in reply_of(shown(converse("text", [KEY, "abc"]).replace(b"abc", b"abd"))).error
