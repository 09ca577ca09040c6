"""Changing a conversation by hand, and the remarks that speak of it."""

import json

import pytest

from schemalab import wire
from schemalab.conversation.request import Request
from schemalab.conversation.task import ToolChoice
from schemalab.conversation.turns import Call
from schemalab.errors import SchemaLabError
from schemalab.session import actions, conversing, examples, stepper
from schemalab.session.drafts import OWN_TEXT
from schemalab.session.importing import import_tools
from schemalab.session.opening import open_request
from tests.servers import completion, serve
from tests.sessions import new_session, send
from tests.wire.makers import CHECKS
from tests.wire.native import SIGNATURE, WEATHER, answer, respond_with, signed_call


@pytest.fixture
def session():
    """After a call of get_weather for Paris, its result and the answer."""
    session = new_session(stream=False)
    send(session, examples.tools("One call"), rounds_run=1)
    return session


def edit(session, draft, turn, part, text):
    conversing.begin_edit(draft, turn, part)
    draft.editing.text = text
    actions.edit_turn(session, draft)


def place_of_call(turn):
    return next(index for index, part in enumerate(turn.parts) if isinstance(part, Call))


def test_a_new_prompt_goes_out_without_the_old_ones_rounds(session):
    draft = session.workspace.tools
    paris = draft.conversation.turns
    draft.prompt = draft.prompt.replace("Paris", "Tokyo")
    review = send(session, draft)
    assert b"Paris" not in review.exchange.request.partition(b'"tools"')[0]
    assert ("Tokyo" in review.reply.calls[0].arguments, draft.conversation.branches[0]) == (True, paris)


def test_a_new_conversation_keeps_the_tools_and_can_be_undone(session):
    draft = session.workspace.tools
    turns = draft.conversation.turns
    actions.new_conversation(session, draft)
    assert draft == examples.tools("One call")
    session.drafts.undo()
    assert draft.conversation.turns == turns


@pytest.mark.parametrize(("forced", "stays"), [("get_weather", False), ("halve", True), ("", True)])
def test_imported_tools_start_a_conversation_and_force_no_tool_that_is_gone(session, forced, stays):
    draft = session.workspace.tools
    draft.choice = ToolChoice("named" if forced else "required", forced)
    import_tools(session, draft, 'def halve(number: int):\n    """Halve it."""')
    body = session.prepare(draft).encoded.body
    assert ("get_weather" in json.dumps(body), "tool_choice" in body) == (False, stays)


def test_a_remark_ends_with_its_cause(session):
    draft = session.workspace.tools
    assert session.remarks == {"test": "Ran to the end."}
    draft.prompt += " And Rome?"
    assert not session.remarks
    for owner, field in ((draft, "text"), (session.workspace.server, "extra")):
        sound = getattr(owner, field)
        setattr(owner, field, "{")
        send(session, draft)
        assert session.remarks["test"].startswith("Not sent")
        setattr(owner, field, sound)
        assert not session.remarks


def test_each_kind_of_turn_is_edited_into_a_branch(session):
    draft = session.workspace.tools
    old = draft.conversation.turns
    places = [(0, OWN_TEXT, 1), (1, place_of_call(old[1]), 3), (2, 0, 3), (3, OWN_TEXT, 4)]
    for number, (turn, part, length) in enumerate(places, 1):
        actions.switch_branch(session, draft, 0)
        edit(session, draft, turn, part, '{"city": "Lima"}')
        turns = stepper.next_turns(draft)
        assert (draft.conversation.current, len(turns), turns[:turn]) == (number, length, old[:turn])
        assert "Lima" in json.dumps(session.prepare(draft).encoded.body["messages"][turn])
    assert draft.conversation.branches[0] == old


def test_an_edited_result_is_answered_on_its_branch(session):
    draft = session.workspace.tools
    edit(session, draft, 2, 0, '{"sky": "hail"}')
    assert ("hail" in send(session, draft).reply.text, len(draft.conversation.branches)) == (True, 2)


def test_an_edit_that_changes_nothing_or_empties_a_reply_makes_no_branch(session):
    draft = session.workspace.tools
    edit(session, draft, 3, OWN_TEXT, draft.conversation.turns[3].text)
    with pytest.raises(SchemaLabError, match="cannot be empty"):
        edit(session, draft, 3, OWN_TEXT, " ")
    assert (len(draft.conversation.branches), draft.editing.text) == (1, " ")


def test_nothing_is_sent_past_an_unsaved_edit_and_a_second_click_keeps_its_text(session):
    draft = session.workspace.tools
    conversing.begin_edit(draft, 2, 0)
    draft.editing.text = "hail"
    conversing.begin_edit(draft, 2, 0)
    send(session, draft, from_start=True)
    assert ("being edited" in session.remarks["test"], draft.editing.text) == (True, "hail")


def test_an_unsent_result_comes_along_when_its_call_is_edited():
    session, draft = new_session(stream=False), examples.tools("One call")
    send(session, draft)
    round_ = stepper.round_in_view(draft)
    stepper.edit_result(draft, round_, round_.reply.calls[0], content="typed")
    edit(session, draft, 1, place_of_call(round_.reply), '{"city": "Lima"}')
    assert stepper.next_turns(draft)[-1].results[0].content == "typed"


@pytest.mark.parametrize("endpoint", CHECKS)
def test_a_signed_call_stays_valid_when_it_or_its_result_is_edited(endpoint):
    with serve(respond_with(signed_call(endpoint), *[answer(endpoint, "Cloudy.")] * 3)) as server:
        session, draft = new_session(url=server.url, model="m", endpoint=endpoint), examples.tools("One call")
        draft.text = json.dumps([WEATHER])
        send(session, draft, rounds_run=1)
        edit(session, draft, 2, 0, "hail")
        assert SIGNATURE.encode() in send(session, draft).exchange.request
        edit(session, draft, 1, place_of_call(draft.conversation.turns[1]), '{"city": "Lima"}')
        review = send(session, draft)
    CHECKS[endpoint](review.request)
    *_, called, answered = wire.read_request(review.request).turns
    assert [(call.id, call.parsed_arguments()) for call in called.calls] == [
        (answered.results[0].call_id, {"city": "Lima"})
    ]
    assert (SIGNATURE.encode() in review.exchange.request) == (endpoint == "converse")


@pytest.mark.parametrize(
    ("endpoint", "reply"),
    [
        (
            "messages",
            {
                "content": [
                    {"type": "thinking", "thinking": "Hm.", "signature": SIGNATURE},
                    {"type": "text", "text": "Oslo it is."},
                    {"type": "tool_use", "id": "a", "name": "get_weather", "input": {"city": "Oslo"}},
                ]
            },
        ),
        (
            "chat",
            {
                "content": "Oslo it is.",
                "reasoning_content": "Hm.",
                "tool_calls": [
                    {
                        "id": "a",
                        "function": {"name": "get_weather", "arguments": '{"city": "Oslo"}'},
                        "extra_content": {"google": {"thought_signature": SIGNATURE}},
                    }
                ],
            },
        ),
    ],
)
def test_an_edited_reply_keeps_the_reasoning_that_its_server_wants_back(endpoint, reply):
    session, question = new_session(stream=False), {"role": "user", "content": "Weather?"}
    body = {"model": "m", "messages": [question, {"role": "assistant", **reply}]}
    open_request(session.workspace, Request(endpoint, body))
    draft = session.workspace.tools
    edit(session, draft, 1, place_of_call(draft.conversation.turns[1]), '{"city": "Lima"}')
    edit(session, draft, 1, OWN_TEXT, "Lima it is.")
    assert session.prepare(draft).encoded.body == json.loads(json.dumps(body).replace("Oslo", "Lima"))


def test_an_imported_example_is_edited_without_losing_the_prompt():
    messages = [{"role": role, "content": role} for role in ("user", "assistant", "user")]
    with serve(lambda request: request.reply(completion("Yes."))) as server:
        session = new_session(url=server.url)
        open_request(session.workspace, Request("chat", {"model": "m", "messages": messages}))
        draft = session.workspace.output
        send(session, draft)
        edit(session, draft, 1, OWN_TEXT, "better")
        assert [each["content"] for each in send(session, draft).body["messages"]] == ["user", "better", "user"]
