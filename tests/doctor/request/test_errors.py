"""Reading an error in whatever form it is pasted, and saying so when it is not understood."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemalab import providers, wire
from schemalab.doctor.request import explain, repair, target_for
from schemalab.importers.request_file import RequestFile, read_request_file
from schemalab.text import pointer
from tests.doctor.request.bodies import (
    OUTPUT_SCHEMA_AT,
    QUESTION,
    STRING,
    Case,
    calls,
    closed,
    output,
    request,
    results,
    tool,
)
from tests.doctor.request.native_bodies import SOUND as NATIVE

SAID = "Invalid schema for function 'second': In context=('properties', 'link'), 'uri' is not a valid format."
ENVELOPE = {"error": {"message": SAID, "type": "invalid_request_error", "param": "tools[1].function.parameters"}}
LINK = closed(link=STRING | {"format": "uri"})
TWINS = request("chat", tools=[tool("chat", name, LINK, strict=True) for name in ("first", "second")])
SOUND = request("chat", tools=[tool("chat", schema=closed(a=STRING | {"x-odd": 1}))], temperature=1)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + json.dumps(ENVELOPE, indent=2).replace("\n", "\r\n"),
        json.dumps([ENVELOPE]),
        json.dumps(ENVELOPE)[:-30],
        f"HTTP/2 400\ncontent-type: application/json\n\n{json.dumps(ENVELOPE)}",
        f'Traceback (most recent call last):\n  File "a.py"\nopenai.BadRequestError: Error code: 400 - {ENVELOPE}',
        f"BadRequestError: 400 {SAID}\n    at APIError.generate (file:///app/error.mjs:41:20)",
        f"2026-12-01 10:00:00 \x1b[31mERROR\x1b[0m call failed: {json.dumps(ENVELOPE)}",
        json.dumps({"level": "error", "message": "call failed", "body": json.dumps(ENVELOPE)}),
        json.dumps({"error": {"message": "Provider returned error", "metadata": {"raw": json.dumps(ENVELOPE)}}}),
        f"event: error\ndata: {json.dumps(ENVELOPE)}\n\n",
    ],
)
def test_the_provider_s_words_are_found_in_any_wrapping(text):
    explanation = Case("openai", "chat", TWINS).explain(text)
    assert explanation.error_message == SAID
    assert explanation.findings[0].pointer == "/tools/1/function/parameters/properties/link/format"


def test_a_gateway_passes_on_the_rules_of_the_provider_behind_it():
    Case("generic", "chat", TWINS).assert_blames("/tools/1/function/parameters/properties/link/format", SAID)
    Case("generic", "chat", TWINS).assert_repairs(SAID)
    assert "'format'" not in str(Case("generic", "chat", TWINS).repair(SAID).body)


def test_an_unknown_error_is_called_that():
    explanation = Case("openai", "chat", SOUND).explain("Flux capacitor mismatch (E17).")
    assert not explanation.recognised
    assert all(finding.effect == "note" for finding in explanation.findings)


@pytest.mark.parametrize(
    ("error", "place"),
    [
        ("Flux at tools[0].function.parameters.properties.a", "/tools/0/function/parameters/properties/a"),
        ("Flux at 'x-odd'.", "/tools/0/function/parameters/properties/a/x-odd"),
        ('{"error": {"message": "Flux.", "param": "temperature"}}', "/temperature"),
    ],
)
def test_an_unknown_error_still_leads_to_the_place_that_it_names(error, place):
    case = Case("openai", "chat", SOUND)
    assert (case.explain(error).findings[0].pointer, case.explain(error).recognised) == (place, False)
    assert case.repair(error).findings[0].pointer == place


@pytest.mark.parametrize(
    ("error", "rule"),
    [
        ("Incorrect API key provided: sk-proj-abcdefghijklmnop1234.", "bad-key"),
        ("Error code: 429 - {'error': {'message': 'Slow down.'}}", "rate-limit"),
        ("This model's maximum context length is 8192 tokens.", "context-length"),
        ("unknown model: m", "unknown-model"),
        ("<html><title>502 Bad Gateway</title></html>", "server-fault"),
    ],
)
def test_an_error_that_is_not_about_the_request_s_shape_comes_before_its_faults(error, rule):
    explanation = Case("openai", "chat", TWINS).explain(error)
    assert (explanation.findings[0].rule, explanation.recognised) == (f"error.{rule}", True)
    assert "abcdefghijklmnop" not in repr(explanation)


@pytest.mark.parametrize(
    ("text", "error", "expected"),
    [
        ('{"model": "gpt-5", "input": "Hi"}', "", ("openai", "responses")),
        ('{"model": "claude-x", "messages": []}', "", ("anthropic", "messages")),
        ('{"model": "local", "messages": []}', "Grammar error: Unimplemented keys", ("vllm", "chat")),
        ('{"model": "local", "messages": []}', "", ("shannon", "chat")),
        ("curl https://example.test/v1/responses -d '{}'", "", ("generic", "responses")),
        ("curl https://api.shannon-ai.com/v1/messages -d '{}'", SAID, ("shannon", "messages")),
    ],
)
def test_the_target_is_read_from_the_request_and_its_error(text, error, expected):
    target = target_for(read_request_file(text), error)
    assert (target.provider, target.endpoint) == expected
    assert target_for(read_request_file(text), error, "groq", "x", "chat") == providers.target("groq", "x", "chat")


def places_in(value, place=""):
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return [below for key, member in members for below in places_in(member, pointer.child(place, key))] + [place]


def sound(endpoint):
    history = [QUESTION, *calls(endpoint, "a", "b"), *results(endpoint, "a", "b")]
    fields = {"tools": [tool(endpoint, schema=LINK, strict=True)], "tool_choice": {"type": "tool", "name": "look_up"}}
    return request(endpoint, *history, **fields, **output(endpoint, LINK))


@st.composite
def damaged_requests(draw):
    body = json.loads(json.dumps(draw(st.sampled_from([*map(sound, OUTPUT_SCHEMA_AT), *NATIVE.values()]))))
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.sampled_from(places_in(body)[:-1]))
        holder, key = pointer.lookup(body, pointer.parent(place)), pointer.split(place)[-1]
        key = int(key) if isinstance(holder, list) else key
        if (
            junk := draw(st.sampled_from(["gone", "null", "7", '""', '"x"', "[]", "{}", "[[]]", "[{}]", "true"]))
        ) == "gone":
            del holder[key]
        else:
            holder[key] = json.loads(junk)
    return body


ERRORS = [
    "",
    SAID,
    "tools.0.custom.input_schema: no",
    "messages.1.content.0: Invalid `signature`",
    "'format' is not permitted",
]


@pytest.mark.slow
@given(
    damaged_requests(),
    st.sampled_from(providers.names()),
    st.sampled_from(providers.ENDPOINTS),
    st.sampled_from(ERRORS),
)
def test_any_damaged_request_is_explained_and_left_as_it_was(body, provider, endpoint, error):
    before, target, file = (
        json.dumps(body),
        providers.target(provider, None, endpoint),
        RequestFile.of(wire.Request(endpoint, body)),
    )
    assert all(finding.message for finding in explain(file, target, error).findings)
    repaired = repair(file, target, error)
    assert json.dumps(body) == before
    assert bool(repaired.changes) == (json.dumps(repaired.body) != before)
