"""How Google's SDKs respell the schemas and declarations that they are given."""

from collections.abc import Callable
from typing import Any

from schemalab.schema.openapi_subset import keyword_for, snake_case
from schemalab.wire.sdk.calls import Signature
from schemalab.wire.sdk.values import Gap, each_of, is_known_text, move, rebuilt, renamed

_NULL = {"type": "null"}


def python_declaration(declaration: Any) -> Any:
    if not isinstance(declaration, dict):
        return declaration
    fields = with_names(declaration, snake_case)
    fields.update({name: _python_schema(fields[name]) for name in ("parameters", "response") if name in fields})
    return fields


def with_names(holder: dict[str, Any], spell: Callable[[str], str]) -> dict[str, Any]:
    """These SDKs leave out a field that is null."""
    kept = (key for key, value in holder.items() if value is not None or isinstance(key, Gap))
    return rebuilt(holder, ((key if isinstance(key, Gap) else renamed(key, spell(key)), holder[key]) for key in kept))


def in_json_spelling(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return _with_children(with_names(schema, keyword_for), "anyOf", in_json_spelling, str.lower)


def _python_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    return _with_children(with_names(schema, snake_case), "any_of", _python_schema)


def _with_children(
    node: dict[str, Any], union: str, convert: Callable[[Any], Any], case: Callable[[str], str] = str.upper
) -> dict[str, Any]:
    if is_known_text(node.get("type")):
        node["type"] = case(node["type"])
    if "items" in node:
        node["items"] = convert(node["items"])
    if union in node:
        node[union] = each_of(node[union], convert)
    if isinstance(fields := node.get("properties"), dict):
        node["properties"] = rebuilt(fields, ((name, convert(field)) for name, field in fields.items()))
    return node


def declaration_of(signature: Signature) -> dict[str, Any]:
    declaration: dict[str, Any] = {"name": signature.name, "description": signature.docstring}
    if not signature.parameters:
        return declaration
    definitions: dict[str, Any] = {}
    for name, schema in signature.parameters.items():
        if isinstance(schema, dict):
            definitions |= schema.pop("$defs", {})
            schema |= {"default": signature.defaults[name]} if name in signature.defaults else {}
    whole = {"type": "object", "properties": signature.parameters} | ({"$defs": definitions} if definitions else {})
    required = [name for name in signature.parameters if name not in signature.defaults]
    declaration["parameters_json_schema"] = whole | {"required": required}
    return declaration | ({"response_json_schema": signature.returns} if signature.returns is not None else {})


def script_declaration(declaration: Any) -> Any:
    if isinstance(declaration, dict):
        declaration = rebuilt(declaration, declaration.items())
        place_script_schema(declaration, "parameters", "parametersJsonSchema")
        place_script_schema(declaration, "response", "responseJsonSchema")
    return declaration


def place_script_schema(holder: dict[str, Any], name: str, json_name: str) -> None:
    """JavaScript's SDK takes `$schema` as the sign of JSON Schema, and moves that to its own field."""
    if not isinstance(schema := holder.get(name), dict):
        return
    if "$schema" not in schema:
        holder[name] = _script_schema(schema)
    elif json_name not in holder:
        move(holder, name, holder, json_name)


def _script_schema(schema: Any) -> Any:
    if not isinstance(schema, dict):
        return schema
    node = with_names(schema, str)
    node.pop("additionalProperties", None)
    if isinstance(branches := node.get("anyOf"), list) and _NULL in branches:
        node["anyOf"] = real = [branch for branch in branches if branch != _NULL]
        if len(branches) == 2 and len(real) == 1 and isinstance(real[0], dict):
            return rebuilt(schema, ({"nullable": True} | _script_schema(real[0])).items())
        node["nullable"] = True
    if isinstance(types := node.get("type"), list):
        node.update({"nullable": True} if "null" in types else {})
        if len(real := [name for name in types if name != "null"]) == 1:
            node["type"] = real[0]
        else:
            node["type"] = [{"type": name} for name in real]
            move(node, "type", node, "anyOf")
    return _with_children(node, "anyOf", _script_schema)
