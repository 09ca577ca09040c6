import copy
from random import Random

import jsonschema
import pytest

from schemalab import limits, providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.received import receive
from schemalab.doctor.witness import add_witnesses
from schemalab.text.document import Document
from tests.doctor.schema_strategies import random_schema, random_value

CHAT = providers.target("shannon", "shannon-3", "chat")
EARLIER = providers.target("shannon", "shannon-2-pro", "chat")


def witnesses(schema, target=CHAT, role="output"):
    findings = diagnose(Document.of(schema), target, role=role).findings
    found = add_witnesses(schema, receive(schema, target, role), findings)
    return {finding.pointer: witness for finding, witness in found.items()}


def holding(rule):
    return {"type": "object", "properties": {"qty": rule}, "required": ["qty"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("target", "role"),
    [(CHAT, "output"), (EARLIER, "tool"), (providers.target("llamacpp"), "output")],
    ids=["rewrite", "filter", "llamacpp"],
)
def test_a_second_validator_confirms_both_halves_and_few_losses_go_unproven(target, role):
    losing = proven = 0
    for seed in range(120):
        schema = random_schema(rng := Random(seed))
        before = copy.deepcopy(schema)
        written = jsonschema.Draft202012Validator(schema)
        received = jsonschema.Draft202012Validator(receive(schema, target, role).enforced)
        found = witnesses(schema, target, role)
        for witness in found.values():
            assert received.is_valid(witness.value), seed
            assert not written.is_valid(witness.value), seed
        assert schema == before
        # Blind guessing shows that a witness exists, with no help from the search.
        guesses = (random_value(rng, schema, schema) for _ in range(30))
        if any(received.is_valid(guess) and not written.is_valid(guess) for guess in guesses):
            losing, proven = losing + 1, proven + bool(found)
    assert losing >= 10
    assert proven >= 0.9 * losing


@pytest.mark.parametrize(
    ("rule", "keyword", "asked"),
    [
        ({"type": "integer", "multipleOf": 5}, "multipleOf", "a multiple of 5"),
        ({"type": "number", "exclusiveMinimum": 0}, "exclusiveMinimum", "more than 0"),
        ({"type": "string", "const": "box"}, "const", 'exactly "box"'),
        ({"type": "array", "items": {"type": "integer"}, "uniqueItems": True}, "uniqueItems", "items that all differ"),
        ({"type": "object", "additionalProperties": False}, "additionalProperties", "no other properties"),
        ({"type": "string", "not": {"enum": ["none"]}}, "not", 'anything but {"enum": ["none"]}'),
        ({"oneOf": [{"type": "integer"}, {"type": "number"}]}, "oneOf", "a match with exactly one"),
    ],
)
def test_a_witness_breaks_the_lost_keyword_alone_and_says_so(rule, keyword, asked):
    witness = witnesses(holding(rule))[f"/properties/qty/{keyword}"]
    errors = jsonschema.Draft202012Validator(holding(rule)).iter_errors(witness.value)
    assert [error.validator for error in errors] == [keyword]
    assert witness.sentence.startswith('The model may send {"qty": ')
    assert f"; you asked for {asked}" in witness.sentence


def test_an_answer_too_long_to_quote_is_told_by_its_faulty_part():
    fields = {f"field_{number}": {"type": "integer"} for number in range(40)}
    fields["last"] = {"type": "integer", "multipleOf": 5}
    witness = witnesses({"type": "object", "properties": fields, "required": [*fields]})["/properties/last/multipleOf"]
    assert witness.value.keys() == fields.keys()
    assert witness.sentence == f"The model may send {witness.value['last']} at /last; you asked for a multiple of 5."


def test_a_witness_is_a_whole_answer_without_the_optional_parts():
    schema = holding({"type": "integer", "multipleOf": 5})
    schema["properties"] |= {"id": {"type": "string"}, "note": {"type": "string"}}
    schema["required"].append("id")
    assert witnesses(schema)["/properties/qty/multipleOf"].value.keys() == {"qty", "id"}


@pytest.mark.parametrize(
    "schema",
    [
        holding({"type": "integer", "enum": [5, 10], "multipleOf": 5}),
        holding({"oneOf": [{"type": "integer"}, {"type": "string"}]}),
        holding({"type": "integer"}) | {"$defs": {"Unused": {"type": "integer", "multipleOf": 5}}},
    ],
)
def test_a_loss_that_costs_nothing_has_no_witness(schema):
    assert witnesses(schema) == {}


def test_three_self_references_get_their_witness():
    node = holding({"type": "integer", "multipleOf": 5})
    node["properties"] |= {name: {"$ref": "#/$defs/Node"} for name in "abc"}
    found = witnesses({"$ref": "#/$defs/Node", "$defs": {"Node": node}})
    assert found["/$defs/Node/properties/qty/multipleOf"].value["qty"] % 5


def test_the_search_ends_when_its_time_is_spent(monkeypatch):
    monkeypatch.setattr(limits, "WORK_SECONDS", -1)
    assert witnesses(holding({"type": "integer", "multipleOf": 5})) == {}
