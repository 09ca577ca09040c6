"""Each kind of fault in a schema, wherever it can stand, with each provider's own way of saying where."""

from itertools import product
from typing import NamedTuple

import pytest

from schemalab.text import pointer
from tests.doctor.request.bodies import OUTPUT_SCHEMA_AT, STRING, Case, closed, output, request, tool, tool_schema_at

INTEGER = {"type": "integer"}
LIST = {"type": "array", "items": STRING}
PAIR = closed(a=STRING, b=STRING)

# A node -> the schema around it, and the node's place in that schema.
PLACEMENTS = {
    "property": lambda node: (closed(first=STRING, x=node), "/properties/x"),
    "nested": lambda node: (closed(first=STRING, items=closed(y=STRING, x=node)), "/properties/items/properties/x"),
    "items": lambda node: (
        closed(rows={"type": "array", "items": closed(x=node)}),
        "/properties/rows/items/properties/x",
    ),
    "union": lambda node: (closed(u={"anyOf": [STRING, closed(x=node)]}), "/properties/u/anyOf/1/properties/x"),
    "$defs": lambda node: (closed(d={"$ref": "#/$defs/D"}) | {"$defs": {"D": closed(x=node)}}, "/$defs/D/properties/x"),
}


class Kind(NamedTuple):
    node: object
    inside: str  # the culprit, from the node
    error: str  # "" where the server says nothing
    needs_strict: bool = True


def not_permitted(node, keyword):
    return Kind(node, f"/{keyword}", f"'{keyword}' is not permitted.")


def unsupported(node, keyword, value):
    error = f"For '{node['type']}' type, property '{keyword}' is not supported"
    return Kind(node | {keyword: value}, f"/{keyword}", error)


def unknown_name(node, keyword, value):
    error = f"Invalid JSON payload received. Unknown name \"{keyword}\" at 'PATH': Cannot find field."
    return Kind(node | {keyword: value}, f"/{keyword}", error, needs_strict=False)


def silent(node, keyword, value):
    return Kind(node | {keyword: value}, f"/{keyword}", "")


REQUIRED = "'required' is required to be supplied and to be an array including every key in properties."
OPEN = {key: value for key, value in PAIR.items() if key != "additionalProperties"}
NOT_2020 = "JSON schema is invalid. It must match JSON Schema draft 2020-12"
KINDS = {
    "openai": [
        Kind(OPEN, "", "'additionalProperties' is required to be supplied and to be false."),
        Kind(PAIR | {"required": ["a"]}, "/properties/b", f"{REQUIRED} Missing 'b'."),
        Kind(PAIR | {"required": ["a", "b", "c"]}, "/required", f"{REQUIRED} Extra required key 'c' supplied."),
        Kind({"type": "array"}, "", "array schema missing items.", needs_strict=False),
        Kind({"type": "array", "prefixItems": [STRING]}, "", "array schema missing items.", needs_strict=False),
        Kind({"description": "Anything."}, "", "schema must have a 'type' key."),
        Kind(STRING | {"format": "uri"}, "/format", "'uri' is not a valid format."),
        Kind(
            STRING | {"pattern": "^(?!a).+$"}, "/pattern", "regex lookaround is not supported. Found at $PATH.pattern."
        ),
        not_permitted({"oneOf": [STRING, INTEGER]}, "oneOf"),
        not_permitted({"allOf": [STRING]}, "allOf"),
        not_permitted(STRING | {"not": {"type": "string", "enum": ["a"]}}, "not"),
        not_permitted(STRING | {"if": STRING, "then": STRING}, "if"),
        not_permitted(PAIR | {"dependentRequired": {"a": ["b"]}}, "dependentRequired"),
        not_permitted(PAIR | {"dependentSchemas": {"a": PAIR}}, "dependentSchemas"),
        not_permitted(PAIR | {"propertyNames": STRING}, "propertyNames"),
        not_permitted(PAIR | {"minProperties": 1}, "minProperties"),
        not_permitted(PAIR | {"unevaluatedProperties": False}, "unevaluatedProperties"),
        not_permitted(LIST | {"uniqueItems": True}, "uniqueItems"),
        not_permitted(LIST | {"contains": STRING}, "contains"),
        not_permitted(STRING | {"contentEncoding": "base64"}, "contentEncoding"),
        Kind({"$ref": "#", "description": "More."}, "/description", "$ref cannot have keywords {'description'}."),
    ],
    "anthropic": [
        Kind({"type": "array", "items": [STRING, STRING]}, "/items", NOT_2020, needs_strict=False),
        Kind(INTEGER | {"exclusiveMinimum": True}, "/exclusiveMinimum", NOT_2020, needs_strict=False),
        Kind({"type": "str"}, "/type", NOT_2020, needs_strict=False),
        Kind(OPEN, "", "For 'object' type, 'additionalProperties' must be explicitly set to false"),
        unsupported(INTEGER, "minimum", 1),
        unsupported({"type": "number"}, "multipleOf", 2),
        unsupported(STRING, "maxLength", 9),
        unsupported(LIST, "maxItems", 3),
        unsupported(LIST, "uniqueItems", True),
        Kind(
            LIST | {"minItems": 2},
            "/minItems",
            "For 'array' type, 'minItems' values other than 0 or 1 are not supported",
        ),
        Kind({"oneOf": [STRING, INTEGER]}, "/oneOf", "Schema type 'oneOf' is not supported"),
        Kind(STRING | {"not": {"const": "a"}}, "/not", "Schema type 'not' is not supported"),
        Kind(
            {"type": ["string", "null"], "enum": ["a", None]},
            "",
            "Invalid schema: Enum value 'a' does not match declared type '['string', 'null']'",
        ),
        Kind({"$ref": "#"}, "/$ref", "Circular reference detected in schema definitions: A -> A."),
        silent(STRING, "format", "iri"),
        silent(STRING, "pattern", r"\bword"),
        silent(STRING, "pattern", r"(a)\1"),
        silent({}, "enum", [{"a": 1}]),
        silent(STRING, "anyOf", [{"const": "a"}, {"const": "b"}]),
    ],
    "gemini": [
        Kind(
            PAIR | {"required": ["c"]},
            "/required",
            "* GenerateContentRequest.PATH.required[0]: property is not defined",
            False,
        ),
        Kind({"type": "array"}, "", "* GenerateContentRequest.PATH.items: missing field.", False),
        Kind(INTEGER | {"enum": [4, 5]}, "/enum", "Invalid value at 'PATH.enum[0]' (TYPE_STRING), 4", False),
        Kind(
            {"type": ["string", "null"]},
            "/type",
            "Unknown name \"type\" at 'PATH': Proto field is not repeating, cannot start list.",
            False,
        ),
        Kind(
            STRING | {"properties": {"a": STRING}},
            "/properties",
            "* GenerateContentRequest.PATH.properties: only allowed for OBJECT type",
            False,
        ),
        unknown_name(STRING, "const", "a"),
        unknown_name(STRING, "examples", ["a"]),
        unknown_name(LIST, "uniqueItems", True),
        unknown_name(PAIR, "propertyNames", STRING),
        unknown_name(INTEGER, "exclusiveMinimum", 0),
    ],
    "vllm": [
        Kind(LIST | {"uniqueItems": True}, "/uniqueItems", 'Grammar error: Unimplemented keys: ["uniqueItems"]'),
        Kind(
            LIST | {"contains": STRING},
            "/contains",
            "The provided JSON schema contains features not supported by xgrammar.",
        ),
        Kind(STRING | {"format": "phone"}, "/format", "Grammar error: Unknown format: phone"),
        silent({}, "minLength", 2),
    ],
    "llamacpp": [
        Kind(STRING | {"pattern": "[a-z]+"}, "/pattern", "Pattern must start with '^' and end with '$'"),
        Kind(STRING | {"minLength": 3000}, "/minLength", "Failed to initialize samplers: failed to parse grammar"),
        Kind(True, "", "Unrecognized schema: true"),
        Kind({"type": "str"}, "/type", 'Unrecognized schema: {"type":"str"}'),
        silent(LIST, "uniqueItems", True),
        silent(INTEGER, "multipleOf", 2),
        silent({"type": "number"}, "maximum", 1),
        silent(STRING, "format", "email"),
        silent(STRING, "pattern", r"^\d+$"),
        silent(STRING, "maxLength", 3000),
    ],
}
CARRIERS = {
    "openai": [*product(("chat", "responses"), ("output", "tool"))],
    "anthropic": [("messages", "output"), ("messages", "tool")],
    "gemini": [("chat", "tool")],
    "vllm": [("chat", "output"), ("responses", "tool")],
    "llamacpp": [("chat", "output"), ("messages", "tool")],
}


def carry(endpoint, role, schema, strict, earlier=None):
    """A request with the schema, and its place. An innocent tool, or `earlier`, comes before it."""
    first = tool(endpoint, "first", earlier, strict)
    if role == "output":
        return request(endpoint, tools=[first], **output(endpoint, schema)), OUTPUT_SCHEMA_AT[endpoint]
    return request(endpoint, tools=[first, tool(endpoint, "second", schema, strict)]), tool_schema_at(endpoint, 1)


def spell(provider, role, error, schema, place):
    """The whole message, as section 7 of the provider rules has it."""
    steps = pointer.split(place)
    if provider == "openai":
        if "$PATH" in error:
            return "Invalid JSON schema: " + error.replace(
                "PATH", "".join(f"[{s}]" if s.isdigit() else f".{s}" for s in steps)
            )
        owner = "response_format 'answer'" if role == "output" else "function 'second'"
        context = tuple(steps[2:] if steps[0] == "$defs" else steps)
        return f"Invalid schema for {owner}: {'' if error.startswith('$ref') else 'In '}context={context}, {error}"
    if provider == "anthropic":
        return f"{'output_config.format.schema' if role == 'output' else 'tools.1.custom.input_schema'}: {error}"
    if provider == "gemini":
        return error.replace("PATH", gemini_path(schema, steps, by_name=error.startswith("*")))
    return (
        f"JSON schema conversion failed:\nJSON schema error at #{place}: {error}" if provider == "llamacpp" else error
    )


def gemini_path(node, steps, by_name):
    path = "tools[0].function_declarations[1].parameters"
    if steps[0] == "$defs":  # a gateway has inlined the definition
        node, steps = closed(d=node["$defs"]["D"]), ["properties", "d", *steps[2:]]
    while steps:
        if steps[0] == "items":
            path, node, steps = f"{path}.items", node["items"], steps[1:]
            continue
        keyword, key, *steps = steps
        if keyword == "anyOf":
            path, node = f"{path}.any_of[{key}]", node[keyword][int(key)]
        else:
            path += f".properties[{key}]" if by_name else f".properties[{list(node[keyword]).index(key)}].value"
            node = node[keyword][key]
    return path


EVERY_KIND = [
    pytest.param(provider, kind, id=f"{provider}-{number}{kind.inside}")
    for provider, kinds in KINDS.items()
    for number, kind in enumerate(kinds)
]


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "kind"), EVERY_KIND)
def test_a_fault_is_found_and_repaired_wherever_it_stands(provider, kind, subtests):
    for (endpoint, role), placement in product(CARRIERS[provider], PLACEMENTS):
        with subtests.test(f"{endpoint} {role} {placement}"):
            schema, place = PLACEMENTS[placement](kind.node)
            body, root = carry(endpoint, role, schema, kind.needs_strict)
            case = Case(provider, endpoint, body)
            said = kind.error and spell(provider, role, kind.error, schema, place)
            for error in {said} if is_only_a_note(provider, said) else {"", said}:
                case.assert_blames(root + place + kind.inside, error)
                assert str(case.assert_repairs(error)).count("'strict': True") == str(body).count("'strict': True")


def is_only_a_note(provider, error):
    """Until the error comes: Gemini's chat endpoint may drop the keywords that it does not know."""
    return provider == "gemini" and "Unknown name" in error and "not repeating" not in error


def says_where(provider, kind):
    return kind.error and provider in ("openai", "anthropic", "gemini") and "$PATH" not in kind.error


@pytest.mark.slow
@pytest.mark.parametrize(("provider", "kind"), [each for each in EVERY_KIND if says_where(*each.values)])
def test_the_error_tells_a_fault_from_its_twin_in_another_tool(provider, kind):
    for (endpoint, role), placement in product(CARRIERS[provider], PLACEMENTS.values()):
        schema, place = placement(kind.node)
        body, root = carry(endpoint, role, schema, kind.needs_strict, earlier=schema)
        error = spell(provider, role, kind.error, schema, place)
        Case(provider, endpoint, body).assert_blames(root + place + kind.inside, error)


@pytest.mark.parametrize("provider", KINDS)
def test_the_error_picks_its_fault_from_among_all_the_others(provider, subtests):
    kinds = [kind for kind in KINDS[provider] if kind.error]
    if provider not in ("openai", "gemini", "llamacpp"):  # with no path, only different words tell faults apart
        kinds = [kind for kind in kinds if kind.error != NOT_2020 and "xgrammar" not in kind.error]
    schema = closed(**{f"field{number}": kind.node for number, kind in enumerate(kinds)})
    endpoint, role = CARRIERS[provider][0]
    body, root = carry(endpoint, role, schema, strict=True)
    case = Case(provider, endpoint, body)
    for number, kind in enumerate(kinds):
        with subtests.test(kind.error):
            place = f"/properties/field{number}"
            case.assert_blames(root + place + kind.inside, spell(provider, role, kind.error, schema, place))


def openai_says(error, schema):
    body = request("chat", **output("chat", schema))
    explanation = Case("openai", "chat", body).explain(f"Invalid schema for response_format 'answer': {error}")
    return explanation.findings[0].pointer.removeprefix(OUTPUT_SCHEMA_AT["chat"])


def test_openai_s_empty_context_may_mean_a_definition():
    schema = closed(earlier=OPEN, d={"$ref": "#/$defs/D"}) | {"$defs": {"D": OPEN}}
    assert openai_says("In context=(), 'additionalProperties' is required to be supplied", schema) == "/$defs/D"


def test_openai_counts_a_type_list_as_branches():
    schema = closed(a=OPEN, b=closed(c=OPEN) | {"type": ["object", "null"]})
    context = ("properties", "b", "type", "0", "properties", "c")
    error = f"In context={context}, 'additionalProperties' is required to be supplied"
    assert openai_says(error, schema) == "/properties/b/properties/c"


def test_openai_blames_the_parent_s_required_for_a_map():
    free = {"type": "object", "additionalProperties": STRING}
    schema = closed(other=free, outer=closed(name=STRING, stock=free))
    place = openai_says(f"In context=('properties', 'outer'), {REQUIRED} Extra required key 'stock' supplied.", schema)
    assert pointer.is_within(place, "/properties/outer/properties/stock")


def nest(levels):
    return closed(inner=nest(levels - 1)) if levels else STRING


def fields(count, node=STRING):
    return closed(**{f"f{number}": node for number in range(count)})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "schema", "inside", "error"),
    [
        ("openai", LIST, "", "schema must be a JSON Schema of 'type: \"object\"', got 'type: \"array\"'."),
        (
            "openai",
            {"anyOf": [PAIR, closed(c=STRING)]},
            "",
            "schema must be a JSON Schema of 'type: \"object\"', got 'type: \"None\"'.",
        ),
        ("openai", PAIR | {"$id": "a b"}, "/$id", "'a b' is not a 'uri-reference'."),
        (
            "openai",
            closed(a=PAIR, b={"$ref": "#/properties/a"}),
            "/properties/b/$ref",
            "In context=('properties', 'b'), reference can only point to definitions defined at the top level",
        ),
        ("openai", nest(11), "/properties/inner" * 10, "11 levels of nesting exceeds limit of 10."),
        ("openai", fields(5001), "", "5001 parameters exceeds limit of 5000."),
        (
            "openai",
            fields(2, INTEGER | {"enum": [*range(600)]}),
            "",
            "Expected at most 1000 enum values in total within a single schema",
        ),
        ("anthropic", LIST, "", "tools.1.custom.input_schema.type: Input should be 'object'"),
        (
            "anthropic",
            PAIR | {"allOf": [PAIR]},
            "/allOf",
            "tools.1.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level",
        ),
        (
            "anthropic",
            closed(**{"a b": STRING}),
            "/properties/a b",
            "tools.1.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'",
        ),
        (
            "anthropic",
            fields(25) | {"required": []},
            "",
            "Schemas contains too many optional parameters (25), which would make grammar compilation inefficient.",
        ),
        (
            "anthropic",
            fields(17, {"type": ["string", "null"]}),
            "",
            "Schemas contains too many parameters with union types (17 parameters)",
        ),
        ("gemini", PAIR | {"required": ["c"]}, "/required", "schema at top-level requires unspecified property 'c'"),
        (
            "gemini",
            PAIR | {"$schema": "http://json-schema.org/draft-07/schema#"},
            "/$schema",
            "Unknown name \"$schema\" at 'tools[0].function_declarations[1].parameters': Cannot find field.",
        ),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_faults_of_a_whole_schema(provider, schema, inside, error):
    endpoint = CARRIERS[provider][0][0]
    body, root = carry(endpoint, "tool", schema, strict=True)
    case = Case(provider, endpoint, body)
    needed = error if is_only_a_note(provider, error) else ""
    case.assert_blames(root + inside, needed)
    case.assert_blames(
        root + inside, f"Invalid schema for function 'second': {error}" if provider == "openai" else error
    )
    case.assert_repairs(needed)


def test_a_note_becomes_the_cause_when_the_error_names_it():
    schema = closed(a=STRING | {"default": "x"}, b=STRING | {"default": "y"})
    case = Case("openai", "chat", request("chat", **output("chat", schema)))
    error = "Invalid schema for response_format 'answer': In context=('properties', 'b'), 'default' is not permitted."
    assert case.repair().changes == []
    assert case.explain(error).findings[0].pointer.endswith("/b/default")
    assert pointer.lookup(case.assert_repairs(error), OUTPUT_SCHEMA_AT["chat"]) == PAIR
