"""The command line, Python and the app's drafts all judge, and send, what the SDK's helper makes of a model."""

import json

import pytest
from click.testing import CliRunner

import schemalab
from schemalab import providers
from schemalab.cli import check, fix
from schemalab.session import fixing
from schemalab.session.drafts import SchemaDraft
from tests.doctor.helpers.corpus import TROUBLES
from tests.importers.sources.test_pydantic import run
from tests.servers import completion, serve

PERSON = "class Person(BaseModel):\n    name: str\n    age: int = Field(ge=0)\n"
BILL = "from pydantic import BaseModel\n\n\nclass Bill(BaseModel):\n    number: str\n    taxes: dict[str, float]\n"


def command(module, text, *options):
    return CliRunner().invoke(module.command, ["-", *options], text)


def asked(provider, schema, answer, **options):
    with serve(lambda handler: handler.reply(completion(json.dumps(answer)))) as server:
        return schemalab.connect(server.url, provider=provider, stream=False).ask("Go", schema, **options)


def test_check_says_whether_a_helper_took_part():
    through, without = (command(check, PERSON, "--provider", "openai", *more) for more in ([], ["--no-helper"]))
    assert (through.exit_code, "OpenAI's `parse()`" in through.stdout) == (0, True)
    assert (without.exit_code, "the SDK helper is turned off" in without.stdout) == (1, True)
    assert command(check, f"{PERSON}\n# schemalab: no helper\n", "--provider", "openai").exit_code == 1


def test_each_provider_has_its_own_trouble_with_a_map():
    options = [word for name in ("openai", "anthropic", "gemini", "shannon") for word in ("--provider", name)]
    result = json.loads(command(check, BILL, *options, "--json").stdout)
    on_the_map = [each for each in result["findings"] if each["line"] == 6 and each["effect"] != "note"]
    assert {each["target"]: each["rule"] for each in on_the_map if each["target"] != "shannon"} == {
        "openai": "openai.free-form-object",
        "anthropic": "helper.closes-map",
        "gemini": "helper.raises",
    }
    assert {(each["field"], "taxes: list[Tax]" in each["lines"]) for each in on_the_map} == {("Bill.taxes", True)}
    assert (result["helper"]["gemini"], result["helper"]["shannon"]) == ("google-genai's `response_schema`", None)


def test_fix_gives_a_schema_and_the_changed_source():
    result = json.loads(command(fix, BILL, "--provider", "openai", "--json").stdout)
    assert result["schema"]["properties"]["taxes"]["type"] == "array"
    assert [each["field"] for each in result["advice"]] == ["Bill.taxes"]
    assert command(check, result["source"], "--provider", "openai").exit_code == 0
    assert "+    taxes: list[Tax]" in command(fix, BILL, "--provider", "openai").stderr


def test_what_is_sent_is_what_was_judged():
    diagnosis, answer = schemalab.check(PERSON, "openai"), asked("openai", PERSON, {"name": "Ada", "age": 36})
    assert answer.request["response_format"]["json_schema"]["schema"] == diagnosis.sent
    assert (diagnosis.sent["additionalProperties"], answer.helper) == (False, diagnosis.helper)
    plain = asked("openai", PERSON, {}, helper=False)
    assert "additionalProperties" not in plain.request["response_format"]["json_schema"]["schema"]


def test_an_answer_is_judged_by_the_model_as_written():
    content = [{"type": "text", "text": '{"name": "Ada", "age": -1}'}]
    reply = {"type": "message", "role": "assistant", "content": content, "stop_reason": "end_turn"}
    with serve(lambda handler: handler.reply(reply)) as server:
        answer = schemalab.connect(server.url, provider="anthropic", stream=False).ask("Go", PERSON)
    assert answer.request["output_config"]["format"]["schema"]["properties"]["age"]["description"] == "{minimum: 0}"
    assert [(each.keyword, each.line) for each in answer.verdict.problems] == [("minimum", 3)]


def test_ask_takes_a_repair():
    model, vat = run(BILL).Bill, {"key": "vat", "value": 0.2}
    repair = schemalab.fix(model, ["openai", "anthropic"])
    answer = asked("openai", repair, {"number": "1", "taxes": [vat]})
    assert answer.request["response_format"]["json_schema"]["schema"] == repair.schema
    assert answer.parse() == model(number="1", taxes={"vat": 0.2})
    assert asked("openai", repair, {"number": "1", "taxes": [vat, vat]}).verdict.kind == "invalid"


def test_a_repair_is_judged_by_the_rules_that_it_dropped():
    repair = schemalab.fix(PERSON, "anthropic")
    assert [each.keyword for each in asked("openai", repair, {"name": "Ada", "age": -1}).verdict.problems] == [
        "minimum"
    ]


@pytest.mark.parametrize("in_source", [True, False])
def test_a_fix_of_source_can_be_undone_and_only_a_schema_in_its_place_is_mapped_back(in_source):
    draft = SchemaDraft("json_schema", text=BILL)
    fixing.apply(draft, fixing.propose(draft, providers.target("openai"), in_source=in_source).step)
    assert ("list[Tax]" in draft.text, bool(fixing.standing(draft))) == (in_source, not in_source)
    if not in_source:
        verdict = fixing.judge_by_original(draft.fixes, {"number": "1", "taxes": [{"key": "vat", "value": 1}]})
        assert (verdict.valid, verdict.value["taxes"]) == (True, {"vat": 1})
    fixing.undo(draft)
    assert draft.text == BILL


def test_a_class_that_no_file_holds_gets_its_advice_in_words():
    namespace = {"__name__": "cell"}
    exec(BILL, namespace)
    repair, (finding,) = (
        schemalab.fix(namespace["Bill"], "openai"),
        schemalab.check(namespace["Bill"], "openai").findings,
    )
    assert (finding.field, finding.lines, "`key` and a `value`" in finding.fix) == ("Bill.taxes", "", True)
    assert repair.source is None


def test_only_the_true_rejections_of_an_invoice_are_left():
    def rejected(**options):
        found = schemalab.check(f"{TROUBLES}\n# schemalab: Invoice\n", "openai", **options).findings
        return {each.field for each in found if each.effect == "rejected"}

    assert rejected() == {"Invoice.taxes", "Invoice.payment"} < rejected(helper=False)


@pytest.mark.parametrize("hint", ["Annotated[Cat | Dog, Field(discriminator='kind')]", "tuple[Cat, Dog]"])
def test_classes_in_a_part_that_the_helper_raises_on_are_not_called_missing(hint):
    pets = "".join(f"class {name}(BaseModel):\n    kind: Literal['{name}']\n" for name in ("Cat", "Dog"))
    text = f"{pets}class Home(BaseModel):\n    pet: {hint}\n"
    findings = json.loads(command(check, text, "--provider", "gemini", "--json").stdout)["findings"]
    assert [each["rule"] for each in findings if each["effect"] == "rejected"] == ["helper.raises"]


def test_advice_leaves_no_empty_field_behind():
    pets = "".join(f"class {name}(BaseModel):\n    kind: Literal['{name}']\n" for name in ("Cat", "Dog"))
    text = f"{pets}class Home(BaseModel):\n    pet: Annotated[Cat | Dog, Field(discriminator='kind')]\n"
    result = json.loads(command(fix, text, "--provider", "gemini", "--json").stdout)
    assert result["source"].endswith("pet: Cat | Dog\n")
