import asyncio
import datetime
import functools
import json

import pydantic
import pytest

import schemalab
from schemalab import SchemaLabError, providers
from tests.servers import completion, serve

DEFINITION = {"name": "lookup", "parameters": {"type": "object"}}


class Trip(pydantic.BaseModel):
    day: datetime.date


@functools.cache
def get_weather(city: str) -> dict:
    """Get the current weather in a city."""
    return {"temperature": len(city)}


def calling(*calls):
    made = [{"id": f"c{n}", "function": {"name": name, "arguments": text}} for n, (name, text) in enumerate(calls)]
    return completion(tool_calls=made)


def scripted(*replies):
    def respond(handler):
        reply = replies[min(len(handler.server.requests), len(replies)) - 1]
        handler.reply(reply, 429 if "error" in reply else 200)

    return serve(respond)


def results_in(request):
    return [message["content"] for message in json.loads(request.body)["messages"] if message["role"] == "tool"]


@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
def test_parallel_calls_are_answered_by_hand_or_by_the_function(endpoint):
    chat = schemalab.connect(endpoint=endpoint).conversation("What is the weather in Paris and Rome?", [get_weather])
    chat.step()
    assert [call["arguments"] for call in chat.calls] == [{"city": "Paris"}, {"city": "Rome"}]
    text = chat.step([{"temperature": -40}, None]).text
    assert ("temperature -40" in text, "temperature 4" in text, chat.calls) == (True, True, [])
    with pytest.raises(SchemaLabError, match="Add a message"):
        chat.step()
    assert chat.step(message="And the weather in Oslo?").calls[0]["arguments"] == {"city": "Oslo"}
    assert len(chat.rounds) == 3


def test_functions_get_their_hinted_types_and_may_be_async_inside_a_running_loop():
    async def book(trip: Trip, nights: int = 1):
        return Trip(day=trip.day + datetime.timedelta(nights))

    async def cell(url):
        return schemalab.connect(url).conversation("Go", [book], schema=Trip).run()

    with scripted(calling(("book", '{"trip": {"day": "2030-01-31"}}')), completion('{"day": "2030-02-01"}')) as server:
        assert asyncio.run(cell(server.url)).parse().day.month == 2
    assert results_in(server.requests[1]) == ['{"day":"2030-02-01"}']


def test_an_invalid_call_is_never_run_and_rounds_are_bounded():
    with scripted(calling(("get_weather", '{"city": 1}'), ("get_weather", '{"ci'), ("exec", "{}"))) as server:
        answer = schemalab.connect(server.url).conversation("Go", [get_weather]).run(max_rounds=2)
    assert (len(server.requests), answer.verdict.kind) == (2, "bad_calls")
    for result, words in zip(results_in(server.requests[1]), ("/city", "do not parse", "Unknown tool"), strict=True):
        assert words in json.loads(result)["error"]


def test_a_failed_round_loses_nothing_and_runs_no_function_twice():
    paid = []

    def pay(amount: int):
        paid.append(amount)

    with scripted(calling(("pay", '{"amount": 5}')), {"error": {"message": "wait"}}, completion("Done")) as server:
        chat = schemalab.connect(server.url).conversation("Go", [pay])
        assert (chat.run().verdict.kind, len(chat.rounds), len(chat.calls)) == ("unavailable", 1, 1)
        assert chat.step().text == "Done"
    assert (paid, server.requests[1].body) == ([5], server.requests[2].body)


def test_a_definition_needs_a_result_and_tool_choice_holds_for_one_round():
    with scripted(calling(("lookup", "{}")), completion("Done")) as server:
        chat = schemalab.connect(server.url).conversation("Go", [DEFINITION])
        chat.step(tool_choice="lookup")
        for results, message in ((None, "needs a result"), ("x", "a list"), (["a", "b"], "one entry")):
            with pytest.raises(SchemaLabError, match=message):
                chat.step(results)
        chat.step([TimeoutError("too slow")])
    assert ["tool_choice" in json.loads(request.body) for request in server.requests] == [True, False]
    assert results_in(server.requests[1]) == ['{"error":"too slow"}']


def test_a_conversation_goes_on_after_an_answer_that_travelled_as_a_tool():
    chat = schemalab.connect(model="Kimi-K3-3BIT-REAP", endpoint="messages").conversation("2030-01-31", schema=Trip)
    assert chat.run().parse().day.year == 2030
    assert chat.step(message="No, 2031-05-05.").verdict.kind != "rejected"
    assert "Round 2" in chat._repr_html_()
