"""No front gives a green verdict, or exit status 0, for what was not checked or did not pass."""

import json
from decimal import Decimal

import pytest
from click.testing import CliRunner
from pydantic import BaseModel, Field, field_validator

import schemalab
from schemalab import providers
from schemalab.cli import main
from schemalab.doctor.subjects import tools_in
from schemalab.schema.recognise import why_no_schema
from schemalab.session import fixing
from schemalab.session.drafts import SchemaDraft
from schemalab.text.document import parse
from tests.doctor.asking import STRING, closed
from tests.servers import completion, serve
from tests.shared_data import data_files, data_path, json_lines

PERSON = closed(name=STRING)
ADA = '{"name": "Ada"}'
NOT_SCHEMAS = {
    "example": '{"name": "Ada", "age": 36}',
    "example with keywords": '{"id": "7", "title": "Dune", "description": "A novel."}',
    "example with items": '{"id": "7", "items": [{"sku": "a", "qty": 1}]}',
    "example with a format": '{"file": "a.pdf", "format": "pdf", "required": ["a"]}',
    "example with a near keyword": '{"item": {"sku": "a"}}',
    "examples": '[{"name": "Ada", "age": 36}]',
    "examples with a name alone": '[{"name": "Ada"}]',
    "examples with a type alone": '[{"type": "cat"}, {"type": "sports_car", "name": "Zoe"}]',
    "examples with a description": '[{"name": "Widget", "description": "A thing."}]',
    "nested examples": '[{"address": {"city": "Bern"}}]',
    "fields alone": json.dumps(PERSON["properties"]),
    "wrapper": json.dumps({"name": "p", "strict": True, "schema": PERSON}),
    "response format": json.dumps({"type": "json_schema", "json_schema": {"name": "p", "schema": PERSON}}),
    "failed download": "404: Not Found",
    "error body": '{"error": {"message": "No such file", "type": "string"}}',
    "package.json": '{"name": "a", "version": "1.0.0", "description": "An app", "dependencies": {}}',
    "module's package.json": '{"name": "a", "type": "module", "dependencies": {"zod": "^4"}}',
    "tsconfig.json": '{"$schema": "https://json.schemastore.org/tsconfig", "compilerOptions": {}}',
    "OpenAPI": json.dumps({"openapi": "3.1.0", "components": {"schemas": {"P": PERSON}}}),
    "null": "null",
}


def run(*arguments, text):
    return CliRunner().invoke(main, [*arguments, "-"], input=text, catch_exceptions=False)


def replying(payload):
    return serve(lambda handler: handler.reply(payload))


def lab_at(server, **settings):
    return schemalab.connect(server.url, model="m", stream=False, **settings)


def request_for(schema):
    wanted = {"type": "json_schema", "json_schema": {"name": "p", "schema": schema}}
    return json.dumps({"model": "m", "messages": [{"role": "user", "content": "Hi"}], "response_format": wanted})


@pytest.mark.parametrize("kind", NOT_SCHEMAS)
def test_no_verdict_comes_from_what_is_not_a_schema(kind):
    text = NOT_SCHEMAS[kind]
    verdict = schemalab.validate(text, ADA)
    assert (verdict.kind, "is not one" in verdict.detail) == ("unchecked", True)
    assert [run("check", "--provider", name, text=text).exit_code for name in ("shannon", "generic")] == [1, 1]
    fixed = run("fix", "--json", "--provider", "openai", text=text)
    schema = json.loads(fixed.stdout)["schema"]
    if kind in ("wrapper", "response format"):
        assert (fixed.exit_code, schema) == (0, PERSON)
    else:
        assert (fixed.exit_code, json.loads(fixed.stdout)["fixes"]) == (1, [])
        with replying(completion(ADA)) as server:
            assert run("send", "--base-url", server.url, text=request_for(schema)).exit_code == 1
    with replying(completion(ADA)) as server:
        assert lab_at(server).ask("Hi", text).verdict.kind == "unchecked"
        with pytest.raises(schemalab.SchemaLabError, match="not a JSON Schema"):
            lab_at(server).compare("Hi", text)
        assert len(server.requests) == 1


@pytest.mark.parametrize(
    "text",
    [
        '[{"name": "get_time", "description": "The time."}]',
        '[{"type": "function", "function": {"name": "Ping"}}]',
        '[{"type": "web_search"}]',
        '{"tools": [{"name": "ping"}]}',
    ],
)
def test_tools_without_a_schema_are_still_tools(text):
    assert "not a JSON Schema" not in run("check", "--provider", "generic", text=text).output
    assert tools_in(parse(text), None)


def test_no_real_schema_is_taken_for_something_else():
    schemas = [line["schema"] for line in json_lines("schemas.jsonl")]
    for name in data_files("json-schema-test-suite/tests/*/*.json"):
        cases = [case["schema"] for case in json.loads(data_path(name).read_bytes())]
        schemas += [{key: case[key] for key in case if key != "$schema"} for case in cases if isinstance(case, dict)]
    assert [schema for schema in schemas if why_no_schema(schema)] == []


class Order(BaseModel):
    code: str
    price: Decimal = Field(max_digits=4)

    @field_validator("code")
    @classmethod
    def is_capitals(cls, code):
        if code == "bug":
            raise KeyError(code)
        if not code.isupper():
            raise ValueError("must be in capitals")
        return code


@pytest.mark.parametrize(
    ("answer", "place"),
    [
        ({"code": "a", "price": 1}, "/code"),
        ({"code": "A", "price": 123456}, "/price"),
        ({"code": "bug", "price": 1}, ""),
    ],
)
def test_what_the_users_model_refuses_is_invalid(answer, place):
    text = json.dumps(answer)
    assert [problem.pointer for problem in schemalab.validate(Order, text).problems] == [place]
    with replying(completion(text)) as server:
        lab = lab_at(server)
        for given in (lab.ask("Hi", Order), lab.conversation("Hi", schema=Order).step()):
            assert (given.verdict.kind, given.value) == ("invalid", answer)
            with pytest.raises(schemalab.SchemaLabError):
                given.parse()
        assert list(schemalab.pass_rates(lab.compare("Hi", Order, repeats=1))["valid"]) == [0, 0, 0]
    with replying(calling("answer", answer)) as server:
        assert list(schemalab.pass_rates(lab_at(server).compare("Hi", Order, modes="tool", repeats=1))["valid"]) == [0]


def calling(name, arguments, stop="tool_calls"):
    return completion(
        None, stop, tool_calls=[{"id": "1", "function": {"name": name, "arguments": json.dumps(arguments)}}]
    )


@pytest.mark.parametrize(
    ("code", "stop", "kind", "runs"),
    [
        ("A", "tool_calls", "calls", 1),
        ("a", "tool_calls", "bad_calls", 0),
        ("A", "schema_enforcement_failed", "failed", 0),
        ("A", "pause_turn", "unfinished", 0),
        ("A", "content_filter", "refused", 0),
    ],
)
def test_a_tool_runs_only_for_a_sound_call_in_a_whole_reply(code, stop, kind, runs):
    placed = []

    def place(order: Order) -> str:
        placed.append(order)
        return "Done."

    with replying(calling("place", {"order": {"code": code, "price": 1}}, stop)) as server:
        chat = lab_at(server).conversation("Hi", [place])
        assert chat.step().verdict.kind == kind
        chat.step()
    assert len(placed) == runs


def test_every_choice_is_shown_and_judged():
    both = [completion(text)["choices"][0] | {"index": index} for index, text in enumerate([ADA, "Sure thing!"])]
    with replying({"choices": both}) as server:
        printed = run("send", "--base-url", server.url, text=request_for(PERSON))
        line = json.loads(run("send", "--json", "--base-url", server.url, text=request_for(PERSON)).stdout)
        answer = lab_at(server, extra={"n": 2}).ask("Hi", PERSON)
    assert (printed.exit_code, printed.stdout) == (1, f"{ADA}\nSure thing!\n")
    assert ([each["text"] for each in line["choices"]], line["verdict"]["valid"]) == ([ADA, "Sure thing!"], False)
    assert [(each.text, each.verdict.kind) for each in answer.choices] == [(ADA, "valid"), ("Sure thing!", "not_json")]
    assert "Choice 2: Not JSON" in answer._repr_html_()


def test_commentary_is_shown_and_is_no_part_of_the_answer():
    said = (("commentary", "Let me look."), ("final_answer", ADA))
    output = [
        {"type": "message", "role": "assistant", "phase": phase, "content": [{"type": "output_text", "text": text}]}
        for phase, text in said
    ]
    with replying({"object": "response", "status": "completed", "output": output}) as server:
        answer = lab_at(server, endpoint="responses").ask("Hi", PERSON)
    assert (answer.verdict.kind, answer.text, "Let me look." in answer._repr_html_()) == ("valid", ADA, True)


def test_replay_exits_1_for_a_reply_that_failed():
    codes = [
        run("replay", text=json.dumps(completion(ADA, stop))).exit_code for stop in ("stop", "error", "pause_turn")
    ]
    assert codes == [0, 1, 1]


def test_the_app_judges_two_pairs_of_one_key_invalid():
    draft = SchemaDraft("json_schema", text=json.dumps(closed(m={"additionalProperties": STRING})))
    steps = [fixing.propose(draft, providers.target("openai")).step]
    verdict = fixing.judge_by_original(steps, {"m": [{"key": "a", "value": "1"}, {"key": "a", "value": "2"}]})
    assert (verdict.kind, verdict.fault) == ("invalid", '/m: The key "a" is given more than once')
