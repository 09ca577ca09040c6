from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.conversation.task import Output, Task
from schemalab.wire.timeline import Timeline
from tests.servers import delta, sse

SCHEMA = {"properties": {"a": {"type": "integer"}, "b": {"enum": ["red"]}}, "required": ["a"]}


def first_invalid(*pieces):
    timeline = Timeline.of_body(sse(*(delta(content=piece) for piece in pieces), delta("stop")))
    fault = timeline.first_invalid(Task((), Output("json_schema", SCHEMA)))
    return fault and fault[0]


def test_the_event_at_which_the_answer_first_became_invalid():
    assert first_invalid('{"a":', " 1", ', "b": "r', 'ed"', "}") is None
    assert first_invalid('{"a":', ' "one"', ', "b": "red"', "}") == 1
    assert first_invalid('{"b":', ' "red"', " ", "}") == 3
    assert first_invalid("Sure", "! {}") == 0


def test_phases_gaps_and_the_answer_at_a_moment():
    call = {"index": 0, "id": "1", "function": {"name": "f", "arguments": "{}"}}
    events = [delta(role="assistant"), delta(reasoning="hm"), delta(content="a"), delta(content="b")]
    events += [delta(tool_calls=[call]), delta("tool_calls")]
    chunks = tuple(map(Chunk, [0.19, 0.2, 0.21, 3.0, 3.01, 3.02], map(sse, events)))
    timeline = Timeline()
    for count in (2, 6):
        timeline.update(Exchange("1", 0, "Test", "generic", "chat", "", b"", chunks=chunks[:count]))
    assert [phase.label for phase in timeline.phases] == ["reasoning", "text", "call 1: f"]
    assert (timeline.first_delta, timeline.gaps()) == (0.2, [(0.21, 3.0)])
    assert [timeline.phases[1].text_at(step) for step in (1, 2, 3)] == ["", "a", "ab"]
