"""Tells a copy of a schema from a value that follows it."""

import re
from typing import Any

from schemalab.conversation.task import Task
from schemalab.doctor.keywords import properties_of
from schemalab.doctor.replies.values import values_in
from schemalab.schema.refs import References

_ASKS_TO_FOLLOW = re.compile(r"(?i)\b(?:follow|match|conform|accord|adher|fit|respond|reply|answer|extract)")


def echoes_a_prompt(value: Any, task: Task) -> bool:
    """Where the schema stands in a prompt, the job may also be to rewrite it."""
    prompts = [turn.text for turn in task.turns if turn.role in ("system", "user") and '"properties"' in turn.text]
    binding = (text for text in prompts if task.output.mode != "text" or _ASKS_TO_FOLLOW.search(text))
    return any(echoes(value, schema, may_be_an_edit=True) for text in binding for schema in values_in(text))


def echoes(value: Any, schema: Any, *, may_be_an_edit: bool = False) -> bool:
    """Whether the value is the schema, its frame with values filled in, or its fields' own schemas."""
    if not isinstance(value, dict) or not isinstance(schema, dict):
        return False
    root = (References(schema).resolve(schema.get("$ref")) or ("", schema))[1]
    if not isinstance(root, dict):
        return False
    if "items" in root and "items" in value and value.get("type") == "array":
        return True
    fields = properties_of(root)
    frames = (each for each in (value, *value.values()) if isinstance(each, dict))
    for framed in (properties_of(frame) for frame in frames if frame is value or value.keys().isdisjoint(fields)):
        if "properties" not in fields and framed.keys() & fields.keys():
            return not may_be_an_edit or framed == fields or not any(map(_type_of, framed.values()))
    described = [name for name, field in fields.items() if _type_of(field) not in (None, "object") and name in value]
    return bool(described) and all(_type_of(value[name]) == _type_of(fields[name]) for name in described)


def _type_of(schema: Any) -> Any:
    return schema.get("type") if isinstance(schema, dict) else None
