import json

import pytest

from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.conversation.task import ToolChoice
from schemalab.history.review import Review
from schemalab.session.drafts import OutputDraft, SchemaDraft, ServerDraft, Snapshot, ToolsDraft
from schemalab.session.runs import Run
from schemalab.text import document
from schemalab.verdict import judge_value
from tests.servers import completion

SCHEMA = """{
  "type": "object",
  "properties": {"age": {"$ref": "#/$defs/age"}},
  "required": ["age", "name"],
  "$defs": {"age": {"type": "integer",
                    "minimum": 0}}
}"""


def verdict_of(payload, **drafts):
    chunks = (Chunk(0, json.dumps(payload).encode()),)
    exchange = Exchange("1", 0, "Test", "shannon", "chat", "", b"{}", status=200, chunks=chunks, ending="complete")
    drafts = drafts or {"output": OutputDraft(schema=SchemaDraft("json_schema", text=SCHEMA))}
    return Run.of(Review.of_exchange(exchange), Snapshot(ServerDraft(), **drafts)).verdict


@pytest.mark.parametrize(
    ("payload", "kind"),
    [
        (completion('{"age": 1, "name": "A"}'), "valid"),
        (completion('{"age": 1, "name": "A"}', "length"), "valid"),
        (completion('{"age": 1}'), "invalid"),
        (completion('{"age": 1, "na', "length"), "cut_off"),
        (completion("", "length", reasoning_content="hm"), "cut_off"),
        (completion("Sure! The age is 1."), "not_json"),
        (completion('{"age": NaN, "name": "A"}'), "not_json"),
        (completion('{"age": 1, "age": 2, "name": "A"}'), "not_json"),
        (completion('{"age": 1, "name": "A"} Done!'), "not_json"),
        (completion('Here:\n```json\n{"age": 1, "name": "A"}\n```'), "fenced"),
        (completion(refusal="No."), "refused"),
        (completion("", "content_filter"), "refused"),
    ],
)
def test_outcomes_are_told_apart_and_say_what_to_do(payload, kind):
    verdict = verdict_of(payload)
    assert (verdict.kind, verdict.valid, bool(verdict.advice)) == (kind, kind == "valid", kind != "valid")


GOOD = '{"age": 1, "name": "A"}'


def choices(*completions):
    return {"choices": [each["choices"][0] | {"index": index} for index, each in enumerate(completions)]}


@pytest.mark.parametrize(
    ("second", "kind"),
    [
        (completion(GOOD), "valid"),
        (completion("Sure!"), "not_json"),
        (completion("{}"), "invalid"),
        (completion(GOOD, "content_filter"), "refused"),
        (completion(GOOD, "error"), "failed"),
    ],
)
def test_every_choice_is_judged_and_a_bad_one_decides(second, kind):
    verdict = verdict_of(choices(completion(GOOD), second))
    assert (verdict.kind, verdict.value) == (kind, json.loads(GOOD))
    assert [each["kind"] for each in verdict.as_json()["choices"]] == ["valid", kind]
    assert verdict.detail.startswith("Choice 2 of 2") == (kind != "valid")
    assert verdict_of(choices(second, completion(GOOD))).kind == kind


@pytest.mark.parametrize(
    ("stop", "kind"),
    [
        ("schema_enforcement_failed", "failed"),
        ("function_call_filter: MALFORMED_FUNCTION_CALL", "failed"),
        ("content_filter: SAFETY", "refused"),
        ("pause_turn", "unfinished"),
        ("max_messages", "unfinished"),
        ("reasoning_deadline_exceeded", "unfinished"),
    ],
)
def test_a_reply_that_failed_or_is_unfinished_is_never_valid(stop, kind):
    for verdict in (verdict_of(completion(GOOD, stop)), calling("f", GOOD, finish=stop)):
        assert (verdict.kind, verdict.valid, verdict.calls, stop in verdict.detail) == (kind, False, (), True)


def test_an_unknown_stop_reason_is_said():
    for verdict in (verdict_of(completion(GOOD, "bored")), calling("f", GOOD, finish="bored")):
        assert '"bored" is not one that we know' in verdict.detail


def test_what_was_not_checked_is_said():
    assert '"phone"' in judge_value({"type": "string", "format": "phone"}, "a").detail
    assert "may be example data" in judge_value({"type": "object", "price": 3}, {}).detail
    assert "no rule" in judge_value({"title": "A"}, 1).detail
    assert judge_value({"type": "string", "format": "email"}, "a@b.example").detail == ""


def test_O8_a_cut_is_seen_although_the_server_says_stop():
    verdict = verdict_of(completion('{"age": 1, "name": "A'))
    assert (verdict.kind, 'said "stop"' in verdict.detail) == ("cut_off", True)


def test_O7_every_violation_has_its_place_and_its_schema_line():
    problems = verdict_of(completion('{"age": -1}')).problems
    assert {(each.pointer, each.keyword, each.line) for each in problems} == {
        ("/age", "minimum", 6),
        ("", "required", 4),
    }


def calling(name, arguments, choice=None, finish="tool_calls"):
    tools = json.dumps([{"name": "f", "parameters": document.parse(SCHEMA).value}, {"name": "g"}])
    calls = [{"id": "1", "function": {"name": name, "arguments": arguments}}] if name else []
    payload = completion(None if name else "Text.", finish, tool_calls=calls)
    return verdict_of(payload, tools=ToolsDraft(text=tools, choice=choice))


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [("h", "{}", "Unknown tool"), ("f", '{"age":', "do not parse"), ("g", "[]", "not"), ("f", "{}", "required")],
)
def test_T10_arguments_are_checked_against_the_tool(name, arguments, words):
    verdict = calling(name, arguments)
    assert verdict.kind == "bad_calls"
    assert words in json.dumps(verdict.as_json()["calls"])
    assert calling("f", '{"age": 1, "name": "A"}').kind == "calls"


def test_a_call_that_the_token_limit_cut_must_not_run():
    assert calling("g", "{}", finish="length").calls[0].verdict.kind == "cut_off"


def test_C4_a_forced_choice_that_was_not_honoured_is_said():
    assert calling("", "", ToolChoice("required"), "stop").kind == "no_call"
    assert calling("g", "{}", ToolChoice("named", "f")).kind == "no_call"
    assert calling("", "", ToolChoice("auto"), "stop").kind == "text"
