import json

import pydantic
import pytest

from benchmarks.strict_checker import strict_faults
from schemalab.doctor.fix import can_fix, fix
from schemalab.doctor.received import receive
from schemalab.schema.validation import Validator
from schemalab.text.document import parse
from tests.doctor.asking import STRING, closed, findings, fixed, record, ref, target_of

INTEGER = {"type": "integer"}
K = "shannon shannon-2-pro"


def meanings(result):
    return [each.meaning for each in result.fixes]


@pytest.mark.parametrize(
    ("before", "after", "meaning"),
    [
        ({"const": "x", "title": "T"}, {"enum": ["x"], "title": "T"}, "keeps"),
        (INTEGER | {"exclusiveMinimum": 0}, INTEGER | {"minimum": 1}, "keeps"),
        (INTEGER | {"exclusiveMaximum": 2.5}, INTEGER | {"maximum": 2}, "keeps"),
        (INTEGER | {"minimum": 0, "exclusiveMinimum": True}, INTEGER | {"minimum": 1}, "keeps"),
        ({"exclusiveMinimum": 0}, {"minimum": 0, "description": "Greater than 0."}, "widens"),
        ({"description": "Boxes.", "multipleOf": 5}, {"description": "Boxes. A multiple of 5."}, "widens"),
        ({"oneOf": [STRING, INTEGER]}, {"anyOf": [STRING, INTEGER]}, "keeps"),
        ({"allOf": [{"minimum": 5}, {"minimum": 1}]}, {"minimum": 5}, "keeps"),
        ({"allOf": [STRING, INTEGER]}, False, "keeps"),
        (
            {"allOf": [record(b=STRING) | {"required": ["b"]}, record(c=STRING) | {"required": ["c"]}]},
            record(b=STRING, c=STRING) | {"required": ["b", "c"]},
            "keeps",
        ),
        ({"minimun": 1}, {"minimum": 1}, "narrows"),
        ({"type": "str"}, STRING, "keeps"),
    ],
)
def test_a_fix_for_shannon_says_what_it_does(before, after, meaning):
    result = fixed(record(a=before), "shannon")
    assert json.dumps(result.value) == json.dumps(record(a=after))
    assert (meanings(result), result.findings) == ([meaning], [])


def test_references_are_inlined_for_the_filter():
    result = fixed(record(a=ref("A") | {"description": "D"}) | {"$defs": {"A": record(b={"const": 1})}}, K, role="tool")
    assert result.value == record(a=record(b={"enum": [1]}) | {"description": "D"})
    assert set(meanings(result)) == {"keeps"}


def test_recursion_is_cut_for_the_filter_and_said_to_widen():
    result = fixed(record(a=ref("A")) | {"$defs": {"A": record(a=ref("A"))}}, K, role="tool")
    assert "$ref" not in json.dumps(result.value)
    assert "widens" in meanings(result)


def test_a_reference_to_the_root_becomes_one_that_shannon_resolves():
    result = fixed(record(a={"$ref": "#"}, b=INTEGER), "shannon")
    enforced = Validator(receive(result.value, target_of("shannon")).enforced)
    assert (enforced.accepts({"a": {"a": {"b": 1}}}), enforced.accepts({"a": {"a": {"b": "x"}}})) == (True, False)


PAIRS = [{"key": "x", "value": 1}]


@pytest.mark.parametrize(
    ("schema", "answer", "original"),
    [
        (record(a=STRING, b=STRING), {"a": None, "b": "x"}, {"b": "x"}),
        (record(a={"type": ["string", "null"]}), {"a": None}, {"a": None}),
        (record(a={"enum": ["x"]}, b=ref("B")) | {"$defs": {"B": STRING}}, {"a": None, "b": None}, {}),
        ({"type": "array", "items": record(a=STRING)}, {"value": [{"a": None}]}, [{}]),
        ({"anyOf": [STRING, INTEGER]}, {"value": 1}, 1),
        (closed(a={"type": "object", "additionalProperties": INTEGER}), {"a": PAIRS}, {"a": {"x": 1}}),
        (
            closed(a=STRING) | {"additionalProperties": INTEGER},
            {"a": "y", "additional_properties": PAIRS},
            {"a": "y", "x": 1},
        ),
        (closed(a={}), {"a": "[1]"}, {"a": [1]}),
        (record(a={}), {"a": "null"}, {"a": None}),
        (closed(a={"type": "object"}), {"a": '{"x": 1}'}, {"a": {"x": 1}}),
        (closed(a={"type": "array"}), {"a": ["1", '"x"']}, {"a": [1, "x"]}),
        (record(a={"$ref": "#"}, b=STRING), {"a": {"a": None, "b": "x"}, "b": None}, {"a": {"b": "x"}}),
        (closed(a={"oneOf": [closed(b=STRING), record(c=STRING)]}), {"a": {"c": None}}, {"a": {}}),
    ],
)
def test_a_strict_answer_maps_back_to_the_shape_as_written(schema, answer, original):
    result = fixed(schema, "openai")
    assert strict_faults(result.value) == set()
    assert Validator(result.value).accepts(answer)
    assert result.restore(answer) == original
    assert Validator(schema).accepts(original)


def test_an_answer_that_does_not_fit_is_left_for_the_verdict():
    assert fixed(closed(a={"type": "object"}), "openai").restore({"a": "{oops"}) == {"a": "{oops"}


def test_a_fix_with_two_effects_states_both():
    result = fixed(closed(a={"type": "array", "prefixItems": [STRING, INTEGER]}), "openai")
    assert meanings(result) == ["widens", "narrows"]


def test_what_every_branch_requires_stays_required():
    schema = record(a=STRING, b=STRING, c=STRING) | {"oneOf": [{"required": ["a", "b"]}, {"required": ["a", "c"]}]}
    types = [each["type"] for each in fixed(schema, "openai").value["properties"].values()]
    assert types == ["string", ["string", "null"], ["string", "null"]]


def test_one_finding_is_fixed_alone():
    schema = record(a={"const": 1}, b={"const": 2})
    result = fixed(schema, "shannon", only=findings(schema, "shannon")[1])
    assert result.value == record(a={"const": 1}, b={"enum": [2]})
    assert [left.pointer for left in result.findings] == ["/properties/a/const"]


def test_what_has_no_remedy_remains():
    result = fixed(closed(a=ref("Missing")), "openai")
    assert (result.fixes, [(left.rule, can_fix(left)) for left in result.findings]) == ([], [("dangling-ref", False)])


def test_a_wrapper_is_taken_off():
    assert fixed({"type": "json_schema", "json_schema": {"name": "n", "schema": STRING}}, "shannon").value == STRING


def test_a_dropped_duplicate_key_is_reported():
    result = fix(parse('{"title": "A",\n"title": "B"}'), target_of("shannon"))
    assert (result.value, [each.rule for each in result.fixes]) == ({"title": "B"}, ["duplicate-key"])


def test_a_tool_list_keeps_its_spelling_and_calls_map_back():
    schema = record(größe=STRING, grüße=STRING) | {"required": ["größe"]}
    result = fixed({"tools": [{"name": "a.b", "inputSchema": schema, "title": "T"}]}, "anthropic")
    renamed = record(gr__e=STRING, gr__e_2=STRING) | {"required": ["gr__e"]}
    assert result.value == {"tools": [{"name": "a_b", "inputSchema": renamed, "title": "T"}]}
    assert result.renamed_tools == {"a_b": "a.b"}
    assert result.restore({"gr__e_2": "x"}, "a_b") == {"grüße": "x"}


class Address(pydantic.BaseModel):
    city: str = pydantic.Field(min_length=1)


class Person(pydantic.BaseModel):
    home: Address = pydantic.Field(description="Where they live.")
    work: Address | None = None
    age: int = pydantic.Field(0, gt=-1)
    scores: dict[str, float]
    place: tuple[float, float]


def test_pydantic_output_becomes_strict_and_its_model_reads_the_restored_answer():
    result = fixed(Person.model_json_schema(), "openai")
    answer = {"home": {"city": "Oslo"}, "work": None, "age": None, "scores": PAIRS, "place": [1, 2]}
    assert (strict_faults(result.value), Validator(result.value).accepts(answer)) == (set(), True)
    assert Person(**result.restore(answer)) == Person(home=Address(city="Oslo"), scores={"x": 1}, place=(1, 2))


def test_zod_output_becomes_strict():
    schema = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "$ref": "#/definitions/Trip",
        "definitions": {
            "Trip": closed(
                start=closed(city=STRING),
                end={"$ref": "#/definitions/Trip/properties/start"},
                note={"anyOf": [{"not": {}}, STRING]},
                tags={"type": "object", "propertyNames": STRING, "additionalProperties": INTEGER},
            )
        },
    }
    result = fixed(schema, "openai")
    answer = {"start": {"city": "Oslo"}, "end": {"city": "Rome"}, "note": "x", "tags": PAIRS}
    assert (strict_faults(result.value), Validator(result.value).accepts(answer)) == (set(), True)
    assert result.value["properties"]["note"] == {"anyOf": [STRING]}
    assert Validator(schema).accepts(result.restore(answer))
