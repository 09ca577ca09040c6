"""Tells a schema from what people put in its place. To a validator nearly any object is a schema that passes all."""

from typing import Any

from schemalab.errors import SchemaLabError
from schemalab.schema.dialects import declared_draft, subschemas
from schemalab.schema.vocabulary import CONSTRAINTS, KNOWN, TYPES
from schemalab.schema.walk import children, declared_types, is_schema
from schemalab.text import pointer
from schemalab.text.jsontext import excerpt

_WRAPPER_KEYS = frozenset({"type", "name", "strict", "schema", "description"})
_KEYS_NAMED = 3


class NotASchemaError(SchemaLabError):
    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"This is not a JSON Schema: {cause}. {remedy}")
        self.cause = cause
        self.remedy = remedy


def why_no_schema(value: Any) -> NotASchemaError | None:
    """None for a schema, valid or not."""
    from_example = "If it is an example answer, the app's Import makes a schema of it."
    if not is_schema(value):
        return NotASchemaError(f"a schema is an object, but this is {excerpt(value, 40)}", from_example)
    if (inner := wrapped_schema(value)) is not None:
        return NotASchemaError("it is a response format with a schema inside", f"Keep only what stands at {inner}.")
    if is_evidently_schema(value) or not (strays := stray_keys(value)):
        return None
    named = ", ".join(excerpt(key, 30) for key in strays[:_KEYS_NAMED]) + ", …" * (len(strays) > _KEYS_NAMED)
    cause = f"it names no JSON type, and has keys that are not keywords ({named})"
    if is_list_of_fields(value):
        return NotASchemaError(cause, 'Put these fields inside {"type": "object", "properties": {...}}.')
    return NotASchemaError(cause, f'If it is meant as a schema, give it a "type". {from_example}')


def wrapped_schema(value: Any) -> str | None:
    """Where the schema is, if `value` is a whole `response_format` (or a part or a holder of one) instead."""
    if not isinstance(value, dict) or "properties" in value:
        return None
    for path in (*_format_fields(value), ""):
        for place in (f"{path}/json_schema", path):
            try:
                wrapper = pointer.lookup(value, place)
            except LookupError:
                continue
            is_wrapper = isinstance(wrapper, dict) and _WRAPPER_KEYS.issuperset(wrapper)
            if is_wrapper and isinstance(wrapper.get("schema"), dict) and wrapper.get("type") in (None, "json_schema"):
                return f"{place}/schema"
    return None


def _format_fields(value: dict[str, Any]) -> list[str]:
    """Each API has its own name for the field, at the top or one level down, and all the names end alike."""
    holders = [("", value), *((pointer.child("", key), each) for key, each in value.items() if key not in KNOWN)]
    objects = ((place, holder) for place, holder in holders if isinstance(holder, dict))
    return [pointer.child(place, key) for place, holder in objects for key in holder if key.endswith("format")]


def is_evidently_schema(value: Any) -> bool:
    """Whether it has a keyword, with a value, that data would hardly have. `format` or `required` alone is none."""
    if not isinstance(value, dict):
        return False
    return bool(
        declared_draft(value)
        or any(name.lower() in TYPES for name in declared_types(value))
        or isinstance(value.get("$ref"), str)
        or isinstance(value.get("enum"), list)
        or "const" in value
        # Data often has `items`, and a list of fields may have one of that name.
        or any(_reads_as_subschema(sub) for keyword, _, sub in children(value) if keyword != "items")
    )


def is_surely_schema(value: Any) -> bool:
    """Data too may have "type": "object" among keys of its own."""
    return is_evidently_schema(value) and bool(declared_draft(value) or children(value) or not stray_keys(value))


def is_list_of_fields(value: Any) -> bool:
    """Whether it is the inside of `properties`."""
    return isinstance(value, dict) and bool(value) and all(map(is_evidently_schema, value.values()))


def stray_keys(schema: Any) -> list[str]:
    """The keys of the schema and its subschemas that are no keywords."""
    return list(dict.fromkeys(key for node in subschemas(schema).values() for key in _own_strays(node)))


def has_rules(schema: Any) -> bool:
    return not CONSTRAINTS.isdisjoint(schema) if isinstance(schema, dict) else schema is False


def _reads_as_subschema(value: Any) -> bool:
    return isinstance(value, dict) and ((has_rules(value) and not _own_strays(value)) or is_evidently_schema(value))


def _own_strays(node: dict[str, Any]) -> list[str]:
    """`x-` marks an extension. `id` is a keyword only as an address."""
    return [
        key
        for key, value in node.items()
        if (key not in KNOWN and not key.startswith("x-")) or (key == "id" and not _is_address(value))
    ]


def _is_address(value: Any) -> bool:
    return isinstance(value, str) and any(mark in value for mark in "/#.")
