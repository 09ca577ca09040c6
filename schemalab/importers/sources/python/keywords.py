"""The options of `Field` and of a model's configuration -> keywords of JSON Schema."""

import ast
from typing import Any

from schemalab.importers.sources.python import known
from schemalab.importers.sources.python.hints import EXTRA, UNREAD, Options
from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.python.values import value_of
from schemalab.importers.sources.reading import Computed, Reading, Schema, brief

_WORDS = ("title", "description", "examples", "default", "deprecated")  # which refuse no answer
_MEASURES = {"array": "Items", "object": "Properties"}
_NOT_IN_A_SCHEMA = ("max_digits", "decimal_places")


class Keywords:
    """An option whose value is computed is left out, and listed."""

    def __init__(self, module: PythonModule, reading: Reading) -> None:
        self._module = module
        self._reading = reading

    def values(self, options: Options, *names: str) -> dict[str, Any]:
        values = {}
        for name in (name for name in names if name in options):
            try:
                values[name] = value_of(self._module, options[name])
            except Computed:
                self.unread(options[name], f"the {name.removeprefix(EXTRA)}", is_rule=name not in _WORDS)
        return {name: value for name, value in values.items() if value is not None or name == "default"}

    def unread(self, node: ast.expr, noun: str, *, is_rule: bool = True, is_type: bool = False) -> None:
        self._reading.unknown(node.lineno, f"{noun} {brief(ast.unparse(node))}", is_rule=is_rule, is_type=is_type)

    def words(self, options: Options) -> Schema:
        words = self.values(options, *_WORDS)
        if "deprecated" in options:
            words["deprecated"] = words.get("deprecated", True) is not False
        return {key: value for key, value in words.items() if value is not False or key == "default"}

    def extras(self, options: Options) -> Schema:
        for key, node in options.items():
            if key.startswith(UNREAD):
                self.unread(node, "the effect of")
        passed_on = self.values(options, *(key for key in options if key.startswith(EXTRA)))
        extras = {key.removeprefix(EXTRA): value for key, value in passed_on.items()}
        stated = self.values(options, "json_schema_extra").get("json_schema_extra")
        return stated if isinstance(stated, dict) else extras

    def limits(self, options: Options, kind: Any, *, is_native: bool = True) -> Schema:
        """For a value of this JSON type. A bound that Pydantic cannot hand to a number keeps its Python name."""
        values = self.values(options, *known.BOUNDS, "min_length", "max_length", "pattern")
        limits: Schema = {}
        for name, value in values.items():
            if name in known.BOUNDS:
                is_number = is_native and kind in ("integer", "number")
                limits[known.BOUNDS[name] if is_number else name] = value
            elif name != "pattern":
                limits[name[:3] + _MEASURES.get(kind, "Length")] = value
            elif kind == "string":
                limits[name] = value
        self.beyond_schema(options, *(name for name in limits if name in known.BOUNDS))
        return limits

    def decimal(self, options: Options) -> Schema:
        """Bounds hold for the number alone; Pydantic checks the string too, but does not say so."""
        number: Schema = {"type": "number"}
        for name, value in self.values(options, *known.BOUNDS).items():
            try:
                number[known.BOUNDS[name]] = float(value)
            except (TypeError, ValueError, OverflowError):
                self.unread(options[name], f"the {name}")
        self.beyond_schema(options, *_NOT_IN_A_SCHEMA)
        return {"anyOf": [number, {"type": "string"}]}

    def beyond_schema(self, options: Options, *names: str) -> None:
        """Rules that the model holds answers to, and that its JSON Schema does not."""
        for name in (name for name in names if name in options):
            node = options[name]
            self._reading.unknown(node.lineno, f"the rule {brief(f'{name}={ast.unparse(node)}')}")
