"""Where JavaScript needs help to send a body unchanged and to read its schemas."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from schemalab.errors import SchemaLabError
from schemalab.export.literals import javascript_reorders
from schemalab.export.program import Program
from schemalab.schema.dialects import declared_draft
from schemalab.schema.walk import walk


class Needs(NamedTuple):
    ordered: bool
    long_numbers: list[str]
    draft: str  # of the Ajv class: 2020, 2019 or 04


def needs_of(program: Program) -> Needs:
    values = list(_values(program.body))
    long = {value for value in values if isinstance(value, int) and abs(value) > 2**53}
    if any(number.bit_length() > 1000 for number in long) or len(set(map(float, long))) < len(long):
        raise SchemaLabError("The request holds numbers that JavaScript cannot tell apart; export it as Python.")
    ordered = any(isinstance(value, dict) and javascript_reorders(value) for value in values)
    return Needs(ordered, [str(number) for number in sorted(long)], _draft(program))


def _draft(program: Program) -> str:
    schemas = [schema.value for schema in (program.answer, *(tool.schema for tool in program.tools)) if schema]
    nodes = [node for schema in schemas for _, node in walk(schema) if isinstance(node, dict)]
    bounds = (node.get(keyword) for node in nodes for keyword in ("exclusiveMinimum", "exclusiveMaximum"))
    if "draft-04" in map(declared_draft, schemas) or any(isinstance(bound, bool) for bound in bounds):
        return "04"
    return "2019" if any(isinstance(node.get("items"), list) for node in nodes) else "2020"


def _values(value: Any) -> Iterator[Any]:
    pending = [value]
    for item in pending:
        yield item
        pending += item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
