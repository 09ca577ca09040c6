"""Which of several turns, tools or settings an unknown error means. All the wordings are made up."""

import json

import pytest

from schemalab.doctor.request import explain_error
from tests.doctor.request.bodies import QUESTION, STRING, Case, calls, closed, request, results, tool

ANSWER = {"role": "assistant", "content": "Yes."}
HISTORY = [{"role": "system", "content": "Be brief."}, QUESTION, *calls("chat", "c1"), *results("chat", "c1"), ANSWER]
PARTS = {"role": "user", "content": [{"type": "text", "text": "And?"}]}
PICTURE = {"role": "user", "content": [*PARTS["content"], {"type": "image_url", "image_url": {"url": "a.png"}}]}
BARE = {"type": "function", "function": {"name": "reset"}}
CUT_OFF = {"id": "c2", "type": "function", "function": {"name": "look_up", "arguments": '{"a": '}}
SECOND = "/tools/1/function"


def chat(*turns, second=None, **fields):
    """The turns start at /messages/5."""
    tools = [tool("chat"), second or tool("chat", "pack")]
    return request("chat", *HISTORY, *(turns or [QUESTION]), tools=tools, max_tokens=90, **fields)


def first(body, error):
    explanation = Case("generic", "chat", body).explain(error)
    return explanation.findings[0] if explanation.recognised else None


PLACES = {
    "the type that was found": (chat(PARTS), "messages.content is wrong: we got an array", "/messages/5/content"),
    "the empty one": (chat(QUESTION | {"content": ""}), "All of the history must have words", "/messages/5/content"),
    "the turn with neither": (
        chat(QUESTION, ANSWER | {"content": None}, QUESTION),
        "Either content or tool_calls is required of an assistant",
        "/messages/6/content",
    ),
    "the odd name": (chat(second=tool("chat", "7up")), "A function name is malformed", f"{SECOND}/name"),
    "a name with a dot": (chat(second=tool("chat", "a.go")), "We cannot take a.go here", f"{SECOND}/name"),
    "the one that lacks it": (chat(second=BARE), "function parameters are blank", SECOND),
    "a tool by its number": (chat(), "Tool 1 is malformed", "/tools/1"),
    "the turn that most is said of": (
        chat(QUESTION, calls("chat", "c2")[0] | {"thinking": "Hm"}, *results("chat", "c2")),
        "Never put both text and thinking in an assistant turn with tool calls",
        "/messages/6/thinking",
    ),
    "a model's token": (
        chat(QUESTION | {"content": "<|end|>"}),
        "The token <|end|> is not allowed",
        "/messages/5/content",
    ),
    "a path from the middle": (
        chat(),
        "function.arguments: no text, it is invalid",
        "/messages/2/tool_calls/0/function/arguments",
    ),
    "turns counted without the system's": (chat(PICTURE), "messages.4.content.1: corrupt", "/messages/5/content/1"),
    "another format's path": (chat(), "contents[9].parts[0].function_response.name: blank", "/messages/3"),
    "an address that is none": (chat(PICTURE), "That URL is malformed", "/messages/5/content/1"),
    "an everyday word as a name": (chat(n=2), "Unknown fields sent: n", "/n"),
    "a name after a long lead-in": (chat(user="u"), "Parameter is not known here: user", "/user"),
    "the role where it may not stand": (
        chat(PICTURE, PICTURE | {"role": "assistant"}, QUESTION),
        "Images are only taken in user turns",
        "/messages/6/content/1",
    ),
    "sealed reasoning": (
        chat(QUESTION, ANSWER | {"content": [{"type": "reasoning"}]}, QUESTION),
        "That encrypted content has expired",
        "/messages/6/content/0",
    ),
    "a list of details": (
        chat(),
        '{"error": {"message": "No", "details": [{"message": "That is wrong", "param": "/messages/4/content"}]}}',
        "/messages/4/content",
    ),
    "a path that skips a level": (
        chat({"role": "user", "content": [{"type": "text", "text": "A", "content": [{"type": "sky_map"}]}]}),
        "messages.content.type may not be sky_map, it is invalid",
        "/messages/5/content/0/content/0/type",
    ),
    "a JSON parser's words": (
        chat(QUESTION, {"role": "assistant", "tool_calls": [CUT_OFF]}, *results("chat", "c2")),
        "Expecting value: line 1 column 7 (char 6)",
        "/messages/6/tool_calls/0/function/arguments",
    ),
    "a member that a setting lacks": (chat(user={"a": 1}), "Give us 'user.id', it is required", "/user"),
    "a name with one word more": (chat(min_tokens=5), "min_fresh_tokens is invalid", "/min_tokens"),
    "a number": (chat(seed=123456), "123456 is too big", "/seed"),
    "the values alone": (chat(reasoning_effort="top"), "Pick one of 'low', 'medium' or 'high'", "/reasoning_effort"),
    "the sentence that complains": (chat(top_k=1, seed=1), "With 'seed' all is well. 'top_k' is unknown", "/top_k"),
    "a member of `required`": (
        chat(second=tool("chat", "pack", closed(a=STRING) | {"required": ["user"]})),
        "The schema lists 'user', which is not defined",
        f"{SECOND}/parameters/required",
    ),
    "any sentence about it": (chat(PICTURE), "Our gateway choked on the second image today", "/messages/5/content/1"),
    "a refusal inside a gateway's failure": (chat(top_k=1), "502 Bad Gateway: top_k is unsupported", "/top_k"),
    "a quotation": (chat(second={"type": "abacus"}), 'Bad type: {"type":"abacus"} in [{"type": 1}]', "/tools/1/type"),
    "the part that is no text": (chat(PICTURE), "content[].type is unknown", "/messages/5/content/1/type"),
    "a fault that we see too": (
        chat(QUESTION, {"role": "assistant", "tool_calls": [CUT_OFF]}, *results("chat", "c2")),
        "Some tool call arguments are malformed",
        "/messages/6/tool_calls/0/function/arguments",
    ),
    "the turn with no role": (chat({"content": "Hi"}), "Each role has to be a known one", "/messages/5"),
    "the server's own schema": (
        chat(PARTS),
        "We got an array at /properties/messages/items/properties/content/type",
        "/messages/5/content",
    ),
    "a known refusal inside what it names": (
        chat(QUESTION | {"content": 4}),
        "There is a problem somewhere within 'messages' today",
        "/messages/5/content",
    ),
    "the member of a turn that has the type": (
        chat(PARTS, PARTS, PARTS),
        "messages[6]: we got an array",
        "/messages/6/content",
    ),
    "a suspect inside the turn that it names": (
        chat({"role": "user", "content": [{"text": "And?"}]}),
        "messages[5]: it fits no variant of ours",
        "/messages/5/content/0",
    ),
    "a signature": (
        chat(QUESTION, ANSWER | {"reasoning_details": [{"data": "c2ln"}]}, QUESTION),
        "That thought signature is malformed",
        "/messages/6/reasoning_details/0",
    ),
    "Chinese": (chat(), "当前模型不支持工具", "/tools"),
    "Zod's path": (chat(top_k=1), '{"message": "Invalid value", "path": ["top_k"]}', "/top_k"),
    "curly quotes": (
        chat(top_k=1),
        "{\u2018message\u2019: \u2018top_k is unknown\u2019, \u2018tools\u2019: 1}",
        "/top_k",
    ),
    "a terminal's wrapping": (
        chat(PARTS),
        '│ {"message": "messages.5.con\n│ tent.0: malformed"}',
        "/messages/5/content/0",
    ),
    "lost escapes": (chat(top_k=1), '{"message": "the "top_k" field is unknown", "code": 400}', "/top_k"),
    "pydantic's print": (
        chat(PARTS),
        "1 error\nmessages.5.content.str\n  Not a valid string [type=x]",
        "/messages/5/content",
    ),
}


@pytest.mark.parametrize(("body", "error", "place"), PLACES.values(), ids=PLACES)
def test_the_place_is_told_by(body, error, place):
    assert first(body, error).pointer == place


@pytest.mark.parametrize(
    ("body", "error", "rule"),
    [
        (chat(PICTURE), "That is an unsupported image. We read these formats: PNG.", "error.unreadable"),
        (chat(), "This one has no chat set-up, so use the /completions route", "error.other-endpoint"),
        (chat(), "The x-tenant header is missing", "error.wrong-address"),
        (chat(), "Permission denied, or we did not find the model", "error.unknown-model"),
        (chat(), "New tokens must be at least 1, got -70", "error.context-length"),
        (chat(), "Your request body is missing", "error.no-body"),
        (chat(), "Failed generation, as tools[0].function.name was left out", "error.failed-generation"),
        (
            chat(*calls("chat", "c2"), QUESTION, *results("chat", "c2")),
            "Put a tool call's output directly behind it",
            "request.result-comes-late",
        ),
        (chat(), '{"error": {"message": "We would rather not", "code": "content_filter"}}', "error.content-filter"),
        (chat(), "404: route not found", "error.wrong-address"),
        (chat(*calls("chat", "c2"), QUESTION), "Pair every tool call with a result", "request.call-without-result"),
        (chat(*results("chat", "c9")), "A tool result needs a prior tool call", "request.result-without-call"),
    ],
)
def test_the_cause_is_told_in_any_words(body, error, rule):
    assert first(body, error).rule == rule


def test_allowed_values_may_be_printed_as_members_of_an_enum():
    error = "reasoning_effort should be <Effort.LOW: 'low'> or <Effort.HIGH: 'high'>"
    assert Case("generic", "chat", chat(reasoning_effort="max")).repair(error).body["reasoning_effort"] == "high"


def test_nothing_is_removed_on_a_vague_word():
    body, error = chat(), "That sort of grammar is unsupported"
    assert first(body, error).pointer == "/tools"
    assert Case("generic", "chat", body).repair(error).body == body


def test_a_picture_is_kept_when_only_its_detail_is_refused():
    body = chat(PICTURE)
    assert Case("generic", "chat", body).repair("An image's quality must be either 'a' or 'b'").body == body


def test_a_refused_tag_costs_no_text():
    repaired = Case("generic", "chat", chat(PARTS)).repair("#/messages/5/content/0: extraneous key [type]")
    assert "And?" in json.dumps(repaired.body)


@pytest.mark.parametrize(
    "error", ["Something is missing. Request id: 77", "Bad input, sorry. Content-Type: application/json"]
)
def test_an_envelope_s_own_words_name_nothing(error):
    assert first(chat(), error) is None


def test_an_error_alone_lists_no_guess_about_something_else():
    findings = explain_error("Failed to deserialize messages: `warp_factor` is unknown").findings
    assert [each.rule for each in findings] == ["error.unsupported"]


@pytest.mark.parametrize("error", ["name 'tools' is not defined", "Cannot read property 'role' of undefined"])
def test_a_crash_of_the_server_s_own_code_names_nothing(error):
    assert first(chat(), error) is None
