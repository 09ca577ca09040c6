"""Going on from an answer, and sending its faults back."""

import json

import pytest

from schemalab import wire
from schemalab.conversation.attachments import Attachment
from schemalab.doctor.body import diagnose_body
from schemalab.session import actions, conversing, examples, fixing, retrying, stepper
from schemalab.session.compose import compose_output
from schemalab.session.drafts import OutputDraft, SchemaDraft, ToolsDraft
from schemalab.session.runs import load_run
from schemalab.stepper.retry import retry_count
from schemalab.text.document import Document
from tests.servers import completion, serve
from tests.sessions import new_session, send
from tests.wire.makers import CHECKS
from tests.wire.native import answer, respond_with

AGE = {
    "type": "object",
    "properties": {"age": {"type": "integer", "minimum": 0}},
    "required": ["age"],
    "additionalProperties": False,
}


def asking(kind=OutputDraft):
    return kind(prompt="Ada is 36.", schema=SchemaDraft("json_schema", text=json.dumps(AGE)))


def type_message(draft, text):
    draft.messages[stepper.round_key(draft, stepper.round_in_view(draft))] = text


def said(review):
    return [(turn.role, turn.text) for turn in wire.read_request(review.request).turns]


def rejections(review):
    return [each for each in diagnose_body(Document.of(review.body), review.target) if each.effect == "rejected"]


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
@pytest.mark.parametrize("fault", ["violation", "cut_off"])
@pytest.mark.parametrize("kind", [OutputDraft, ToolsDraft])
def test_the_sandbox_mends_what_a_retry_tells_it(sandbox_url, kind, endpoint, fault):
    session, draft = (
        new_session(url=sandbox_url, rules="shannon", model="Kimi-K3-3BIT-REAP", endpoint=endpoint),
        asking(kind),
    )
    session.access.typed.headers[session.access.slot(session.workspace.server)] = f"x-sandbox-fault: {fault}"
    first = send(session, draft)
    words = retrying.message_for(first)
    second = send(session, draft, retry=True)
    assert (first.verdict.valid, second.verdict.kind, second.verdict.value) == (False, "valid", {"age": 36})
    last = wire.read_request(second.request).turns[-1]
    if endpoint == "messages":  # the schema travelled as a tool
        assert [(each.content, each.failed) for each in last.results] == [(words, True)]
        assert "Call answer" in words
    else:
        assert (last.role, last.text) == ("user", words)
    assert not rejections(second)
    assert (
        retrying.outcome(stepper.round_in_view(draft), first, second)
        == f"The retry worked: {first.verdict.title} → Valid."
    )


def test_a_rule_that_never_reached_the_model_is_kept_after_a_retry():
    session, draft = new_session(stream=False, model="shannon-3"), examples.output("Lost rules")
    first = send(session, draft)
    assert all(f"- {each.pointer}: {each.message}" in retrying.message_for(first) for each in first.verdict.problems)
    assert (first.verdict.kind, send(session, draft, retry=True).verdict.kind) == ("invalid", "valid")
    assert draft.prompt == examples.output("Lost rules").prompt


@pytest.mark.parametrize("endpoint", CHECKS)
@pytest.mark.parametrize(
    ("wrong", "reason"),
    [
        ('{"age": -1}', "- /age: "),
        ("She is 36.", "not valid JSON"),
        ('{"age": 3', "cut off"),
        ('```json\n{"age": 36}\n```', "code fence"),
    ],
)
def test_a_retry_in_the_native_formats(endpoint, wrong, reason):
    with serve(respond_with(answer(endpoint, wrong), answer(endpoint, '{"age": 36}'))) as server:
        session, draft = new_session(url=server.url, model="m", endpoint=endpoint), asking()
        words = retrying.message_for(send(session, draft))
        second = send(session, draft, retry=True)
    assert reason in words
    assert said(second) == [("user", "Ada is 36."), ("assistant", wrong), ("user", words)]
    assert second.verdict.kind == "valid"
    CHECKS[endpoint](second.request)


def test_a_retry_that_fails_says_so_and_can_be_tried_again():
    session, draft = new_session(stream=False, max_tokens=1), asking()
    send(session, draft)
    second, third = send(session, draft, retry=True), send(session, draft, retry=True)
    assert retrying.outcome(stepper.round_in_view(draft), second, third) == "Retry 2 did not work: still Cut off."
    assert (retry_count(stepper.round_in_view(draft)), len(said(third))) == (2, 5)


def test_a_model_that_ignored_the_forced_tool_is_asked_for_it():
    session, draft = new_session(stream=False, model="shannon-3", endpoint="messages"), asking()
    assert send(session, draft).verdict.kind == "no_call"
    assert said(send(session, draft, retry=True))[-1][1].endswith("Call answer with the whole corrected answer.")


@pytest.mark.parametrize(
    "reply", [completion('{"age": 36}'), completion(""), completion(refusal="No."), {"error": "x"}]
)
def test_there_is_no_retry_without_a_faulty_answer(reply):
    with serve(lambda request: request.reply(reply)) as server:
        session, draft = new_session(url=server.url, model="m"), asking()
        assert retrying.message_for(send(session, draft)) == ""
        send(session, draft, retry=True)
    assert (len(server.requests), session.remarks["test"][:8]) == (1, "Not sent")


def test_after_a_fix_the_original_schemas_faults_are_sent_back():
    draft = asking()
    loose = json.dumps(AGE | {"properties": {"age": {"type": "integer"}}})
    fixing.apply(draft.schema, fixing.FixStep(draft.schema.text, loose, "anthropic", "claude-sonnet-4-5", "messages"))
    with serve(lambda request: request.reply(completion('{"age": -1}'))) as server:
        review = send(new_session(url=server.url, model="m"), draft)
    assert (review.verdict.kind, "- /age: " in retrying.message_for(review)) == ("valid", True)


def test_a_follow_up_goes_on_and_send_alone_starts_again():
    session, draft = new_session(stream=False), asking()
    first = send(session, draft)
    type_message(draft, "Bo is 7.")
    image = Attachment.of_url("https://example.com/bo.png")
    draft.message_files[stepper.round_key(draft, stepper.round_in_view(draft))] = (image,)
    second = send(session, draft)
    assert said(second)[:2] == [("user", "Ada is 36."), ("assistant", first.reply.text)]
    assert (second.verdict.value, draft.messages, draft.message_files) == ({"age": 7}, {}, {})
    assert second.composed.task.turns[-1].attachments == (image,)
    assert len(compose_output(draft, session.workspace.server).task.turns) == 1  # what Compare builds on
    followed = draft.conversation.turns
    for _ in range(3):
        assert said(send(session, draft)) == [("user", "Ada is 36.")]
    assert (len(draft.conversation.branches), draft.conversation.branches[0]) == (2, followed)
    conversing.switch_branch(draft, 0)
    assert draft.last_run == second.exchange.id


def test_a_failed_follow_up_keeps_the_answer_and_the_message():
    session, draft = new_session(stream=False), asking()
    send(session, draft)
    type_message(draft, "Bo is 7.")
    session.access.fault = "rate_limit"
    assert send(session, draft).verdict.kind == "unavailable"
    assert [turn.role for turn in stepper.next_turns(draft)] == ["user", "assistant", "user"]


def test_a_reopened_follow_up_has_its_prompt_and_goes_on():
    session, draft = new_session(stream=False), asking()
    send(session, draft)
    type_message(draft, "Bo is 7.")
    run, turns = load_run(session.store, send(session, draft).exchange.id), draft.conversation.turns
    actions.load_example(session, "output", "Ticket")
    actions.reopen(session, run)
    assert (draft.prompt, draft.conversation.turns) == ("Ada is 36.", turns)


@pytest.mark.parametrize("endpoint", ["chat", "responses", "messages"])
def test_a_retry_mends_an_invalid_call(sandbox_url, endpoint):
    session, draft = new_session(url=sandbox_url, rules="shannon", endpoint=endpoint), examples.tools("One call")
    session.access.typed.headers[session.access.slot(session.workspace.server)] = "x-sandbox-fault: bad_arguments"
    first, second = send(session, draft), send(session, draft, retry=True)
    [result] = wire.read_request(second.request).turns[-1].results
    assert result.content.endswith(*retrying.call_faults(first).values())
    said = retrying.outcome(stepper.round_in_view(draft), first, second)
    assert said == "The retry worked: Invalid call → Tool calls."
    session.access.typed.headers.clear()
    assert "failed" not in send(session, draft).reply.text


def test_a_retry_fails_only_the_invalid_calls_and_keeps_what_was_typed():
    made = [("get_weather", '{"city": 3}'), ("nope", "{}"), ("get_weather", '{"city": "Rome"}')]
    calls = [{"id": f"c{n}", "function": {"name": name, "arguments": given}} for n, (name, given) in enumerate(made)]
    replies = iter([completion(None, "tool_calls", tool_calls=calls), completion("I give up.")])
    with serve(lambda handler: handler.reply(next(replies))) as server:
        session, draft = new_session(url=server.url, model="m"), examples.tools("One call")
        draft.saved_results = {}
        first, round_ = send(session, draft), stepper.round_in_view(draft)
        stepper.edit_result(draft, round_, round_.waiting[0], content="Mine")
        send(session, draft, retry=True)
        assert session.remarks["test"].endswith("Still empty: get_weather.")
        stepper.edit_result(draft, round_, round_.waiting[2], content="Sunny")
        second = send(session, draft, retry=True)
    wrong, unknown, right = stepper.round_in_view(draft).before[-1].results
    assert '- /city: 3 is not of type "string"' in wrong.content
    assert 'Unknown tool "nope"' in unknown.content
    assert (wrong.failed, unknown.failed, right.failed, right.content) == (True, True, False, "Sunny")
    assert [each.content for each in draft.edits.values()] == ["Mine"]
    assert retrying.outcome(stepper.round_in_view(draft), first, second).startswith("The retry did not work")


def test_a_follow_up_counts_as_the_users_own_words_and_a_retry_does_not():
    session, draft = new_session(), examples.output("Lost rules")
    reviews = [send(session, draft), send(session, draft, retry=True)]
    type_message(draft, "Best regards, Priya")
    reviews.append(send(session, draft))
    assert [examples.has_own_words(each.composed.task.turns) for each in reviews] == [False, False, True]


def test_a_follow_up_that_is_typed_before_a_retry_stays_in_its_box():
    session, draft = new_session(), examples.output("Lost rules")
    send(session, draft)
    type_message(draft, "Now 20 crates.")
    retried = send(session, draft, retry=True)
    assert "20 crates" not in retried.exchange.request.decode()
    assert stepper.message_for(draft, stepper.round_in_view(draft)) == "Now 20 crates."
    assert len(draft.messages) == 1
