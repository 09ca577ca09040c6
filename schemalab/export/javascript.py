"""Where JavaScript needs help to send a body unchanged."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from schemalab.errors import SchemaLabError
from schemalab.export.literals import javascript_reorders
from schemalab.export.program import Program


class Needs(NamedTuple):
    ordered: bool
    long_numbers: list[str]


def needs_of(program: Program) -> Needs:
    values = list(_values([program.body, program.original, program.tool_originals]))
    long = {value for value in values if isinstance(value, int) and abs(value) > 2**53}
    if any(number.bit_length() > 1000 for number in long) or len(set(map(float, long))) < len(long):
        raise SchemaLabError("The request holds numbers that JavaScript cannot tell apart; export it as Python.")
    ordered = any(isinstance(value, dict) and javascript_reorders(value) for value in values)
    return Needs(ordered, [str(number) for number in sorted(long)])


def _values(value: Any) -> Iterator[Any]:
    pending = [value]
    for item in pending:
        yield item
        pending += item.values() if isinstance(item, dict) else item if isinstance(item, list) else ()
