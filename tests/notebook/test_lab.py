import _thread
import asyncio
import json
import os

import msgspec
import pydantic
import pytest

import schemalab
from schemalab import SchemaLabError, providers
from tests.servers import completion, serve

HOSTED = "Kimi-K3-3BIT-REAP"
KEY = "sk-test-0123456789"
HOSTILE = '<img src=x onerror="alert(1)">'


class Person(pydantic.BaseModel):
    name: str
    age: int


def answering(text):
    return serve(lambda handler: handler.reply(completion(text)))


def test_the_default_is_the_sandbox_with_its_models():
    lab = schemalab.connect()
    assert "simulated" in repr(lab)
    assert lab.models().set_index("model").loc["inkling-W4A16-AUTOROUND-REAP", "json_schema"] == "no (reported)"


@pytest.mark.parametrize("endpoint", providers.load("shannon").endpoints)
def test_ask_takes_a_pydantic_model_inside_a_running_loop_and_writes_nothing(endpoint):
    async def cell():
        return schemalab.connect(model=HOSTED, endpoint=endpoint).ask("Ada Lovelace is 36.", Person)

    answer = asyncio.run(cell())
    assert (answer.verdict.valid, answer.simulated) == (True, True)
    assert answer.parse() == Person(name="Ada Lovelace", age=36) == Person(**answer.value)
    assert not os.path.exists(os.environ["SCHEMALAB_HOME"])


def test_the_request_is_what_was_asked_for_and_an_invalid_answer_is_a_value():
    with answering('{"name": "Ada", "age": "36"}') as server:
        lab = schemalab.connect(server.url, key=KEY, model="m", stream=False)
        answer = lab.using(temperature=0, extra={"top_p": 0.5}).ask("Hi", Person, system="Be brief", strict=False)
        lab.ask("Hi")
    first, second = (json.loads(request.body) for request in server.requests)
    assert answer.request == first
    assert (first["temperature"], first["top_p"], first["messages"][0]["content"]) == (0, 0.5, "Be brief")
    assert first["response_format"]["json_schema"] == {
        "name": "answer",
        "strict": False,
        "schema": Person.model_json_schema(),
    }
    assert second == {"model": "m", "messages": [{"role": "user", "content": "Hi"}]}
    assert [problem.pointer for problem in answer.verdict.problems] == ["/age"]
    with pytest.raises(SchemaLabError, match="/age"):
        answer.parse()
    assert KEY not in repr(vars(lab)) + repr(lab) + repr(vars(answer)) + answer._repr_html_()


def test_a_key_in_the_environment_goes_only_to_a_provider_given_by_name(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with answering("Hi") as server:
        facts, load = msgspec.structs.replace(providers.load("openai"), base_url=server.url), providers.load
        monkeypatch.setattr(providers, "load", lambda name: facts if name == "openai" else load(name))
        schemalab.connect("openai").ask("Hi")
        schemalab.connect(server.url, provider="openai").ask("Hi")
    assert [request.headers["authorization"] for request in server.requests] == [f"Bearer {KEY}", None]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: schemalab.connect("opnai"), "Unknown server"),
        (lambda: schemalab.connect(temperatur=1), "temperatur"),
        (lambda: schemalab.connect(endpoint="completions"), "endpoint"),
        (lambda: schemalab.connect(max_tokens="many"), "max_tokens"),
        (lambda: schemalab.connect().ask(Person), "Expected text"),
        (lambda: schemalab.connect().ask("Hi", "{"), "line 1"),
        (lambda: schemalab.connect().compare("Hi", Person, modes=["schema"]), "json_schema"),
        (lambda: schemalab.connect().compare("\ud800", Person), "surrogate"),
        (lambda: schemalab.connect().compare([], Person), "at least one"),
        (lambda: schemalab.connect().compare("Hi", Person, repeats=200), "limit"),
        (lambda: schemalab.connect().conversation("Hi", [lambda: 1]), "with def"),
        (lambda: schemalab.pass_rates(schemalab.connect().models()), "no column"),
    ],
)
def test_a_mistake_is_named(attempt, message):
    with pytest.raises(SchemaLabError, match=message):
        attempt()


def test_compare_spans_servers_and_its_rates_can_be_regrouped():
    with answering("Sure!") as server:
        models = [HOSTED, schemalab.connect(server.url, model="mine")]
        results = schemalab.connect().compare(["Ada is 36.", "Bo is 7."], Person, models=models, modes="json_schema")
    rates = schemalab.pass_rates(results)[["model", "simulated", "share"]]
    assert (len(results), rates.to_numpy().tolist()) == (20, [[HOSTED, True, 1], ["mine", False, 0]])
    assert schemalab.pass_rates(results, "prompt")["share"].tolist() == [0.5, 0.5]


def interrupting_after(answers):
    def respond(handler):
        if len(handler.server.requests) <= answers:
            return handler.reply(completion("{}"))
        _thread.interrupt_main()
        return handler.await_hang_up()

    return serve(respond)


def test_an_interrupt_hangs_up():
    with interrupting_after(0) as server:
        with pytest.raises(KeyboardInterrupt):
            schemalab.connect(server.url).ask("Hi")
        assert server.hung_up.wait(20)


def test_an_interrupted_comparison_returns_what_finished():
    with interrupting_after(2) as server, pytest.warns(UserWarning, match="2 of 15"):
        assert len(schemalab.connect(server.url).compare("Hi", Person, concurrency=1)) == 2


def test_every_drawing_escapes_what_users_and_models_wrote():
    schema = {"type": "object", "properties": {HOSTILE: {"const": HOSTILE}}, "required": [HOSTILE]}
    call = {"id": HOSTILE, "function": {"name": HOSTILE, "arguments": HOSTILE}}
    reply = completion(HOSTILE, reasoning_content=HOSTILE, tool_calls=[call])
    with serve(lambda handler: handler.reply(reply)) as server:
        lab = schemalab.connect(server.url, model=HOSTILE)
        conversation = lab.conversation(HOSTILE, [{"name": HOSTILE, "parameters": schema}], system=HOSTILE)
        results = [conversation.step(), conversation.step([HOSTILE], message=HOSTILE), conversation]
    results += [schemalab.validate(schema, json.dumps({HOSTILE: 1})), schemalab.check(schema), schemalab.fix(schema)]
    for result in results:
        assert "&lt;img" in result._repr_html_()
        assert "<img" not in result._repr_html_()


def test_a_comparison_does_not_pretend_to_vary_sampling():
    lab = schemalab.connect(temperature=0)
    with pytest.raises(schemalab.SchemaLabError, match="differ only in their sampling"):
        lab.compare("Ada is 36.", Person, models=[lab, lab.using(temperature=1)])
    other = lab.using(model="shannon-2-pro", max_tokens=50)
    with pytest.warns(UserWarning, match="max_tokens of .*shannon-2-pro.* is not used"):
        assert len(lab.compare("Ada is 36.", Person, models=[lab, other], modes="prompt", repeats=1)) == 2
