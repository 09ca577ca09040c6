import json

import pytest
from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.compare import drafting, keeping
from schemalab.compare.cases import Case
from schemalab.compare.plan import MODES
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import Output, Task
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Result, Turn
from schemalab.errors import SchemaLabError
from schemalab.history.store import Filter
from schemalab.providers import GENERIC, Target
from schemalab.session.compose import compose_output
from schemalab.session.drafts import Snapshot
from schemalab.stepper.retry import call_retry_message, retry_message
from schemalab.verdict import Verdict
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
    """A run with no drafts behind it, as the proxy records one. `task` may be a body."""
    if isinstance(task, dict):
        task = wire.read_request(wire.Request(endpoint, task, "m"))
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
        Turn.say("user", "Find 007."),
        Turn("assistant", (Call("1", "find", SAYS),)),
        Turn("tool", (Result("1", "Bond"),)),
    )
    session = new_session()
    said = keep(session, watched(session, Task(turns, tools=(Tool("find", "Finds.", SCHEMA),))), adopt=True)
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


def kept_case(session):
    (case,) = drafting.plan_of(session).cases
    return case


def asking(*content, **fields):
    return {"model": "m", "messages": [{"role": "user", "content": list(content)}], **fields}


WHICH = {"type": "text", "text": "Which?"}
AUDIO = {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}}
IN_BLOCKS = {"type": "content", "content": [{"type": "text", "text": "Agent 007"}]}


@pytest.mark.parametrize(
    ("endpoint", "content"),
    [
        ("messages", [WHICH, {"type": "document", "title": "File", "source": {"type": "text", "data": "Agent 007"}}]),
        ("messages", [WHICH | {"cache_control": {}}, {"type": "document", "title": "File", "source": IN_BLOCKS}]),
        ("converse", [{"text": "Which?"}, {"document": {"name": "File", "source": {"text": "Agent 007"}}}]),
    ],
)
def test_a_document_of_text_goes_into_the_prompt(endpoint, content):
    session = new_session()
    assert "documents stands in the prompt" in keep(session, watched(session, asking(*content), endpoint))
    assert kept_case(session).prompt == "File\nAgent 007\n\nWhich?"
    assert "cannot hold" not in " ".join(keeping.Keepable.of(watched(session, asking(*content), endpoint)).notes)


@pytest.mark.parametrize(
    ("endpoint", "part"),
    [
        ("chat", AUDIO),
        ("messages", {"type": "search_result", "content": [WHICH]}),
        ("messages", {"type": "document", "source": {"type": "content", "content": [WHICH, {"type": "image"}]}}),
    ],
)
def test_no_answer_is_expected_of_a_question_that_lacks_a_part(endpoint, part):
    session = new_session()
    run = watched(session, asking(WHICH, part, response_format={"type": "json_object"}), endpoint)
    assert f"cannot hold this message's {part['type']} content" in keep(session, run)
    assert kept_case(session) == Case("Which?")
    with pytest.raises(SchemaLabError, match=f"only {part['type']} content"):
        keep(session, watched(session, asking(part), endpoint))


def test_every_system_message_and_messages_in_a_row_are_carried():
    said = [("system", "Read codes."), ("system", "Be brief."), ("user", "Agent 007"), ("user", "Which?")]
    session, task = new_session(), Task(tuple(Turn.say(*each) for each in said), Output("json_schema", SCHEMA))
    keep(session, watched(session, task), adopt=True)
    assert session.workspace.output.system == "Read codes.\n\nBe brief."
    assert kept_case(session) == Case("Agent 007\n\nWhich?", expect={"code": "007"})


def test_asking_its_way_takes_the_settings_and_names_the_fields_that_have_no_place():
    session = new_session(temperature=1)
    run = watched(session, asking(WHICH, temperature=0, max_completion_tokens=77, top_p=0.5, user="u", stream=False))
    assert "the temperature and token limit of the sidebar" in conflict(session, run)
    assert "no place for `top_p`." in keep(session, run, adopt=True)
    settings = drafting.plan_of(session).task.settings
    assert (settings.temperature, settings.max_tokens, conflict(session, run)) == (0, 77, "")
    session.drafts.undo()
    keep(session, run)
    assert (session.workspace.server.temperature, session.workspace.server.max_tokens) == (1, None)


@pytest.mark.parametrize("endpoint", providers.ENDPOINTS)
def test_a_plain_request_is_said_to_lose_nothing(endpoint):
    session, task = new_session(), Task((Turn.say("user", "Which?"),), Output("json_schema", SCHEMA))
    assert not any(keeping.Keepable.of(watched(session, task, endpoint)).notes)


def followed_up(session, turn):
    draft = session.workspace.output
    send(session, draft)
    client = session.client("test", snapshot=snapshot_after(session, turn))
    task = compose_output(draft, session.workspace.server, (*draft.conversation.turns, turn)).task
    client.send(wire.encode(task, session.catalogue.target(session.workspace.server)).request)
    return session.review(session.store.find(Filter())[0][0].id)


def snapshot_after(session, turn):
    draft = session.workspace.output
    return Snapshot(session.workspace.server, output=replace(draft, conversation=draft.conversation.extend(turn)))


@pytest.mark.parametrize("on_the_page", [True, False])
def test_the_answer_to_a_follow_up_is_expected_only_of_it_and_only_on_the_users_word(on_the_page):
    session, follow_up = new_session(), Turn.say("user", "Now Bo, 7, of Oslo.", (PNG,))
    turns = (Turn.say("user", "Ada is 36."), Turn.say("assistant", "{}"), follow_up)
    run = followed_up(session, follow_up) if on_the_page else watched(session, Task(turns, Output("json_object")))
    assert "may depend on those" in keep(session, run)
    case = kept_case(session)
    assert (case.prompt, len(case.attachments), case.expect) == (follow_up.text, 1, None)
    keeping.keep(session, keeping.Keepable.of(run), adopt=False, stands_alone=True)
    assert kept_case(session).expect == run.verdict.value


def test_turns_that_the_server_keeps_are_earlier_turns_too():
    session = new_session()
    body = {"input": "And now?", "previous_response_id": "r1", "text": {"format": {"type": "json_object"}}}
    assert "may depend on those" in keep(session, watched(session, body, "responses"))
    assert kept_case(session) == Case("And now?")


@pytest.mark.parametrize(
    "message", [retry_message(Verdict("fenced")), "`age` is missing.\n\nFix the errors and try again."]
)
def test_the_answer_to_a_retry_is_expected_of_the_prompt(message):
    session = new_session()
    run = followed_up(session, Turn.say("user", message))
    assert "retries are left out" in keep(session, run)
    assert kept_case(session) == Case(session.workspace.output.prompt, expect=run.verdict.value)


def test_a_first_message_is_no_retry_however_it_is_worded():
    prompt = "Here is my essay. Fix the errors and try again."
    task = Task((Turn.say("user", prompt),), Output("json_schema", SCHEMA))
    assert keeping.Keepable.of(watched(new_session(), task)).case.prompt == prompt


def test_a_call_that_was_sent_back_is_not_expected_nor_an_answer_made_of_results():
    turns = (
        Turn.say("user", "Find 007."),
        Turn("assistant", (Call("1", "find", "{}"),)),
        Turn("tool", (Result("1", call_retry_message(Verdict("invalid")), failed=True),)),
        Turn("assistant", (Call("2", "find", SAYS),)),
        Turn("tool", (Result("2", "Bond"),)),
    )
    session = new_session()
    with_tools = keeping.Keepable.of(watched(session, Task(turns, tools=(Tool("find", "Finds.", SCHEMA),))))
    assert with_tools.case.calls == [{"name": "find", "arguments": json.loads(SAYS)}]
    assert keeping.Keepable.of(watched(session, Task(turns, Output("json_schema", SCHEMA)))).case == Case("Find 007.")


def test_a_url_that_lost_its_signature_is_pointed_out():
    signed = {"type": "image", "source": {"type": "url", "url": f"https://a.test/a.png?X-Amz-Signature={'ab12' * 8}"}}
    session = new_session()
    assert "signature is not saved" in keep(session, watched(session, asking(WHICH, signed), "messages"))
