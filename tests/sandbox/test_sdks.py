"""The official SDKs. They parse leniently, so the raw replies are also held to their types."""

import json

import anthropic
import openai
import pydantic
import pytest
from anthropic.types import Message, RawMessageStreamEvent
from openai.types import Model
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent

from tests.sandbox.asking import (
    ADA,
    ADA_AS_JSON,
    ALL_MODELS,
    CURRENT,
    EARLIER,
    ENDPOINTS,
    HOSTED,
    NO_FORMAT,
    PARIS_AND_ROME,
    PERSON,
    WEATHER,
    body,
)

TYPES = {
    "chat": (ChatCompletion, ChatCompletionChunk),
    "responses": (Response, ResponseStreamEvent),
    "messages": (Message, RawMessageStreamEvent),
}


class Person(pydantic.BaseModel):
    name: str
    age: int
    city: str


@pytest.fixture(scope="module")
def gpt(sandbox_url):
    with openai.OpenAI(base_url=sandbox_url, api_key="any", max_retries=0) as client:
        yield client


@pytest.fixture(scope="module")
def claude(sandbox_url):
    with anthropic.Anthropic(base_url=sandbox_url.removesuffix("/v1"), api_key="any", max_retries=0) as client:
        yield client


@pytest.mark.parametrize("endpoint", ENDPOINTS)
@pytest.mark.parametrize("model", [CURRENT, EARLIER, HOSTED])
@pytest.mark.parametrize(
    "options", [{}, {"schema": PERSON}, {"limit": 3}, {"tools": [WEATHER]}, {"tools": [WEATHER], "choice": "required"}]
)
def test_replies_and_events_fit_the_sdk_types(api, endpoint, model, options):
    whole, event = map(pydantic.TypeAdapter, TYPES[endpoint])
    request = body(endpoint, PARIS_AND_ROME, model, **options)
    assert whole.validate_python(api.send(endpoint, request)).model == model
    assert len([event.validate_python(each) for each in api.events(endpoint, request)]) > 2


def test_models(gpt, claude):
    assert [Model.model_validate(model.to_dict()).id for model in gpt.models.list()] == ALL_MODELS
    assert gpt.models.retrieve(HOSTED).id == HOSTED
    assert [model.id for model in claude.models.list()] == ALL_MODELS


def test_chat_parses_a_pydantic_model(gpt):
    request = body("chat", ADA, response_format=Person)
    assert gpt.chat.completions.parse(**request).choices[0].message.parsed == Person(**ADA_AS_JSON)
    with gpt.chat.completions.stream(**request) as stream:
        assert sum(event.type == "content.delta" for event in stream) > 5
        assert stream.get_final_completion().choices[0].message.parsed == Person(**ADA_AS_JSON)


def test_responses_parses_a_pydantic_model(gpt):
    request = body("responses", ADA, text_format=Person)
    assert gpt.responses.parse(**request).output_parsed == Person(**ADA_AS_JSON)
    with gpt.responses.stream(**request) as stream:
        assert sum(event.type == "response.output_text.delta" for event in stream) > 5
        assert stream.get_final_response().output_parsed == Person(**ADA_AS_JSON)


def test_a_tool_loop_on_chat(gpt):
    request = body("chat", PARIS_AND_ROME, tools=[WEATHER | {"strict": True}])
    with gpt.chat.completions.stream(**request) as stream:
        message = stream.get_final_completion().choices[0].message
    assert [call.function.parsed_arguments for call in message.tool_calls] == [{"city": "Paris"}, {"city": "Rome"}]
    results = [{"role": "tool", "tool_call_id": call.id, "content": "hail"} for call in message.tool_calls]
    request["messages"] += [message, *results]
    assert gpt.chat.completions.create(**request).choices[0].message.content.count("hail") == 2


def test_a_tool_loop_on_responses(gpt):
    request = body("responses", PARIS_AND_ROME, tools=[WEATHER])
    with gpt.responses.stream(**request) as stream:
        output = stream.get_final_response().output
    calls = [item for item in output if item.type == "function_call"]
    assert [json.loads(call.arguments) for call in calls] == [{"city": "Paris"}, {"city": "Rome"}]
    results = [{"type": "function_call_output", "call_id": call.call_id, "output": "hail"} for call in calls]
    request["input"] += [*output, *results]
    assert gpt.responses.create(**request).output_text.count("hail") == 2


def test_a_tool_loop_on_messages(claude):
    request = body("messages", PARIS_AND_ROME, tools=[WEATHER])
    with claude.messages.stream(**request) as stream:
        message = stream.get_final_message()
    uses = [block for block in message.content if block.type == "tool_use"]
    assert [use.input for use in uses] == [{"city": "Paris"}, {"city": "Rome"}]
    results = [{"type": "tool_result", "tool_use_id": use.id, "content": "hail"} for use in uses]
    request["messages"] += [{"role": "assistant", "content": message.content}, {"role": "user", "content": results}]
    with claude.messages.stream(**request) as stream:
        assert "".join(stream.text_stream) == claude.messages.create(**request).content[-1].text
        assert stream.get_final_text().count("hail") == 2


def test_errors_become_the_sdks_exceptions(gpt, claude):
    with pytest.raises(openai.BadRequestError, match="does not accept response_format"):
        gpt.chat.completions.create(**body("chat", ADA, NO_FORMAT, schema=PERSON))
    with pytest.raises(anthropic.BadRequestError, match="unknown model"):
        claude.messages.create(**body("messages", ADA, "none"))
    with pytest.raises(openai.RateLimitError):
        gpt.responses.create(**body("responses", ADA), extra_headers={"x-sandbox-fault": "rate_limit"})


@pytest.mark.parametrize("endpoint", ENDPOINTS)
def test_an_error_in_mid_stream_is_raised(gpt, claude, endpoint):
    resource = {"chat": gpt.chat.completions, "responses": gpt.responses, "messages": claude.messages}[endpoint]
    stream = resource.create(**body(endpoint, ADA), stream=True, extra_headers={"x-sandbox-fault": "stream_error"})
    with pytest.raises((openai.APIError, anthropic.APIError), match="simulated fault"):
        list(stream)
