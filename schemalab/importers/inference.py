"""Example answers -> a schema, and the guesses that it took."""

from collections import defaultdict
from typing import Any, NamedTuple

from schemalab.schema.naming import field_name
from schemalab.text import pointer

Schema = dict[str, Any]

_MOST_FIELDS_NAMED = 8

_WRAPPED = "Put into an object, since strict mode takes nothing else at the top"
_ONLY_NULL = "Always null, so taken for a string or null"
_EMPTY_LIST = "Always an empty list, so its items are taken for strings"
_EMPTY_OBJECT = "Always an empty object, so its fields are unknown"
_WHOLE = "Always a whole number, so taken for an integer"
_OPTIONAL = "Missing from some examples, so optional"
_NULLABLE = "Missing from some examples, so null is allowed, which is how strict mode spells optional"


class Inferred(NamedTuple):
    schema: Schema
    guesses: tuple[str, ...]  # sentences, with names in backticks


def schema_from_examples(examples: list[Any], *, strict: bool = False) -> Inferred:
    """Without `strict` it accepts every example. With it, it is an object, and each object is closed and complete."""
    from genson import SchemaBuilder

    guesser = _Guesser(strict)
    if strict and not all(isinstance(example, dict) for example in examples):
        name = "items" if all(isinstance(example, list) for example in examples) else "value"
        examples = [{name: example} for example in examples]
        guesser.places[_WRAPPED].append(f"/properties/{name}")
    builder = SchemaBuilder(schema_uri=None)
    for example in examples:
        builder.add_object(example)
    schema: Schema = builder.to_schema()
    guesser.complete(schema, "")
    return Inferred(schema, guesser.sentences())


class _Guesser:
    def __init__(self, strict: bool) -> None:
        self._strict = strict
        self.places: defaultdict[str, list[str]] = defaultdict(list)  # by guess

    def complete(self, schema: Schema, place: str) -> None:
        """Fills in, in place, what the examples leave open."""
        if schema.get("type") == "null":
            schema["type"] = ["string", "null"]
            self.places[_ONLY_NULL].append(place)
        for option in schema.get("anyOf", [schema]):
            types = _types(option)
            if "integer" in types:
                self.places[_WHOLE].append(place)
            if "array" in types:
                self._complete_list(option, place)
            if "object" in types:
                self._complete_object(option, place)

    def _complete_list(self, schema: Schema, place: str) -> None:
        if "items" not in schema:
            schema["items"] = {"type": "string"}
            self.places[_EMPTY_LIST].append(place)
        self.complete(schema["items"], f"{place}/items")

    def _complete_object(self, schema: Schema, place: str) -> None:
        properties, required = schema.get("properties", {}), set(schema.get("required", ()))
        if not properties:
            self.places[_EMPTY_OBJECT].append(place)
        for name, field in properties.items():
            field_place = pointer.child(f"{place}/properties", name)
            self.complete(field, field_place)
            if name not in required:
                self.places[_NULLABLE if self._strict else _OPTIONAL].append(field_place)
                if self._strict:
                    properties[name] = _or_null(field)
        if self._strict:
            schema.update(properties=properties, required=list(properties), additionalProperties=False)

    def sentences(self) -> tuple[str, ...]:
        objects = (
            "Every field is required and no other is allowed, as strict mode asks."
            if self._strict
            else "A field that every example has is required, and other fields are allowed."
        )
        particular = (f"{guess}: {_names(places)}." for guess, places in self.places.items())
        return (objects, *particular, "No enum, format, pattern or bound was guessed.")


def _types(schema: Schema) -> list[str]:
    types = schema.get("type", [])
    return [types] if isinstance(types, str) else types


def _or_null(schema: Schema) -> Schema:
    options = schema.get("anyOf", [schema])
    if any("null" in _types(option) for option in options):
        return schema
    if "anyOf" in schema or not {"object", "array"}.isdisjoint(_types(schema)):
        return {"anyOf": [*options, {"type": "null"}]}
    return {"type": [*_types(schema), "null"]}


def _names(places: list[str]) -> str:
    named = [f"`{name}`" if (name := field_name(place)) else "the answer" for place in places[:_MOST_FIELDS_NAMED]]
    more = len(places) - len(named)
    return ", ".join(named) + (f" and {more:,} more" if more else "")
