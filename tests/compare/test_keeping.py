import json

import pytest

from schemalab import providers, wire
from schemalab.compare import drafting, keeping
from schemalab.compare.cases import Case
from schemalab.compare.plan import MODES
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Result, Turn
from schemalab.history.store import Filter
from schemalab.providers import GENERIC, Target
from tests.servers import completion, serve
from tests.sessions import new_session, send

SCHEMA = {"type": "object", "properties": {"code": {"type": "string"}}, "required": ["code"]}
SAYS = '{"code": "007"}'
REPLIES = {
    "chat": completion(SAYS),
    "responses": {
        "object": "response",
        "status": "completed",
        "output": [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": SAYS}]}],
    },
    "messages": {"type": "message", "content": [{"type": "text", "text": SAYS}], "stop_reason": "end_turn"},
    "gemini": {"candidates": [{"content": {"parts": [{"text": SAYS}]}, "finishReason": "STOP"}]},
    "converse": {"output": {"message": {"role": "assistant", "content": [{"text": SAYS}]}}, "stopReason": "end_turn"},
    "ollama": {"message": {"role": "assistant", "content": SAYS}, "done": True, "done_reason": "stop"},
}
PNG = Attachment.of_bytes(b"\x89PNG\r\n\x1a\n" + bytes(2000))


def watched(session, task, endpoint="chat", status=200):
    """A run with no drafts behind it, as the proxy records one."""
    with serve(lambda handler: handler.reply(REPLIES[endpoint], status)) as server:
        client = new_session(session.store, server.url, endpoint=endpoint).client("watch")
        client.send(wire.encode(task, Target(GENERIC, "m", endpoint)).request)
    return session.review(session.store.find(Filter())[0][0].id)


def keep(session, run, adopt=False):
    return keeping.keep(session, keeping.Keepable.of(run), adopt=adopt)[1]


def conflict(session, run):
    return keeping.conflict(session, keeping.Keepable.of(run))


def test_an_answer_is_kept_once_and_its_correction_stays():
    session = new_session()
    run = send(session, session.workspace.output)
    assert (conflict(session, run), keep(session, run)[:15]) == ("", "Kept as case 1.")
    assert drafting.plan_of(session).cases == [Case(session.workspace.output.prompt, expect=run.verdict.value)]
    (row,) = session.workspace.compare.cases.values()
    row.expect = "age: 37"
    assert "already case 1" in keep(session, run)
    assert [row.expect for row in session.workspace.compare.cases.values()] == ["age: 37"]


@pytest.mark.parametrize("endpoint", providers.ENDPOINTS)
def test_a_watched_run_brings_its_task_only_when_asked_and_that_can_be_undone(endpoint):
    session, turns = new_session(), (Turn.say("system", "Read codes."), Turn.say("user", "Which?", (PNG,)))
    before = session.workspace.output.schema.text
    run = watched(session, Task(turns, Output("json_schema", SCHEMA)), endpoint)
    assert "the schema and system prompt of the Structured output page" in conflict(session, run)
    keep(session, run, adopt=True)
    plan = drafting.plan_of(session)
    (case,) = plan.cases
    assert (case.prompt, case.expect, plan.task.turns[0].text) == ("Which?", {"code": "007"}, "Read codes.")
    assert case.attachments[0].content(session.store.files.get) == PNG.content(lambda _: None)
    assert (plan.task.output.schema, conflict(session, run)) == (SCHEMA, "")
    session.drafts.undo()
    assert (session.workspace.output.schema.text, session.workspace.compare.cases) == (before, {})
    keep(session, run)
    assert (session.workspace.output.schema.text, len(session.workspace.compare.cases)) == (before, 1)


def test_a_later_round_of_a_tool_loop_expects_the_first_calls():
    turns = (
        Turn.say("user", "Hello"),
        Turn.say("assistant", "Hi"),
        Turn.say("user", "Find 007."),
        Turn("assistant", (Call("1", "find", SAYS),)),
        Turn("tool", (Result("1", "Bond"),)),
    )
    session = new_session()
    said = keep(session, watched(session, Task(turns, tools=(Tool("find", "Finds.", SCHEMA),))), adopt=True)
    assert "turns before it in this request are left out" in said
    assert "first calls" in said
    plan = drafting.plan_of(session)
    assert plan.cases == [Case("Find 007.", calls=[{"name": "find", "arguments": json.loads(SAYS)}])]
    assert [tool.name for tool in plan.task.tools] == ["find"]


def test_a_failed_request_gives_a_case_that_expects_nothing():
    session = new_session()
    assert "expects nothing yet" in keep(session, watched(session, Task((Turn.say("user", "Hi"),)), status=503))
    assert drafting.plan_of(session).cases == [Case("Hi")]


def test_a_comparisons_own_runs_were_asked_as_the_cases_are():
    session = new_session()
    session.workspace.compare.modes, session.workspace.compare.repeats = list(MODES), 1
    drafting.start(session)
    assert drafting.latest(session).wait(60)
    runs = [session.review(entry.id) for entry in session.store.find(Filter())[0]]
    assert [conflict(session, run) for run in runs] == [""] * len(MODES)
    assert all(keeping.Keepable.of(run).case.expect for run in runs if run.verdict.valid)
