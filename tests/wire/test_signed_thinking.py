import json

import pytest
from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.conversation.task import Settings, Task
from schemalab.conversation.turns import Turn
from schemalab.history.review import Review

BINDING, SERVER = "claude-opus-5-5", "https://claude.test/v1"
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}
REDACTED = {"type": "redacted_thinking", "data": "c2ln"}
TEXT = {"type": "text", "text": "Hello."}


def opening(system):
    return (*([Turn.say("system", system)] if system else []), Turn.say("user", "Hi"))


def encoded(task, model=BINDING, server=SERVER):
    return wire.encode(task, providers.target("anthropic", model=model, endpoint="messages"), server)


def answered(system, block=THINKING, model=BINDING):
    reply = {"type": "message", "role": "assistant", "content": [block, TEXT], "stop_reason": "end_turn"}
    sent = wire.serialise(encoded(Task(opening(system)), model).body)
    came = {"status": 200, "chunks": (Chunk(0, json.dumps(reply).encode()),), "ending": "complete"}
    exchange = Exchange("e", 0, "Anthropic", "anthropic", "messages", f"{SERVER}/messages", sent, **came)
    return Review.of_exchange(exchange).turn(SERVER)


def following(system, turn):
    return Task((*opening(system), turn, Turn.say("user", "And?")))


def is_noted(task, **where):
    return any("system prompt has changed" in note for note in encoded(task, **where).notes)


@pytest.mark.parametrize("block", [THINKING, REDACTED, TEXT])
@pytest.mark.parametrize("then", ["", "Be brief."])
@pytest.mark.parametrize("now", ["", "Be brief.", "Be kind."])
def test_only_signed_thinking_under_another_system_prompt_is_noted(block, then, now):
    assert is_noted(following(now, answered(then, block))) == (block is not TEXT and then != now)


def test_a_system_prompt_among_the_extra_fields_counts():
    assert is_noted(replace(following("A", answered("A")), settings=Settings(extra={"system": "B"})))


def test_nothing_is_said_where_the_thinking_is_taken_or_not_sent_or_of_unknown_origin():
    older, turn = "claude-sonnet-4-6", answered("A")
    assert not is_noted(following("B", answered("A", model=older)), model=older)
    assert not is_noted(following("B", turn), server="https://other.test/v1")
    assert not is_noted(following("B", replace(turn, native=replace(turn.native, signed_under=""))))


def test_imported_thinking_was_signed_under_the_imported_system_prompt():
    task = wire.read_request(encoded(following("A", answered("A"))).request)
    assert not is_noted(task)
    assert is_noted(replace(task, turns=(Turn.say("system", "B"), *task.turns[1:])))
