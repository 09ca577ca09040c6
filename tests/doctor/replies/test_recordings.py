import json

import pytest

from schemalab import wire
from schemalab.conversation.task import Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.providers import Target
from tests.doctor.replies.judging import causes_of, verdict_of
from tests.shared_data import data_files, data_path, json_lines

REPLIES = [name for name in data_files("streams/*") + data_files("recorded/replies/*") if ".expected." not in name]
NOT_SOUND = {
    "responses-schema-ignored": ["schema-ignored"],
    "chat--openrouter--error-mid-stream": ["reasoning-used-limit"],
    "gemini--gemini--max-tokens": ["reasoning-used-limit"],
}


def test_each_bad_reply_gets_its_cause_first_and_that_cause_s_advice():
    cases = json_lines("bad-replies.jsonl")
    verdicts = [verdict_of(case["request"], case["reply"].encode(), case["endpoint"]) for case in cases]
    assert len(cases) == 7
    assert [[cause.rule for cause in each.causes] for each in verdicts] == [[f"reply.{c['kind']}"] for c in cases]
    assert [each.advice for each in verdicts] == [each.causes[0].fix for each in verdicts]


@pytest.mark.parametrize("name", REPLIES)
def test_a_recorded_reply_has_only_its_true_cause(name):
    """Their requests were not kept, so each gets one that offers the tools it calls, and one more."""
    data = data_path(name).read_bytes()
    reply = wire.decode_body(data).reply()
    tools = tuple(Tool(name) for name in {"get_weather", *(call.name for call in reply.calls)})
    target = Target("generic", "m", reply.endpoint or "chat")
    request = wire.encode(Task((Turn.say("user", "Hello"),), tools=tools), target).body
    assert causes_of(request, data, target.endpoint) == NOT_SOUND.get(data_path(name).stem, [])


@pytest.mark.parametrize("name", data_files("llama-server/*.request.json"))
def test_a_real_server_s_exchange_has_only_its_true_cause(name):
    path = data_path(name)
    stem = path.name.partition(".")[0]
    reply = next(path.parent.glob(f"{stem}.response.*")).read_bytes()
    assert causes_of(json.loads(path.read_bytes()), reply, stem.partition("-")[0]) == NOT_SOUND.get(stem, [])
