"""Types -> JSON Schema, as Pydantic 2 writes it for validation."""

import ast
from collections.abc import Callable
from typing import Any

from schemalab.importers.sources.python import known
from schemalab.importers.sources.python.hints import Hint, Options
from schemalab.importers.sources.python.keywords import Keywords
from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.reading import Schema, definition_name, json_type, reference_to

_NULL = {"type": "null"}
_TIMES = ("date", "date-time", "time", "duration")


class Schemas:
    """`define` puts a class or a named alias among the `definitions`, and gives its name there."""

    def __init__(
        self, module: PythonModule, keywords: Keywords, definitions: dict[str, Schema], define: Callable[[Hint], str]
    ) -> None:
        self.string_limits: Options = {}  # from the configuration of the model that is being read
        self.tagged_unions: list[Schema] = []  # their tags are known only once every class is
        self._module = module
        self._keywords = keywords
        self._definitions = definitions
        self._define = define

    def of(self, hint: Hint) -> Schema:
        self._module.budget.spend(hint.node.lineno)
        given = self._keywords.values(hint.options, "json_schema", "mode")
        if isinstance(given.get("json_schema"), dict) and given.get("mode") != "serialization":
            schema: Schema = given["json_schema"]
        else:
            schema = self._type(hint)
        return schema | self._keywords.words(hint.options) | self._keywords.extras(hint.options)

    def _type(self, hint: Hint) -> Schema:
        options, limits = hint.options, self._keywords.limits
        if hint.name == "union":
            return self._union(hint)
        if hint.name == "Decimal":
            return self._keywords.decimal(options)
        if hint.name == "validated":
            self._keywords.unread(hint.node, "the validator")
            inner = self.of(hint.arguments[0])
            return inner | limits(options, inner.get("type"), is_native=False)
        if hint.name in ("str", "StrictStr", "EmailStr"):
            options = {**self.string_limits, **options}
        schema = self._unlimited(hint)
        if "discriminator" in options and "$ref" in schema:
            named = self._definitions[definition_name(schema)]
            return self._tagged(named.get("anyOf", [schema]), options)
        if schema.get("format") in _TIMES:
            self._keywords.beyond_schema(options, *known.BOUNDS)
            return schema
        return schema | limits(options, kind if isinstance(kind := schema.get("type"), str) else None)

    def _unlimited(self, hint: Hint) -> Schema:
        name = hint.name
        if name == "literal":
            return choices(list(hint.values), single="const")
        if name in ("class", "alias", "RootModel") and (defined := self._define(hint)):
            return reference_to(defined)
        if name == "JsonValue":
            self._definitions[name] = {}
            return reference_to(name)
        if name == "Json":
            content = self.of(hint.arguments[0]) if hint.arguments else {}
            return {"type": "string", "contentMediaType": "application/json", "contentSchema": content}
        if name in known.STRICTER_THAN_THEY_SAY:
            self._keywords.unread(hint.node, "the check made by")
        if name in known.PLAIN:
            return known.PLAIN[name]
        if name.lower() in known.MAPS:
            return self._map(hint)
        if name.lower() in known.ARRAYS | known.SETS:
            return self._array(hint)
        self._keywords.unread(hint.node, "the type", is_type=True)
        return {}

    def _array(self, hint: Hint) -> Schema:
        name, arguments = hint.name.lower(), hint.arguments
        if name == "tuple" and isinstance(hint.node, ast.Subscript) and "..." not in [each.name for each in arguments]:
            return fixed_array([self.of(each) for each in arguments], len(arguments))
        schema = {"type": "array", "items": self.of(arguments[0]) if arguments else {}}
        return schema | ({"uniqueItems": True} if name in known.SETS else {})

    def _map(self, hint: Hint) -> Schema:
        keys = dict(self.of(hint.arguments[0])) if hint.arguments else {}
        values = self.of(hint.arguments[1]) if hint.arguments[1:] else {}
        values = {"type": "integer"} if hint.name == "Counter" else _untitled(values)
        schema: Schema = {"type": "object"}
        if pattern := keys.pop("pattern", None):
            schema["patternProperties"] = {str(pattern): values}
        else:
            schema["additionalProperties"] = values or True
        names = {key: value for key, value in _untitled(keys).items() if key != "type"}
        is_text = "$ref" in keys or keys.get("type") == "string"
        return schema | ({"propertyNames": names} if names and is_text else {})

    def _union(self, hint: Hint) -> Schema:
        shown = [each for each in hint.arguments if "SkipJsonSchema" not in each.options]
        members = [each for each in shown if each.name != "None"]
        limits = {key: node for key, node in hint.options.items() if key in known.LIMITS}
        if len(members) == 1:
            schema = self.of(members[0].given(limits))
        elif "discriminator" in limits:
            schema = self._tagged([self.of(each) for each in members], limits)
        else:
            schema = any_of([self.of(each) for each in members]) | self._keywords.limits(limits, None)
        return any_of([schema, _NULL]) if len(members) < len(shown) else schema

    def _tagged(self, branches: list[Schema], options: Options) -> Schema:
        node = options["discriminator"]
        if isinstance(node, ast.Call) and node.args:  # `Discriminator("kind")`
            node = node.args[0]
        schema: Schema = {"oneOf": list({repr(branch): branch for branch in branches}.values())}
        if isinstance(
            name := self._keywords.values({"discriminator": node}, "discriminator").get("discriminator"), str
        ):
            schema["discriminator"] = {"propertyName": name, "mapping": {}}
            self.tagged_unions.append(schema)
        return schema


def any_of(schemas: list[Schema]) -> Schema:
    flat = (branch for schema in schemas for branch in (schema["anyOf"] if list(schema) == ["anyOf"] else [schema]))
    branches = list({repr(branch): branch for branch in flat}.values())
    return {"anyOf": branches} if len(branches) > 1 else branches[0] if branches else {}


def choices(values: list[Any], single: str = "enum") -> Schema:
    types = set(map(json_type, values))
    listed = {"const": values[0]} if len(values) == 1 and single == "const" else {"enum": values}
    return ({"type": types.pop()} if len(types) == 1 else {}) | listed


def fixed_array(items: list[Schema], needed: int) -> Schema:
    return {"type": "array", **({"prefixItems": items} if items else {}), "minItems": needed, "maxItems": len(items)}


def _untitled(schema: Schema) -> Schema:
    return {key: value for key, value in schema.items() if key != "title"}
