"""What the simulated model says: believable, seeded, and bound only by the schema that it receives."""

import json

import jsonschema
import pytest

from schemalab.session import examples
from tests.sandbox.asking import (
    ADA,
    ADA_AS_JSON,
    CURRENT,
    EARLIER,
    ENDPOINTS,
    HOSTED,
    PARIS,
    PERSON,
    STOCK,
    WEATHER,
    body,
    called,
    closed,
    text_of,
    with_results,
)


def leaf(title):
    return {"title": title, "sections": []}


ANSWERS = {
    "Person": ADA_AS_JSON,
    "Ticket": {"category": "billing", "priority": "urgent", "email": "sam@example.com", "phone": None},
    "List": {"items": [{"name": n, "quantity": q} for n, q in [("apples", 3), ("lemons", 2), ("eggs", 12)]]},
    "Union": {"amount": 40, "currency": "EUR", "method": {"kind": "card", "ending": "4242"}},
    "Tree": {"talk": {"title": "Structured Output", "sections": [*map(leaf, ["Schemas", "Decoding", "Validation"])]}},
    "Lost rules": {"version": 3, "quantity": 7},
}
ROUNDS = {  # the calls of each round, and words of the last answer
    "One call": ([[("get_weather", {"city": "Paris"})]], "cloudy"),
    "Parallel calls": ([[("get_weather", {"city": "Paris"}), ("get_weather", {"city": "Rome"})]], "Rome"),
    "A chain": (
        [[("find_customer", {"email": "sam@example.com"})], [("list_orders", {"customer_id": "C-1042"})]],
        "7731",
    ),
    "A failing tool": ([[("book_table", {"city": "Lisbon", "guests": 4})]], "failed (The booking service timed out"),
}


@pytest.mark.parametrize("name", examples.output_names())
def test_an_output_example_is_answered_from_its_prompt(api, name):
    draft = examples.output(name)
    messages = [{"role": "system", "content": draft.system}, {"role": "user", "content": draft.prompt}]
    answer = api.answer("chat", "", schema=json.loads(draft.schema.text), messages=messages)
    assert {key: answer[key] for key in ANSWERS[name]} == ANSWERS[name]


@pytest.mark.parametrize("endpoint", ENDPOINTS)
@pytest.mark.parametrize("model", [CURRENT, EARLIER, HOSTED])
@pytest.mark.parametrize("name", examples.tools_names())
def test_a_tools_example_makes_the_intended_calls(api, name, model, endpoint):
    draft, (rounds, words) = examples.tools(name), ROUNDS[name]
    listed = [each.get("function", each) for each in json.loads(draft.text)]
    tools = [{"parameters": each.get("input_schema"), **each} for each in listed]
    request = body(endpoint, draft.prompt, model, tools=tools)
    for calls in rounds:
        reply = api.send(endpoint, request)
        assert called(reply) == calls
        request = with_results(endpoint, request, reply, [draft.saved_results[name] for name, _ in calls])
    reply = api.send(endpoint, request)
    assert called(reply) == []
    assert words in text_of(reply)


@pytest.mark.parametrize(
    ("prompt", "calls"),
    [
        ("Tell me a joke.", []),
        ("Please get me some information.", []),
        ("What is the weather in Paris? Do not use any tools.", []),
        ("weather in paris and rome", [("get_weather", {"city": "Paris"}), ("get_weather", {"city": "Rome"})]),
        ("Oslo weather, please", [("get_weather", {"city": "Oslo"})]),
        ("How is the weather in Ouagadougou?", [("get_weather", {"city": "Ouagadougou"})]),
        ("What does a share of ACME cost?", [("get_stock", {"ticker": "ACME"})]),
    ],
)
def test_auto_calls_the_tools_that_share_meaningful_words_with_the_message(api, prompt, calls):
    assert called(api.ask("chat", prompt, tools=[WEATHER, STOCK])) == calls


def test_after_results_a_schema_is_filled_from_them(api):
    request = body("chat", PARIS, tools=[WEATHER], schema=closed(city="string", temperature="number"))
    following = with_results("chat", request, api.send("chat", request), ['{"temperature": -3.5}'])
    assert json.loads(text_of(api.send("chat", following))) == {"city": "Paris", "temperature": -3.5}


def test_the_same_request_gives_the_same_answer_and_a_seed_another(api):
    def invent(**seed):
        return text_of(api.ask("chat", "Invent a person.", HOSTED, schema=PERSON, **seed))

    assert invent() == invent()
    assert len({invent(seed=seed) for seed in range(6)}) == 6


@pytest.mark.parametrize(
    "rule",
    [
        {"type": "integer", "multipleOf": 5},
        {"type": "string", "const": "v2"},
        {"type": "integer", "exclusiveMinimum": 100},
        {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 2, "uniqueItems": True},
        closed(name="string"),
    ],
)
def test_a_constraint_gets_broken_just_where_it_is_lost(api, rule):
    schema = {"type": "object", "properties": {"value": rule}, "required": ["value"]}
    is_valid = jsonschema.Draft202012Validator(schema).is_valid
    fill = {"name": "fill", "description": "", "parameters": schema}

    def answers(endpoint, model):
        return [api.answer(endpoint, "Invent one.", model, schema=schema, seed=seed) for seed in range(12)]

    def arguments(model):
        return [called(api.ask("chat", "Call fill.", model, tools=[fill], seed=seed))[0][1] for seed in range(12)]

    assert not all(map(is_valid, answers("chat", CURRENT)))
    assert not all(map(is_valid, arguments(EARLIER)))
    assert all(map(is_valid, answers("responses", CURRENT) + answers("chat", HOSTED) + arguments(CURRENT)))


def test_a_slip_changes_one_thing(api):
    schema = json.loads(examples.output("List").schema.text)
    for seed in range(20):
        items = api.answer("chat", examples.output("List").prompt, schema=schema, seed=seed)["items"]
        assert [item["name"] for item in items] == ["apples", "lemons", "eggs"]


def test_json_that_is_only_asked_for_is_sometimes_wrapped(api):
    prompt = f"{ADA} Reply in JSON with the keys name, age and city."
    assert {text_of(api.ask("chat", prompt, seed=seed))[0] for seed in range(30)} == {"{", "`", "H"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "schema",
    [
        True,
        False,
        {"type": "strng", "properties": 3, "required": "a", "items": 4, "enum": 1, "minimum": "x"},
        {"$ref": "#"},
        {"$ref": "#/$defs/missing"},
        {"$ref": "#/$defs/T", "$defs": {"T": closed(**dict.fromkeys("abc", {"$ref": "#/$defs/T"}))}},  # noqa: RUF024
        {"type": "array", "minItems": 10**9, "items": {"type": "string", "minLength": 10**9}},
        {"type": "string", "pattern": "(unclosed"},
    ],
)
@pytest.mark.parametrize("model", [CURRENT, HOSTED])
def test_a_schema_that_cannot_be_met_still_gets_json(api, schema, model):
    text = text_of(api.ask("chat", ADA, model, schema=schema))
    assert json.dumps(json.loads(text), ensure_ascii=False) == text
