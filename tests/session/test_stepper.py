import json

import pytest

import schemalab
from schemalab import providers
from schemalab.conversation.turns import Result
from schemalab.session import actions, conversing, examples, stepper
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.runs import load_run
from tests.sessions import new_session, send


@pytest.fixture
def session(sandbox_url):
    return new_session(url=sandbox_url, rules="shannon", model="shannon-3")


def answer(draft, *contents, failed=False):
    round_ = stepper.round_in_view(draft)
    for call, content in zip(round_.reply.calls, contents, strict=False):
        draft.edits[stepper.call_key(draft, round_, call)] = Result(call.id, content, failed)


@pytest.mark.parametrize("stream", [True, False])
@pytest.mark.parametrize("first", providers.load("shannon").endpoints)
@pytest.mark.parametrize("second", providers.load("shannon").endpoints)
def test_a_loop_goes_on_from_any_endpoint_to_any_other(session, first, second, stream):
    draft, server = examples.tools("Parallel calls"), session.workspace.server
    server.endpoint, server.stream = first, stream
    assert len(send(session, draft).verdict.calls) == 2
    answer(draft, '{"sky": "sleet"}', '{"sky": "haze"}')
    server.endpoint = second
    review = send(session, draft)
    assert review.verdict.kind == "text"
    assert "sleet" in review.reply.text
    assert "haze" in review.reply.text


def test_T6_each_parallel_call_needs_a_result(session):
    draft = examples.tools("Parallel calls")
    draft.saved_results.clear()
    send(session, draft)
    answer(draft, "warm")
    send(session, draft)
    assert "Each call needs a result" in session.remarks["test"]
    assert session.store.revision()[0] == 1


@pytest.mark.parametrize("failed", [True, False])
@pytest.mark.parametrize("content", ["Timed out", '{"error": "none found"}', ""])
def test_a_result_is_saved_and_sent_as_its_card_held_it(session, content, failed):
    draft = examples.tools("One call")
    session.workspace.server.endpoint = "messages"
    send(session, draft)
    answer(draft, content, failed=failed)
    round_ = stepper.round_in_view(draft)
    stepper.save_result(draft, round_, round_.reply.calls[0])
    sent = send(session, draft, from_start=True, rounds_run=1).body["messages"][-1]["content"][0]
    assert (sent["content"], sent.get("is_error", False)) == (content, failed)


@pytest.mark.parametrize(
    ("text", "failed"),
    [('{"error": null, "temp": 18}', False), ('{"error": false}', False), ('{"error": "Timed out"}', True)],
)
def test_an_unmarked_saved_result_is_a_failure_only_if_it_holds_an_error(text, failed):
    assert stepper.saved_result(ToolsDraft(saved_results={"f": text}), "f").failed is failed


def test_an_empty_result_is_sent_once_it_is_meant(session):
    draft = examples.tools("One call")
    stepper.type_saved_result(draft, "get_weather", "")
    send(session, draft)
    assert "Still empty: get_weather" in stepper.why_not_ready(draft)
    answer(draft, "")
    assert send(session, draft).body["messages"][-1]["content"] == ""


def test_T8_the_turn_goes_back_as_it_came_before_its_results(session):
    draft = examples.tools("One call")
    session.workspace.server.stream = False
    message = json.loads(send(session, draft).exchange.response)["choices"][0]["message"]
    *_, echoed, result = send(session, draft).body["messages"]
    assert echoed["tool_calls"] == message["tool_calls"]
    assert result["tool_call_id"] == message["tool_calls"][0]["id"]


def test_going_back_keeps_the_old_branch(session):
    draft = examples.tools("One call")
    send(session, draft, rounds_run=1)
    old = draft.conversation.turns
    draft.round = 1
    answer(draft, '{"sky": "hail"}')
    assert "hail" in send(session, draft).reply.text
    assert draft.conversation.branches[0] == old
    conversing.switch_branch(draft, 0)
    draft.round = 1
    round_ = stepper.round_in_view(draft)
    assert "cloudy" in stepper.result_for(draft, round_, round_.reply.calls[0]).content


def test_what_is_unsent_stays_on_its_branch_and_a_typed_prompt_outlasts_a_switch(session):
    draft = examples.tools("One call")
    send(session, draft, rounds_run=1)
    draft.round = 1
    answer(draft, "hail")
    send(session, draft)
    draft.round, draft.system = 1, "Typed"
    answer(draft, "never sent")
    for branch, content in ((0, "cloudy"), (1, "never sent")):
        conversing.switch_branch(draft, branch)
        draft.round = 1
        assert content in stepper.next_turns(draft)[-1].results[0].content
    assert draft.system == "Typed"


@pytest.mark.parametrize("then", ["messages", "chat"])
def test_a_follow_up_after_a_schema_that_travelled_as_a_tool_is_the_notebooks(session, sandbox_url, then):
    schema = examples.first_workspace().output.schema
    draft = ToolsDraft(prompt="Ada is 36.", schema=SchemaDraft("json_schema", text=schema.text))
    server = session.workspace.server
    server.endpoint, server.model = "messages", "Kimi-K3-3BIT-REAP"
    assert send(session, draft).reply.calls
    assert "Add a message" in stepper.why_not_ready(draft)
    draft.messages[stepper.round_key(draft, stepper.round_in_view(draft))] = "And Bo is 7."
    server.endpoint = then
    followed = send(session, draft)
    assert (followed.verdict.parsed, stepper.round_count(draft)) == (True, 2)

    lab = schemalab.connect(sandbox_url, provider="shannon", endpoint="messages", model=server.model)
    chat = lab.conversation("Ada is 36.", schema=schema.text)
    chat.step()
    in_notebook = chat.step(message="And Bo is 7.")._review

    def said(review):
        return [(turn.role, turn.text, [each.content for each in turn.results]) for turn in review.composed.task.turns]

    assert said(followed) == said(in_notebook)


def test_a_changed_system_prompt_and_an_added_message_are_sent(session):
    draft = examples.tools("One call")
    send(session, draft)
    draft.system = "You are a forecaster."
    draft.messages[stepper.round_key(draft, stepper.round_in_view(draft))] = "Be brief."
    contents = [message["content"] for message in send(session, draft).body["messages"]]
    assert (contents[0], contents[-1], len(draft.conversation.branches)) == (draft.system, "Be brief.", 2)


def test_a_failed_request_leaves_the_conversation_and_the_edits(session):
    draft = examples.tools("One call")
    send(session, draft)
    answer(draft, "mine")
    session.workspace.server.model = "no-such-model"
    assert send(session, draft).verdict.kind == "rejected"
    assert stepper.round_count(draft) == 1
    assert stepper.next_turns(draft)[-1].results[0].content == "mine"


def test_running_to_the_end_follows_a_chain(session):
    draft = examples.tools("A chain")
    send(session, draft, rounds_run=1)
    calls = [call for turn in draft.conversation.turns for call in turn.calls]
    assert [call.name for call in calls] == ["find_customer", "list_orders"]
    assert "C-1042" in calls[1].arguments
    assert session.remarks["test"] == "Ran to the end."


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "rounds", "words"),
    [
        (lambda session, draft: draft.saved_results.pop("list_orders"), 2, "no saved result"),
        (lambda session, draft: setattr(draft, "round_limit", 1), 1, "round limit"),
        (lambda session, draft: setattr(session.access, "fault", "bad_arguments"), 1, "invalid"),
    ],
)
def test_running_to_the_end_pauses(change, rounds, words):
    session, draft = new_session(), examples.tools("A chain")
    change(session, draft)
    send(session, draft, rounds_run=1)
    assert (stepper.round_count(draft), words in session.remarks["test"]) == (rounds, True)


def test_a_reopened_run_has_its_conversation_and_goes_on(session):
    draft = examples.tools("A chain")
    send(session, draft)
    second = send(session, draft)
    assert actions.reopen(session, load_run(session.store, second.exchange.id)) == "tools"
    assert session.workspace.tools.conversation.turns == draft.conversation.turns
    assert send(session, session.workspace.tools).verdict.kind == "text"
