"""Rules M, O and E of the Shannon contract."""

import json

import pytest

from tests.sandbox.asking import (
    ADA,
    ADA_AS_JSON,
    ALL_HOSTED,
    ALL_MODELS,
    CURRENT,
    ENDPOINTS,
    HOSTED,
    NO_FORMAT,
    OBJECT_ONLY,
    PATHS,
    PERSON,
    body,
    called,
    spell_format,
    text_deltas,
    text_of,
)

with_formats = pytest.mark.parametrize("endpoint", ["chat", "responses"])
everywhere = pytest.mark.parametrize("endpoint", ENDPOINTS)


@pytest.fixture(scope="module")
def capabilities(api):
    return {entry["id"]: entry["capabilities"] for entry in api.http.get("/models").json()["data"]}


def test_M1_every_model_lists_tools_and_a_json_schema_flag(capabilities):
    flags = {model: (listed["tools"], listed["json_schema"]) for model, listed in capabilities.items()}
    assert flags == {model: (True, model not in (OBJECT_ONLY, NO_FORMAT)) for model in ALL_MODELS}


def test_M2_only_hosted_models_list_response_format_though_the_others_take_it(api, capabilities):
    flags = {model: listed["response_format"] for model, listed in capabilities.items() if "response_format" in listed}
    assert flags == {HOSTED: True, OBJECT_ONLY: True, NO_FORMAT: False}
    for model in set(ALL_MODELS) - set(ALL_HOSTED):
        assert api.answer("chat", ADA, model, schema=PERSON) == ADA_AS_JSON


@with_formats
def test_O1_text_is_prose_and_a_schema_must_be_sent(api, endpoint):
    prose = text_of(api.ask(endpoint, ADA, **spell_format(endpoint, "text")))
    assert prose == text_of(api.ask(endpoint, ADA))
    assert "Ada Lovelace" in prose
    assert "{" not in prose
    status, message = api.refusal(endpoint, body(endpoint, ADA, **spell_format(endpoint, "json_schema", name="a")))
    assert (status, "needs a schema" in message) == (400, True)


@with_formats
def test_O2_json_object_has_the_keys_that_the_prompt_names(api, endpoint):
    mode = spell_format(endpoint, "json_object")
    assert api.answer(endpoint, ADA, **mode).keys() != ADA_AS_JSON.keys()
    answers = [api.answer(endpoint, f"{ADA} Use the keys name, age and city.", seed=n, **mode) for n in range(20)]
    assert 10 < answers.count(ADA_AS_JSON) < 20  # a prompt is obeyed most of the time


@with_formats
def test_O3_only_hosted_models_read_strict(api, endpoint):
    def answer(model, **strict):
        wanted = spell_format(endpoint, "json_schema", name="person", schema=PERSON, **strict)
        return api.answer(endpoint, 'Reply with exactly {"pet": "cat"}', model, **wanted)

    assert answer(HOSTED, strict=False) == {"pet": "cat"}
    assert answer(HOSTED).keys() == PERSON["properties"].keys()
    assert answer(CURRENT, strict=False).keys() >= PERSON["properties"].keys()


def test_O4_on_messages_a_schema_works_only_as_a_tool_forced_on_a_hosted_model(api):
    asked = {"tools": [{"name": "answer", "description": "", "parameters": PERSON}], "choice": "answer"}
    hosted = api.ask("messages", ADA, HOSTED, **asked)
    assert (hosted["stop_reason"], called(hosted)) == ("tool_use", [("answer", ADA_AS_JSON)])
    assert api.ask("messages", ADA, CURRENT, **asked)["stop_reason"] == "end_turn"
    native = {"format": {"type": "json_schema", "schema": PERSON}}
    assert "{" not in text_of(api.ask("messages", ADA, HOSTED, schema=PERSON, output_config=native))


@with_formats
def test_O5_the_answer_is_a_string_that_streams_in_pieces(api, endpoint):
    whole = text_of(api.ask(endpoint, ADA, schema=PERSON))
    pieces = text_deltas(api.events(endpoint, body(endpoint, ADA, schema=PERSON)))
    assert len(pieces) > 5
    assert "".join(pieces) == whole
    assert json.loads(whole) == ADA_AS_JSON


def test_O6_a_hosted_model_gives_no_reasoning_with_structured_output(api):
    def reasoning(model, **options):
        return api.ask("chat", ADA, model, **options)["choices"][0]["message"]["reasoning_content"]

    assert reasoning(HOSTED, schema=PERSON) is None
    assert reasoning(HOSTED)
    assert reasoning(CURRENT, schema=PERSON)


@with_formats
def test_O7_an_answer_that_breaks_the_schema_is_an_ordinary_reply(api, endpoint):
    impossible = {**PERSON, "properties": {**PERSON["properties"], "age": {"minimum": 9, "maximum": 1, "enum": [5]}}}
    assert api.answer(endpoint, ADA, schema=impossible).keys() == ADA_AS_JSON.keys()


def test_O8_a_cut_off_answer_still_says_stop(api):
    reply = api.ask("chat", ADA, schema=PERSON, limit=5)
    assert (reply["choices"][0]["finish_reason"], reply["usage"]["completion_tokens"]) == ("stop", 5)
    assert text_of(reply) == json.dumps(ADA_AS_JSON)[:20]


def test_the_token_limit_is_named_wherever_O8_does_not_hide_it(api):
    assert api.events("chat", body("chat", ADA, limit=5))[-1]["choices"][0]["finish_reason"] == "length"
    assert api.ask("responses", ADA, limit=5)["incomplete_details"] == {"reason": "max_output_tokens"}
    assert api.ask("messages", ADA, limit=5)["stop_reason"] == "max_tokens"


@pytest.mark.parametrize("model", ALL_MODELS)
def test_O9_responses_supports_and_refuses_what_chat_does(api, model):
    def outcomes(endpoint):
        modes = (spell_format(endpoint, "json_object"), {"schema": PERSON})
        replies = (api.post(endpoint, body(endpoint, ADA, model, **mode)) for mode in modes)
        return [(reply.status_code, reply.json().get("error")) for reply in replies]

    assert outcomes("responses") == outcomes("chat")


@with_formats
def test_E1_a_model_that_takes_neither_mode(api, endpoint):
    for mode in (spell_format(endpoint, "json_object"), {"schema": PERSON}):
        refusal = api.refusal(endpoint, body(endpoint, ADA, NO_FORMAT, **mode))
        assert refusal == (400, f"{NO_FORMAT} does not accept response_format")


@with_formats
def test_E2_a_model_that_takes_only_json_object(api, endpoint):
    refusal = api.refusal(endpoint, body(endpoint, ADA, OBJECT_ONLY, schema=PERSON))
    assert refusal == (400, f"{OBJECT_ONLY} does not accept response_format json_schema; use json_object")
    assert api.answer(endpoint, ADA, OBJECT_ONLY, **spell_format(endpoint, "json_object"))["city"] == "London"


@everywhere
def test_E3_an_unknown_model(api, endpoint):
    assert api.refusal(endpoint, body(endpoint, ADA, "shannon-99")) == (400, "unknown model: shannon-99")


@pytest.mark.parametrize(
    ("endpoint", "wrong"),
    [
        ("chat", {"response_format": "json_object"}),
        ("chat", {"response_format": {"json_schema": {"schema": PERSON}}}),
        ("responses", {"text": {"format": {"schema": PERSON}}}),
        *((endpoint, {"tools": {"name": "a"}}) for endpoint in ENDPOINTS),
        *((endpoint, {"temperature": "0.2"}) for endpoint in ENDPOINTS),
        *((endpoint, {"stream": "yes"}) for endpoint in ENDPOINTS),
    ],
)
def test_E4_a_field_of_the_wrong_type(api, endpoint, wrong):
    status, message = api.refusal(endpoint, body(endpoint, ADA) | wrong)
    assert status == 422
    assert message.startswith("Failed to deserialize the JSON body into the target type: ")
    assert next(iter(wrong)) in message


def test_E5_a_body_over_32_MiB(api):
    request = json.dumps(body("chat", ADA)).encode()
    assert api.http.post(PATHS["chat"], content=request.ljust(32 << 20)).status_code == 200
    response = api.http.post(PATHS["chat"], content=request.ljust((32 << 20) + 1))
    assert (response.status_code, response.json()["error"]["code"]) == (413, "request_too_large")
    assert response.json()["error"]["message"].startswith("Failed to buffer the request body: ")


@pytest.mark.parametrize("content", [b"", b"{", b"\xff", b"[]", b'{"model": 1e999}', b"[" * 5000])
def test_a_body_that_is_no_request_gets_an_error_in_json(api, content):
    response = api.http.post(PATHS["chat"], content=content)
    assert response.status_code in (400, 422)
    assert response.json()["error"]["message"].startswith("Failed to ")


def test_messages_has_its_own_error_envelope(api):
    assert api.post("messages", body("messages", ADA, "none")).json()["type"] == "error"


@pytest.mark.parametrize("headers", [{}, {"authorization": "Bearer anything"}, {"x-api-key": "anything"}])
def test_any_key_or_none_is_taken_and_replies_are_marked_as_simulated(api, headers):
    response = api.http.post(PATHS["chat"], json=body("chat", ADA), headers=headers)
    assert (response.status_code, response.headers["x-sandbox"]) == (200, "simulated")
