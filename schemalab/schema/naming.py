"""A place in a schema, by the name that its author knows it by."""

from schemalab.schema.walk import DEFINITIONS, HOLDS_MAP
from schemalab.text import pointer


def field_name(place: str, tool: str = "") -> str:
    """Such as `lines[].price` or `Address.city`; "" for the root. A keyword belongs to the field that it stands on."""
    name, steps = "", iter(pointer.split(place))
    for keyword in steps:
        if keyword in HOLDS_MAP and (key := next(steps, None)) is not None:
            name = key if keyword in DEFINITIONS or not name else f"{name}.{key}"
        elif keyword in ("items", "prefixItems"):
            name += "[]"
    return ".".join(filter(None, (tool, name)))
