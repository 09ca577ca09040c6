import copy

import pydantic
import pytest

import schemalab

EVEN = {"type": "object", "properties": {"n": {"type": "integer", "multipleOf": 2}}}


class Pet(pydantic.BaseModel):
    name: str
    age: int = 0


class Owner(pydantic.BaseModel):
    pet: Pet


def adopt(owner: Owner, note: str = ""):
    """Record an adoption.

    Args:
        note: Anything else.
    """


def effects(diagnosis):
    return [(finding.effect, finding.pointer) for finding in diagnosis.findings if finding.effect != "note"]


def test_findings_depend_on_provider_model_and_endpoint():
    diagnosis = schemalab.check(EVEN, provider="shannon", model="shannon-3", endpoint="chat")
    assert effects(diagnosis) == [("ignored", "/properties/n/multipleOf")]
    assert diagnosis.received["properties"] == {"n": {"type": "integer"}}
    assert effects(schemalab.check(EVEN, endpoint="responses")) == []
    assert effects(schemalab.check(EVEN, model="Kimi-K3-3BIT-REAP")) == []
    assert schemalab.check(EVEN, "openai").findings[0].effect == "rejected"
    assert "rejected" not in dict(effects(schemalab.check(EVEN, "openai", strict=False)))


def test_lines_are_those_of_the_callers_file(tmp_path):
    (tmp_path / "even.yaml").write_text("# even\ntype: integer\n\nmultipleOf: 2\n")
    findings = schemalab.check(tmp_path / "even.yaml").findings
    assert [finding.line for finding in findings if finding.pointer == "/multipleOf"] == [4]


def test_functions_are_checked_as_tools():
    diagnosis = schemalab.check([adopt], model="shannon-2-pro")
    [tool] = diagnosis.received
    assert (tool["name"], tool["description"]) == ("adopt", "Record an adoption.")
    assert tool["parameters"]["properties"] == {
        "owner": {},
        "note": {"type": "string", "description": "Anything else."},
    }
    assert ("ignored", "/0/parameters/properties/owner/$ref") in effects(diagnosis)


def test_a_fixed_model_is_accepted_and_its_answers_map_back():
    repair = schemalab.fix(Owner, "openai")
    assert repair.fixes
    assert "rejected" not in dict(effects(repair) + effects(schemalab.check(repair.schema, "openai")))
    answer = {"pet": {"name": "Rex", "age": None}}
    assert Owner.model_validate(repair.restore(answer)) == Owner(pet=Pet(name="Rex"))


def test_neither_the_argument_nor_a_later_call_is_changed():
    given = copy.deepcopy(EVEN)
    schemalab.fix(given, "openai")
    schemalab.fix(given, "generic").schema["properties"].clear()
    schemalab.check(given, "generic").received["properties"].clear()
    assert given == EVEN == schemalab.check(given, "generic").received


def test_a_schema_that_unrolls_to_millions_of_nodes_is_folded():
    node = {"type": "object", "properties": {side: {"$ref": "#/$defs/node"} for side in ("left", "right")}}
    assert len(schemalab.check({"$ref": "#/$defs/node", "$defs": {"node": node}})._repr_html_()) < 50_000


@pytest.mark.parametrize("wrong", [{"provider": "nobody"}, {"endpoint": "completions"}, {"role": "input"}])
@pytest.mark.parametrize("function", [schemalab.check, schemalab.fix])
def test_a_wrong_argument_is_named(function, wrong):
    with pytest.raises(schemalab.SchemaLabError, match=next(iter(wrong.values()))):
        function(EVEN, **wrong)


def test_what_remains_for_several_providers_says_whose_it_is():
    dangling = {"type": "object", "properties": {"a": {"$ref": "#/$defs/nothing"}}}
    repair = schemalab.fix(dangling, ["openai", "anthropic"])
    assert {finding.target for finding in repair.findings} == {"openai", "anthropic"}
    assert "· anthropic" in repair._repr_html_()
    assert {finding.target for finding in schemalab.fix(dangling, "openai").findings} == {""}
