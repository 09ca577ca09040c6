"""Python functions as tools, read from their syntax tree. The source is never run."""

import ast
import inspect
from collections.abc import Iterator
from typing import Any, TypeVar

from schemalab.importers.docstrings import Docstring, read_docstring
from schemalab.importers.imported import Imported, collect
from schemalab.importers.sources.python import PythonModule, value_of
from schemalab.importers.sources.python.classes import Member
from schemalab.importers.sources.python.hints import Hint, union
from schemalab.importers.sources.python.models import Models
from schemalab.importers.sources.python.values import enum_bases
from schemalab.importers.sources.reading import Computed, within_depth
from schemalab.importers.standalone import Lifter
from schemalab.importers.tool_marks import Function, Mark, is_supplied, marked_functions

Option = TypeVar("Option")

_NOT_TOOLS = {
    *("overload", "property", "cached_property", "setter", "field_validator", "model_validator", "validator"),
    *("resource", "prompt", "list_tools", "call_tool", "system_prompt", "instructions", "output_validator"),
}
_ENTRY_POINTS = ("main", "amain", "async_main")


def read_python(text: str) -> Imported:
    module = PythonModule(text)
    notes: list[str] = []
    with within_depth():
        return collect("Python source", _Tools(module, notes).all(), notes)


def has_tool_functions(text: str) -> bool:
    """Validators and other methods of a model are none."""
    with within_depth():
        return any(_Tools(PythonModule(text), []).functions())


class _Tools:
    def __init__(self, module: PythonModule, notes: list[str]) -> None:
        self._module = module
        self._models = Models(module, for_tools=True)
        self._notes = notes

    def all(self) -> Iterator[tuple[str, str, Any]]:
        lifter = Lifter({"$defs": self._models.definitions}, self._notes)
        for function, mark in self.functions():
            docstring = read_docstring(ast.get_docstring(function))
            name = self._option(function, "name", mark.name, str) or function.name
            description = self._option(function, "description", mark.description, str) or docstring.description
            if not description:
                self._notes.append(f"{function.name} has no docstring, so the model is not told what it does.")
            schema = self._given_schema(function, mark.schema) or self._signature(function, docstring, mark)
            yield name, inspect.cleandoc(description), lifter.lift(schema, name)
        for unknown in self._models.reading.unknowns:
            self._notes.append(f"{unknown.field} is read without {unknown}: only running the code would tell.")

    def functions(self) -> Iterator[tuple[Function, Mark]]:
        """Those that the code marks as tools or, where it marks none, its public ones."""
        marked = marked_functions(self._module)
        tools = {function for function, _ in marked}
        yield from marked
        for function in (each for each in self._candidates() if each not in tools):
            if marked:
                self._notes.append(f"{function.name} is left out: the code does not make it a tool.")
            elif function.name.startswith("_"):
                self._notes.append(f"{function.name} is left out: its name marks it as private.")
            elif function.name in _ENTRY_POINTS:
                self._notes.append(f"{function.name} is left out: it starts the program.")
            else:
                yield function, Mark()

    def _candidates(self) -> Iterator[Function]:
        for statement in self._module.tree.body:
            is_toolbox = isinstance(statement, ast.ClassDef) and self._is_toolbox(statement)
            for node in statement.body if isinstance(statement, ast.ClassDef) and is_toolbox else [statement]:
                if not isinstance(node, Function) or node.name.endswith("__"):
                    continue
                if _NOT_TOOLS.isdisjoint(map(self._module.name, node.decorator_list)):
                    yield node

    def _option(self, function: Function, what: str, node: ast.expr | None, kind: type[Option]) -> Option | None:
        try:
            value = node and value_of(self._module, node)
        except Computed:
            self._notes.append(f"{function.name} is read without its given {what}: only running the code would tell.")
            return None
        return value if isinstance(value, kind) else None

    def _given_schema(self, function: Function, node: ast.expr | None) -> dict[str, Any] | None:
        """A class, a dict of types by name, or a JSON Schema."""
        if node and isinstance(self._module.meaning(node), ast.ClassDef):
            return self._models.schema(self._models.hints.read(node, {}))
        if isinstance(node, ast.Dict) and not any(isinstance(value, ast.Constant | ast.Dict) for value in node.values):
            types = {
                str(key.value): hint
                for key, hint in zip(node.keys, node.values, strict=True)
                if isinstance(key, ast.Constant)
            }
            read = self._models.hints.read
            return self._models.object_of(
                Member(function.name, key, read(hint, {}), hint, hint) for key, hint in types.items()
            )
        return self._option(function, "schema", node, dict)

    def _signature(self, function: Function, docstring: Docstring, mark: Mark) -> dict[str, Any]:
        excluded = self._option(function, "exclusions", mark.excluded, list) or []
        schema = self._models.object_of(self._parameters(function, docstring, excluded))
        return schema if function.args.kwarg else schema | {"additionalProperties": False}

    def _is_toolbox(self, definition: ast.ClassDef) -> bool:
        if definition.decorator_list or enum_bases(self._module, definition):
            return False
        hint = Hint("class", ast.Name(definition.name), definition=definition)
        return self._models.classes.record(hint).kind == "plain"

    def _parameters(self, function: Function, docstring: Docstring, excluded: list[Any]) -> Iterator[Member]:
        signature = function.args
        for stars, rest in (("*", signature.vararg), ("**", signature.kwarg)):
            if rest:
                self._notes.append(f"{stars}{rest.arg} of {function.name} is left out: it names no argument.")
        positional = [*signature.posonlyargs, *signature.args]
        defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults, *signature.kw_defaults]
        for index, (parameter, default) in enumerate(zip([*positional, *signature.kwonlyargs], defaults, strict=True)):
            name, written = parameter.arg, parameter.annotation
            is_injected = isinstance(default, ast.Call) and is_supplied(self._module, default)
            if name in excluded or is_supplied(self._module, written) or is_injected:
                self._notes.append(f"{name} of {function.name} is left out: a framework supplies it.")
            elif index or name not in ("self", "cls"):
                hint = self._hint(function.name, parameter, default, docstring)
                yield Member(
                    function.name, name, hint, parameter, written, docstring=docstring.parameters.get(name, "")
                )

    def _hint(self, owner: str, parameter: ast.arg, default: ast.expr | None, docstring: Docstring) -> Hint:
        spelt = docstring.types.get(parameter.arg, "").replace(" or ", " | ")
        if not (parameter.annotation or spelt):
            spelt = self._type_of(default)
            guess = f"is taken as {spelt} from its default" if spelt else "accepts anything"
            self._notes.append(f"{parameter.arg} of {owner} has no type hint, so it {guess}.")
        written = parameter.annotation or ast.copy_location(ast.Constant(spelt or "Any"), parameter)
        hint = self._models.classes.with_default(self._models.hints.read(written, {}), default)
        if getattr(hint.options.get("default"), "value", ...) is None and hint.name != "Any":  # `x: int = None`
            bare = Hint(hint.name, hint.node, hint.arguments, hint.values, hint.definition)
            return union(written, [bare, Hint("None", written)]).given(hint.options)
        return hint

    def _type_of(self, default: ast.expr | None) -> str:
        try:
            value = default and value_of(self._module, default)
        except Computed:
            return ""
        return "" if value is None else type(value).__name__
