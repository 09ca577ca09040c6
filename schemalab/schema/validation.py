"""The one place that validates, and that keeps the cost of it within the limits."""

from typing import Any

from schemalab.schema import patterns, worktime
from schemalab.schema.compiled import (
    FORMAT_CHECKS,
    MAX_PROBLEMS,
    Compiled,
    Problem,
    SchemaError,
    is_pattern,
    is_valid_in_its_draft,
)
from schemalab.schema.dialects import subschemas
from schemalab.schema.effort import Effort
from schemalab.schema.isolation import isolated
from schemalab.schema.refs import References

__all__ = ["MAX_PROBLEMS", "Problem", "SchemaError", "Validator", "fault_in", "is_pattern"]


class Validator:
    """A compiled schema. Every keyword and format of any draft is checked, whichever draft `$schema` names.

    Work that could take long is done in another process, and any call raises TooCostlyError past the limits.
    """

    @worktime.limited()
    def __init__(self, schema: Any) -> None:
        if not isinstance(schema, dict | bool):
            raise SchemaError("a schema is a JSON object")
        worktime.check()
        self.schema = schema
        self._effort = Effort(References(schema))
        if runaway := self._effort.runaway():
            raise SchemaError(*runaway)
        self._loops = {} if self._effort.compiles_briefly(str) else _counted_loops(self._effort.patterns)
        self._compiled = Compiled(schema, self._loops) if self._effort.compiles_briefly(self._spelt) else None
        if self._compiled is None and (fault := isolated(_fault_in_compiling, schema, self._loops)):
            raise fault

    @property
    def unknown_formats(self) -> list[str]:
        """Those that no draft defines, and which are therefore not checked."""
        names = (node.get("format") for node in subschemas(self.schema).values())
        return sorted({name for name in names if isinstance(name, str)} - FORMAT_CHECKS.keys())

    def accepts(self, value: Any) -> bool:
        if compiled := self._compiled_for(value):
            return compiled.accepts(value)
        return isolated(_accepts, self.schema, self._loops, value)

    def problems(self, value: Any) -> list[Problem]:
        if compiled := self._compiled_for(value):
            return [] if compiled.accepts(value) else compiled.problems(value)
        if isolated(_accepts, self.schema, self._loops, value):
            return []
        if not self._effort.can_explain(value):
            return [Problem("", "", "", "The value breaks the schema, whose unions nest too deeply to say where")]
        try:
            return isolated(_problems, self.schema, self._loops, value)
        except worktime.TooCostlyError:
            return [Problem("", "", "", "The value breaks the schema, but it would take too long to say where")]

    def _compiled_for(self, value: Any) -> "Compiled | None":
        """None where the value is to be checked in another process."""
        worktime.check()
        return self._compiled if self._compiled and self._effort.checks_briefly(value, self._spelt) else None

    def _spelt(self, pattern: str) -> str:
        return self._loops.get(pattern, pattern)


def _fault_in_compiling(schema: Any, loops: dict[str, str]) -> SchemaError | None:
    try:
        Compiled(schema, loops)
    except SchemaError as error:
        return error
    return None


def _accepts(schema: Any, loops: dict[str, str], value: Any) -> bool:
    return Compiled(schema, loops).accepts(value)


def _problems(schema: Any, loops: dict[str, str], value: Any) -> list[Problem]:
    return Compiled(schema, loops).problems(value)


def _counted_loops(written: set[str]) -> dict[str, str]:
    looped = {pattern: patterns.with_counted_loops(pattern) for pattern in written if is_pattern(pattern)}
    return {pattern: spelt for pattern, spelt in looped.items() if spelt != pattern}


def fault_in(schema: Any) -> SchemaError | None:
    """Why a schema is not valid in its draft. It is compiled, which is far slower, only to find the words."""
    try:
        if not is_valid_in_its_draft(schema):
            Validator(schema)
    except SchemaError as error:
        return error
    except worktime.TooCostlyError:
        return SchemaError("it breaks the rules of JSON Schema, and is too costly to compile to say where")
    return None
