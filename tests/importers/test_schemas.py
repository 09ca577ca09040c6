import json

import pytest

from schemalab.importers.recognise import tools_from
from schemalab.importers.schemas import Unsure, schema_from
from schemalab.text.document import DocumentError
from tests.doctor.asking import STRING, closed, record

PERSON = closed(name=STRING)
WRAPPER = {"name": "person", "strict": False, "schema": PERSON}
TOOL = {"name": "person", "strict": False, "parameters": PERSON}


def test_a_schema_stays_as_it_was_typed():
    text = '{type: "object", // a person\n properties: {name: {type: "string"}}, "x-owner": "me", version: 2}'
    assert schema_from(text).text == text
    assert json.loads(schema_from("type: string", "a.yaml").text) == STRING


@pytest.mark.parametrize(
    "holder",
    [WRAPPER, {"response_format": {"type": "json_schema", "json_schema": WRAPPER}}, TOOL, [{"function": TOOL}]],
)
def test_a_schema_is_taken_out_of_what_holds_it_with_its_name(holder):
    imported = schema_from(json.dumps(holder))
    assert (json.loads(imported.text), imported.name, imported.strict) == (PERSON, "person", False)


@pytest.mark.parametrize(
    "example",
    [{"name": "Ada"}, {"type": "cat", "age": 3}, {"name": "db", "schema": {"tables": 3}}, {"items": [{"sku": "a"}]}],
)
@pytest.mark.parametrize("file", ["", "answer.json"])
def test_an_example_gives_a_schema_whether_pasted_or_opened(example, file):
    assert json.loads(schema_from(json.dumps(example), file).text)["required"] == sorted(example)


@pytest.mark.parametrize(
    "text",
    ['{"title": "Dune", "description": "A novel."}', '{"type": "object", "price": 3}', "404: Not Found", "{}"],
)
def test_where_it_could_be_either_the_user_says(text):
    assert isinstance(schema_from(text), Unsure)
    assert schema_from(text, meant="schema").reading == "Read it as a schema."
    assert schema_from(text, meant="example").reading == "Made a schema from one example answer."


def test_fields_get_an_object_around_them_once_they_are_said_to_be_a_schema():
    text = json.dumps({"name": STRING})
    assert isinstance(schema_from(text), Unsure)
    assert json.loads(schema_from(text, meant="schema").text) == record(name=STRING)


@pytest.mark.parametrize(
    ("text", "cause"), [(json.dumps([TOOL, TOOL]), "2 tools"), (f"{json.dumps(PERSON)}\n" * 2, "2 schemas")]
)
def test_several_schemas_are_not_taken_for_examples(text, cause):
    with pytest.raises(DocumentError, match=cause):
        schema_from(text)


@pytest.mark.parametrize("value", [[{"name": "Ada", "age": 36}], [{"name": "f", "parameters": {"city": "Paris"}}]])
def test_data_is_not_imported_as_tools(value):
    with pytest.raises(DocumentError, match=r"not a tool|must be a JSON Schema"):
        tools_from(json.dumps(value))
