"""Faults outside the schemas: fields, spellings, names, ids, pairs and signatures."""

import pytest

from tests.doctor.request.bodies import (
    QUESTION,
    STRING,
    Case,
    calls,
    closed,
    output,
    rejections,
    request,
    results,
    tool,
)

SCHEMA = closed(a=STRING)
TARGETS = [("openai", "chat"), ("openai", "responses"), ("anthropic", "messages")]
SHANNON = [("shannon", endpoint) for endpoint in ("chat", "responses", "messages")]
SIGNED = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
THINKING = {"type": "enabled", "budget_tokens": 1024}


def history_at(endpoint, index, chat="", messages=""):
    return (
        f"/input/{index}" if endpoint == "responses" else f"/messages/{index}{chat if endpoint == 'chat' else messages}"
    )


def answered(endpoint, *ids):
    return [*calls(endpoint, *ids), *results(endpoint, *ids)]


def check(provider, endpoint, body, culprit, error):
    case = Case(provider, endpoint, body)
    for text in ("", error):
        case.assert_blames(culprit, text)
        repaired = case.assert_repairs(text)
    return repaired


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS + SHANNON)
def test_a_sound_conversation_has_no_rejection_and_needs_no_repair(provider, endpoint):
    history = [
        QUESTION,
        *answered(endpoint, "a", "b"),
        *answered(endpoint, "c"),
        {"role": "assistant", "content": "Done."},
    ]
    body = request(endpoint, *history, QUESTION, tools=[tool(endpoint)])
    repaired = Case(provider, endpoint, body).repair()
    assert (repaired.body, repaired.changes, rejections(repaired.findings)) == (body, [], [])


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS)
def test_one_of_parallel_calls_lacks_its_result(provider, endpoint):
    history = [QUESTION, *answered(endpoint, "a"), *calls(endpoint, "b", "c"), *results(endpoint, "b")]
    culprit = "/input/4" if endpoint == "responses" else history_at(endpoint, 3, "/tool_calls/1", "/content/1")
    error = {
        "chat": "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
        "'tool_call_id'. The following tool_call_ids did not have response messages: c",
        "responses": "No tool output found for function call c.",
        "messages": "messages.3: `tool_use` ids were found without `tool_result` blocks immediately after: c.",
    }[endpoint]
    check(provider, endpoint, request(endpoint, *history, tools=[tool(endpoint)]), culprit, error)


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS)
def test_a_result_without_a_call_keeps_its_text(provider, endpoint):
    history = [QUESTION, *answered(endpoint, "a"), {"role": "assistant", "content": "So."}, *results(endpoint, "lost")]
    error = {
        "chat": "messages with role 'tool' must be a response to a preceeding message with 'tool_calls'.",
        "responses": "No tool call found for function call output with call_id lost.",
        "messages": "messages.4.content.0: unexpected `tool_use_id` found in `tool_result` blocks: lost.",
    }[endpoint]
    repaired = check(provider, endpoint, request(endpoint, *history), history_at(endpoint, 4, "", "/content/0"), error)
    assert str(repaired).count("ok'") == 2


@pytest.mark.parametrize(("provider", "endpoint"), [("openai", "chat"), ("anthropic", "messages")])
def test_a_late_result_is_moved_up(provider, endpoint):
    aside = [QUESTION, {"role": "assistant", "content": "Waiting."}]
    body = request(endpoint, QUESTION, *calls(endpoint, "a"), *aside, *results(endpoint, "a"))
    repaired = check(provider, endpoint, body, history_at(endpoint, 1, "/tool_calls/0", "/content/0"), "")
    assert "'ok'" in str(repaired["messages"][2])


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS)
def test_a_mistyped_id_is_put_right(provider, endpoint):
    body = request(endpoint, QUESTION, *calls(endpoint, "call_1"), *results(endpoint, "fc_1"))
    check(provider, endpoint, body, history_at(endpoint, 2, "", "/content/0"), "No tool output found for call_1.")
    assert Case(provider, endpoint, body).assert_repairs() == request(endpoint, QUESTION, *answered(endpoint, "call_1"))


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS + SHANNON)
@pytest.mark.parametrize("other", ["chat", "responses", "messages"])
def test_another_endpoint_s_spelling_is_translated(provider, endpoint, other):
    choices = {
        "chat": {"type": "function", "function": {"name": "look_up"}},
        "responses": {"type": "function", "name": "look_up"},
        "messages": {"type": "tool", "name": "look_up"},
    }

    def with_tools(tools, choice, history):
        return request(endpoint, QUESTION, *answered(history, "a"), tools=[tool(tools)], tool_choice=choices[choice])

    own = with_tools(endpoint, endpoint, endpoint)
    mixed = {
        "/tools/0": with_tools(other, endpoint, endpoint),
        "/tool_choice": with_tools(endpoint, other, endpoint),
        history_at(endpoint, 1, *[{"chat": "", "responses": "", "messages": "/content/0"}[other]] * 2): with_tools(
            endpoint, endpoint, other
        ),
    }
    for culprit, body in mixed.items():
        case = Case(provider, endpoint, body)
        if other != endpoint:
            assert rejections(case.explain().findings)[0][1].startswith(culprit.partition("/content")[0])
        assert case.repair().body == own


@pytest.mark.parametrize(("provider", "endpoint"), TARGETS)
@pytest.mark.parametrize("other", ["chat", "responses", "messages"])
def test_another_endpoint_s_format_is_moved(provider, endpoint, other):
    case = Case(provider, endpoint, request(endpoint, **output(other, SCHEMA)))
    assert bool(rejections(case.explain().findings)) == (other != endpoint)
    assert case.repair().body == request(endpoint, **output(endpoint, SCHEMA))


def blocks(role, *content):
    return {"role": role, "content": list(content)}


USE, RESULT = calls("messages", "a")[0]["content"][0], results("messages", "a")[0]["content"][0]
TEXT = {"type": "text", "text": "Here."}
JSON_MODE = {"type": "json_object"}
MENTION = "must contain the word 'json' in some form, to use 'response_format' of type 'json_object'."
CLAUDE_TOOLS = [tool("messages", "first"), tool("messages")]
KINDS = {
    ("openai", "chat"): [
        ({"response_format": JSON_MODE}, "/response_format", f"'messages' {MENTION}"),
        (
            {"tools": [tool("chat"), tool("chat", "n" * 65)]},
            "/tools/1/function/name",
            "Invalid 'tools[1].function.name': string too long. Expected a string with maximum length 64",
        ),
        (
            output("chat", SCHEMA, "my answer"),
            "/response_format/json_schema/name",
            "Invalid 'response_format.json_schema.name': string does not match pattern.",
        ),
        (
            {"response_format": output("responses", SCHEMA)["text"]["format"]},
            "/response_format",
            "Missing required parameter: 'response_format.json_schema'.",
        ),
        (
            {"response_format": {"type": "json_schema", "json_schema": SCHEMA}},
            "/response_format/json_schema",
            "Missing required parameter: 'response_format.json_schema.name'.",
        ),
        (
            {"tools": [tool("chat")], "tool_choice": {"type": "function", "function": {"name": "lookup"}}},
            "/tool_choice",
            "Invalid value for 'tool_choice': no function named 'lookup' was specified",
        ),
        (
            {"tool_choice": "required"},
            "/tool_choice",
            "Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.",
        ),
        (
            {"model": "o3", "max_tokens": 50},
            "/max_tokens",
            "Unsupported parameter: 'max_tokens' is not supported with this model.",
        ),
        (
            {"stream_options": {"include_usage": True}},
            "/stream_options",
            "The 'stream_options' parameter is only allowed when 'stream' is enabled.",
        ),
        ({"temperature": 3}, "/temperature", "Invalid 'temperature': decimal above maximum value."),
        ({"temprature": 1}, "/temprature", "Unrecognized request argument supplied: temprature"),
        (
            {"model": "ft:gpt-4.1:x"} | output("chat", closed(a=STRING | {"pattern": "^a$"})),
            "/response_format/json_schema/schema/properties/a/pattern",
            "",
        ),
    ],
    ("openai", "responses"): [
        ({"text": {"format": JSON_MODE}}, "/text/format", f"Response input messages {MENTION}"),
        (
            {"response_format": JSON_MODE},
            "/response_format",
            "Unsupported parameter: 'response_format'. This parameter has moved to 'text.format'.",
        ),
        (
            {"text": {"format": output("chat", SCHEMA)["response_format"]}},
            "/text/format",
            "Missing required parameter: 'text.format.name'.",
        ),
        ({"max_tokens": 50}, "/max_tokens", "Unknown parameter: 'max_tokens'."),
        (
            {"tools": [tool("responses"), tool("responses", "a.b")]},
            "/tools/1/name",
            "Invalid 'tools[1].name': string does not match pattern.",
        ),
        (
            {
                "store": False,
                "input": [QUESTION, {"type": "reasoning", "id": "rs_1", "summary": []}, *answered("responses", "a")],
            },
            "/input/1",
            "Item with id 'rs_1' not found.",
        ),
    ],
    ("anthropic", "messages"): [
        ({"tools": [*CLAUDE_TOOLS, tool("messages")]}, "/tools/2/name", "tools: Tool names must be unique."),
        (
            {"tools": [tool("messages", "n" * 129)]},
            "/tools/0/name",
            "tools.0.custom.name: String should have at most 128 characters",
        ),
        (
            {"tools": [tool("messages", f"t{number}", strict=True) for number in range(21)]},
            "/tools",
            "Too many strict tools (21).",
        ),
        (
            {"tools": CLAUDE_TOOLS, "thinking": THINKING, "tool_choice": {"type": "any"}},
            "/tool_choice",
            "Thinking may not be enabled when tool_choice forces tool use.",
        ),
        (
            {"output_format": {"type": "json_schema", "schema": SCHEMA}},
            "/output_format",
            "output_format: This field is deprecated. Use 'output_config.format' instead.",
        ),
        (
            {"max_tokens": 100, "thinking": THINKING},
            "/max_tokens",
            "`max_tokens` must be greater than `thinking.budget_tokens`.",
        ),
        (
            {"messages": [{"role": "system", "content": "Be brief."}, QUESTION]},
            "/messages/0",
            'messages: Unexpected role "system". The Messages API accepts a top-level `system` parameter',
        ),
        (
            {"messages": [QUESTION, blocks("assistant", USE), blocks("user", TEXT, RESULT)]},
            "/messages/2/content",
            "messages.1: `tool_use` ids were found without `tool_result` blocks immediately after: a.",
        ),
        (
            {"messages": [QUESTION, *answered("messages", "functions.f:0")]},
            "/messages/1/content/0/id",
            "messages.1.content.0.tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'",
        ),
        (
            {"messages": [QUESTION, *answered("messages", "a"), *answered("messages", "a")]},
            "/messages/3/content/0/id",
            "messages.3.content.0: `tool_use` ids must be unique",
        ),
        (
            {"messages": [blocks("user", TEXT, TEXT | {"text": ""})]},
            "/messages/0/content/1",
            "messages: text content blocks must be non-empty",
        ),
        ({"system": [TEXT, TEXT | {"text": ""}]}, "/system/1", "system: text content blocks must be non-empty"),
        (
            {
                "messages": [
                    QUESTION,
                    blocks("assistant", {"type": "thinking", "thinking": "Hm."}, USE),
                    blocks("user", RESULT),
                ]
            },
            "/messages/1/content/0",
            "messages.1.content.0.thinking.signature: Field required",
        ),
        (
            {"messages": [QUESTION, blocks("assistant", USE | {"input": "{}"}), blocks("user", RESULT)]},
            "/messages/1/content/0/input",
            "messages.1.content.0.tool_use.input: Input should be a valid dictionary",
        ),
    ],
    ("gemini", "chat"): [
        ({"store": False}, "/store", 'Invalid JSON payload received. Unknown name "store": Cannot find field.'),
        (
            {"cache_hint": 1},
            "/cache_hint",
            'Invalid JSON payload received. Unknown name "cache_hint": Cannot find field.',
        ),
        (
            {"tools": [tool("chat"), tool("chat", "3d")]},
            "/tools/1/function/name",
            "* GenerateContentRequest.tools[0].function_declarations[1].name: Invalid function name.",
        ),
        (
            {
                "messages": [
                    QUESTION,
                    {"role": "assistant", "tool_calls": [calls("chat", "a")[0]["tool_calls"][0] | SIGNED]},
                    *results("chat", "a"),
                    *answered("chat", "b"),
                ]
            },
            "/messages/3/tool_calls/0",
            "Function call is missing a thought_signature in functionCall parts.",
        ),
    ],
    ("shannon", "chat"): [
        (
            {"model": "Laguna-S-2.1-W4A16-AUTOROUND-REAP", "response_format": JSON_MODE},
            "/response_format",
            "Laguna-S-2.1-W4A16-AUTOROUND-REAP does not accept response_format",
        ),
        (
            {"model": "inkling-W4A16-AUTOROUND-REAP"} | output("chat", SCHEMA),
            "/response_format",
            "inkling-W4A16-AUTOROUND-REAP does not accept response_format json_schema; use json_object",
        ),
        (
            {"response_format": "json_object"},
            "/response_format",
            "Failed to deserialize the JSON body into the target type: response_format: invalid type: string",
        ),
        (
            {"tools": tool("chat")},
            "/tools",
            "Failed to deserialize the JSON body into the target type: tools: invalid type: map, expected a sequence",
        ),
        (
            {"temperature": "0.5"},
            "/temperature",
            "Failed to deserialize the JSON body into the target type: temperature: invalid type: string",
        ),
    ],
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "endpoint", "fields", "culprit", "error"),
    [
        pytest.param(*target, *kind, id=f"{'-'.join(target)}{kind[1]}")
        for target, kinds in KINDS.items()
        for kind in kinds
    ],
)
def test_a_fault_is_found_and_repaired(provider, endpoint, fields, culprit, error):
    check(provider, endpoint, request(endpoint, **fields), culprit, error)


def test_only_the_error_can_show_which_signature_is_bad():
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "c2ln" * 40}
    turn = blocks("assistant", thought, TEXT)
    case = Case("anthropic", "messages", request("messages", QUESTION, turn, QUESTION, turn, QUESTION))
    error = "messages.3.content.0: Invalid `signature` in `thinking` block"
    assert case.explain().findings == []
    case.assert_blames("/messages/3/content/0", error)
    assert case.assert_repairs(error)["messages"][1::2] == [turn, blocks("assistant", TEXT)]


def test_a_signature_that_was_cut_short_is_suspected():
    turn = blocks("assistant", {"type": "thinking", "thinking": "Hm.", "signature": "EqQBCkg..."}, TEXT)
    (finding,) = Case("anthropic", "messages", request("messages", QUESTION, turn, QUESTION)).explain().findings
    assert (finding.pointer, finding.effect) == ("/messages/1/content/0", "note")


def test_a_lost_constraint_comes_before_the_closing_of_objects():
    schema = closed(inner=closed(a=STRING), kind=STRING | {"const": "a"})
    case = Case("shannon", "chat", request("chat", **output("chat", schema)))
    assert case.explain().findings[0].pointer.endswith("/kind/const")


def test_a_renamed_tool_is_renamed_everywhere():
    def named(name):
        history = [QUESTION, *calls("chat", "a", name=name), *results("chat", "a")]
        choice = {"type": "function", "function": {"name": name}}
        return request("chat", *history, tools=[tool("chat", name)], tool_choice=choice)

    assert Case("openai", "chat", named("files.read")).assert_repairs() == named("files_read")


def test_what_cannot_be_repaired_remains():
    case = Case("openai", "chat", request("chat", tools=[tool("chat", f"t{number}") for number in range(129)]))
    case.assert_blames("/tools", "Invalid 'tools': array too long. Expected an array with maximum length 128")
    repaired = case.repair()
    assert (repaired.changes, [place for _, place in rejections(repaired.findings)]) == ([], ["/tools"])
