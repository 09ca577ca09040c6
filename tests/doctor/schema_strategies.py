"""Seeded random schemas over a small alphabet, so that random values often satisfy them."""

import json

from schemalab.schema.validation import Validator
from schemalab.schema.vocabulary import KNOWN
from schemalab.schema.walk import walk

NAMES = ["a", "b", "title", "const"]
SCALARS = [None, True, 0, 1, 2, 5, 2.5, "", "a", "abc", "x1"]
JUNK = [
    *SCALARS,
    *(False, -1, 1e300, 10**30, "#", "#/properties", "#/properties/a", "#x", "(", "object", "a b", "http://["),
    *([], {}, [None], [True, False], ["a", "a"], ["object", "array"], [[]], [{}], [{"$ref": "#"}]),
    *({"a": 1}, {"a": False}, {"a": ["b"]}, {"(": {}}, {"a": {"required": True}}, {"type": "string"}, {"$ref": "#"}),
]


def random_schema(rng):
    """Definitions refer only to earlier ones, except that `Tree` holds itself."""
    definitions = {}
    for name in ("A", "B"):
        definitions[name] = _node(rng, 1, [f"#/$defs/{known}" for known in definitions])
    definitions["Tree"] = {"type": "object", "properties": {"a": {"$ref": "#/$defs/Tree"}, "b": _node(rng, 0, [])}}
    references = ["#/$defs/A", "#/$defs/B", "#/$defs/Tree"]
    root = _object(rng, 2, references) if rng.random() < 0.7 else _node(rng, 2, references)
    return root | {"$defs": definitions} if "$ref" in json.dumps(root) else root


def _maybe(rng, **keywords):
    return {keyword: value for keyword, value in keywords.items() if rng.random() < 0.3}


def _object(rng, depth, references):
    fields = {name: _node(rng, depth - 1, references) for name in rng.sample(NAMES, rng.randint(1, 3))}
    required = [name for name in fields if rng.random() < 0.5]
    others = rng.choice([False, False, True, {"type": "integer"}])
    return {"type": "object", "properties": fields, "required": required} | _maybe(rng, additionalProperties=others)


def _node(rng, depth, references):
    def below():
        return _node(rng, depth - 1, references)

    kinds = [
        lambda: {"type": "integer"} | _maybe(rng, exclusiveMinimum=0, maximum=5, multipleOf=2),
        lambda: {"type": "number"} | _maybe(rng, exclusiveMaximum=2.5, minimum=1),
        lambda: {"type": "string"} | _maybe(rng, minLength=1, pattern=rng.choice(["^a", r"\d", "^(?!x)"]), title="T"),
        lambda: {"type": rng.sample(["string", "integer", "null", "boolean"], 2)},
        lambda: {"const": rng.choice(SCALARS)},
        lambda: {"enum": rng.sample(SCALARS, 3)},
        lambda: rng.choice([{}, {"type": "object"}, {"type": "array"}]),
    ]
    if references:
        kinds += [lambda: {"$ref": rng.choice(references)} | _maybe(rng, description="D")] * 2
    if depth > 0:
        kinds += [
            lambda: _object(rng, depth, references),
            lambda: _object(rng, depth, references) | {"oneOf": [{"required": ["a"]}, _object(rng, 1, [])]},
            lambda: {"type": "array", "items": below()} | _maybe(rng, uniqueItems=True, minItems=2, maxItems=2),
            lambda: {"type": "array", "prefixItems": [below(), below()]} | _maybe(rng, items=False),
            lambda: {"type": "object", "additionalProperties": below()},
            lambda: {"type": "object", "patternProperties": {"^a": below()}} | _maybe(rng, additionalProperties=False),
            lambda: {rng.choice(["anyOf", "oneOf"]): [below(), below()]},
            lambda: {"allOf": [_object(rng, depth, references), _object(rng, depth, references)]},
            lambda: {"allOf": [below(), below()]},
            lambda: {"type": "integer", "not": below()},
        ]
    return rng.choice(kinds)()


def mangled(rng, schema):
    """A copy with a few keywords, right or wrong, set to values of any kind."""
    schema = json.loads(json.dumps(schema))
    nodes = [node for _, node in walk(schema) if isinstance(node, dict)]
    for node in rng.choices(nodes, k=rng.randint(1, 5)):
        node[rng.choice([*node, *sorted(KNOWN), "minimun", "propertys"])] = json.loads(json.dumps(rng.choice(JUNK)))
    return schema


def random_value(rng, node, root, depth=0):
    """A value that follows the schema more often than not."""
    if isinstance(node, dict) and "JSON-encoded" in node.get("description", "") and "string" in node.get("type", ""):
        return "{}" if "encoded object" in node["description"] else rng.choice(["1", "null", '{"a": [1]}'])
    if not isinstance(node, dict) or depth > 6:
        return rng.choice([None, True, 1, {}, [], {"a": 1}, [1]])
    joined = [*node.get("allOf", ()), *(rng.choice(node[key]) for key in ("anyOf", "oneOf") if key in node)]
    if "$ref" in node:
        joined.append(root if node["$ref"] == "#" else root["$defs"][node["$ref"].rpartition("/")[2]])
    values = [random_value(rng, other, root, depth + 1) for other in joined]
    if not node.keys().isdisjoint(("type", "enum", "const")) or not values:
        values.append(_own_value(rng, node, root, depth))
    if all(isinstance(value, dict) for value in values):
        return {key: member for value in values for key, member in value.items()}
    return values[0]


def _own_value(rng, node, root, depth):
    if "const" in node or "enum" in node:
        return rng.choice(node.get("enum") or [node.get("const")])
    if depth and rng.random() < 0.03:
        return rng.choice([None, 0, 2.5, {}, []])
    kind = rng.choice(node["type"]) if isinstance(node.get("type"), list) else node.get("type")
    if kind == "object":
        fields = dict(zip(["ab"], node.get("patternProperties", {}).values(), strict=False)) | node.get(
            "properties", {}
        )
        fields |= {"z": others} if isinstance(others := node.get("additionalProperties"), dict) else {}
        chosen = [name for name in fields if name in node.get("required", ()) or rng.random() < 0.6]
        value = {name: random_value(rng, fields[name], root, depth + 1) for name in chosen}
        return value | {"key": rng.choice(["ab", "z"])} if "key" in value else value
    if kind == "array":
        members = node.get("prefixItems") or [node.get("items", True)] * rng.randint(0, 2)
        return [random_value(rng, member, root, depth + 1) for member in members]
    fitting = Validator({"type": kind} if kind else {})
    return rng.choice([value for value in SCALARS if fitting.accepts(value)])
