import json

import pytest

from schemalab.importers.recognise import tools_from
from schemalab.schema.validation import Validator
from schemalab.text import jsontext
from schemalab.text.document import DocumentError, parse

SHOP = """\
openapi: 3.0.3
paths:
  /shelves/{id}:
    parameters:
      - {name: id, in: path, schema: {type: integer}}
      - {name: limit, in: query, schema: {type: string}}
    put:
      operationId: shelves/update
      summary: Update a shelf
      x-code: |
        def sample(): pass
      parameters:
        - $ref: '#/components/parameters/Limit'
        - {name: id, in: query, schema: {type: string, nullable: true, enum: [no, yes]}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - $ref: other.yaml#/Page
      requestBody:
        required: true
        content:
          application/xml: {schema: {type: string}}
          application/json: {schema: {$ref: '#/components/schemas/Shelf'}}
    delete: {}
components:
  parameters:
    Limit: {name: limit, in: query, description: Most, schema: {type: integer, minimum: 0, exclusiveMinimum: true}}
  schemas:
    Label: {type: string, example: 2020-01-01, xml: {name: l}}
    Shelf:
      type: object
      required: [created, example]
      properties:
        created: {type: string, readOnly: true}
        example: {$ref: '#/components/schemas/Label'}
        below: {type: array, items: {$ref: '#/components/schemas/Shelf'}}
"""


def test_operations_become_tools_that_stand_alone():
    imported = tools_from(SHOP)
    update, delete = imported.tools
    shelf = {
        "type": "object",
        "required": ["example"],
        "properties": {
            "example": {"type": "string", "examples": ["2020-01-01"]},
            "below": {"type": "array", "items": {"$ref": "#/$defs/Shelf"}},
        },
    }
    assert update["parameters"] == {
        "type": "object",
        "properties": {
            "id": {"type": "integer"},
            "limit": {"type": "integer", "description": "Most", "exclusiveMinimum": 0},
            "id_query": {"type": ["string", "null"], "enum": ["no", "yes", None]},
            "body": shelf,
        },
        "required": ["id", "body"],
        "$defs": {"Shelf": shelf},
    }
    assert (imported.kind, update["name"], update["description"]) == (
        "OpenAPI 3.0.3",
        "shelves_update",
        "Update a shelf",
    )
    assert (delete["name"], delete["description"]) == ("delete_shelves_id", "DELETE /shelves/{id}")
    assert all(word in " ".join(imported.notes) for word in ("X-Trace", "other.yaml", "readOnly", "id_query"))
    assert tools_from(json.dumps(parse(SHOP).value)) == imported


def swagger(parameters, definitions, paths=1):
    operations = {f"/p{n}": {"post": {"parameters": parameters}} for n in range(paths)}
    return json.dumps({"swagger": "2.0", "paths": operations, "definitions": definitions})


def body(name):
    return {"name": "payload", "in": "body", "schema": {"$ref": f"#/definitions/{name}"}}


def test_swagger_parameters_carry_their_own_keywords():
    tags = {"name": "tags", "in": "query", "type": "array", "items": {"type": "string"}, "collectionFormat": "csv"}
    photo = {"name": "photo", "in": "formData", "type": "file", "required": True}
    [tool] = tools_from(swagger([tags, photo, body("Pet")], {"Pet": {"type": "object", "x-nullable": True}})).tools
    assert tool["parameters"]["properties"] == {
        "tags": {"type": "array", "items": {"type": "string"}},
        "photo": {"type": "string", "format": "binary"},
        "body": {"type": ["object", "null"]},
    }


def test_references_that_would_balloon_stay_in_defs_and_the_list_stays_within_its_limit():
    definitions = {
        f"D{n}": {"properties": {key: {"$ref": f"#/definitions/D{n + 1}"} for key in "ab"}} for n in range(300)
    }
    imported = tools_from(swagger([body("D0")], definitions | {"D300": {"type": "integer"}}, paths=100))
    assert "left out: a tool list has a limit of 2 MB" in imported.notes[0]
    parameters = parse(jsontext.pretty(imported.tools)).value[0]["parameters"]
    assert len(parameters["$defs"]) == 301
    assert Validator(parameters).accepts({"body": {"a": {}}})


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ("info: {}", "no paths"),
        ("paths:\n  /a:\n    get:\n      parameters: {a: 1}", "line 5: parameters must be a list"),
        ("paths:\n  /a:\n    get:\n      parameters:\n        - name: a", "line 6: a parameter needs"),
        ("paths:\n  /a:\n    get: 3", "line 4: expected an object"),
        ("paths:\n  /a: {$ref: '#/paths/~1a'}", "line 3: this reference leads back"),
    ],
)
def test_a_fault_has_its_line(rest, message):
    with pytest.raises(DocumentError, match=message):
        tools_from(f"openapi: 3.1.0\n{rest}")


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


PARTS = {
    "Id": {"type": "integer", "readOnly": True},
    "Base": {"properties": {"id": {"allOf": [ref("Id")]}, "name": {"type": "string"}}},
    "Needs": {"required": ["id", "name"], "properties": {"id": {"minimum": 1}}},
    "Node": {"allOf": [ref("Base"), ref("Needs"), {"properties": {"next": ref("Node")}}]},
}


def body_tool(**properties):
    content = {"application/json": {"schema": {"properties": properties}}}
    paths = {"/a": {"post": {"requestBody": {"content": content}}}}
    text = json.dumps({"openapi": "3.0.3", "paths": paths, "components": {"schemas": PARTS}})
    return tools_from(text).tools[0]["parameters"]


@pytest.mark.parametrize(
    "schema",
    [
        {"allOf": [ref("Base"), {"required": ["id", "name"]}]},
        {"allOf": [{"allOf": [ref("Needs")]}, {"allOf": [ref("Base")]}]},
        {"allOf": [ref("Base")], "required": ["id", "name"], "nullable": True},
        {**ref("Base"), "required": ["id", "name"]},
        {"allOf": [ref("Base")], "oneOf": [ref("Needs")]},
        {"oneOf": [ref("Base")], "required": ["id", "name"]},
        ref("Node"),
    ],
)
def test_a_read_only_property_is_required_by_no_schema_of_its_object(schema):
    text = json.dumps(body_tool(it=schema))
    assert '"id"' not in text
    assert '"required": ["name"]' in text


def test_the_same_name_stays_required_where_it_is_writable():
    other = body_tool(it=ref("Node"), other=ref("Needs"))["properties"]["body"]["properties"]["other"]
    assert other == PARTS["Needs"]
