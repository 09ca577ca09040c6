"""Python functions as tools, read from their syntax tree. The source is never run."""

import ast
from collections.abc import Iterator
from typing import Any

from schemalab.importers.docstrings import Docstring, read_docstring
from schemalab.importers.imported import Imported, collect
from schemalab.importers.sources.python import PythonModule, value_of
from schemalab.importers.sources.python.classes import Member
from schemalab.importers.sources.python.hints import Hint, union
from schemalab.importers.sources.python.models import Models
from schemalab.importers.sources.python.values import enum_bases
from schemalab.importers.sources.reading import Computed, within_depth
from schemalab.importers.standalone import Lifter

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_NOT_TOOLS = {"overload", "property", "cached_property", "setter", "field_validator", "model_validator", "validator"}
_SUPPLIED = ("Context", "RunContext")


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
        for function in self.functions():
            docstring = read_docstring(ast.get_docstring(function))
            if not docstring.description:
                self._notes.append(f"{function.name} has no docstring, so the model is not told what it does.")
            schema = self._models.object_of(self._parameters(function, docstring))
            if function.args.kwarg is None:
                schema["additionalProperties"] = False
            yield function.name, docstring.description, lifter.lift(schema, function.name)
        for unknown in self._models.reading.unknowns:
            self._notes.append(f"{unknown.field} is read without {unknown}: only running the code would tell.")

    def functions(self) -> Iterator[_Function]:
        for statement in self._module.tree.body:
            is_toolbox = isinstance(statement, ast.ClassDef) and self._is_toolbox(statement)
            for node in statement.body if isinstance(statement, ast.ClassDef) and is_toolbox else [statement]:
                if not isinstance(node, _Function) or _NOT_TOOLS & set(map(self._module.name, node.decorator_list)):
                    continue
                if not node.name.startswith("_"):
                    yield node
                elif not node.name.endswith("__"):
                    self._notes.append(f"{node.name} is left out: its name marks it as private.")

    def _is_toolbox(self, definition: ast.ClassDef) -> bool:
        if definition.decorator_list or enum_bases(self._module, definition):
            return False
        hint = Hint("class", ast.Name(definition.name), definition=definition)
        return self._models.classes.record(hint).kind == "plain"

    def _parameters(self, function: _Function, docstring: Docstring) -> Iterator[Member]:
        signature = function.args
        for stars, rest in (("*", signature.vararg), ("**", signature.kwarg)):
            if rest:
                self._notes.append(f"{stars}{rest.arg} of {function.name} is left out: it names no argument.")
        positional = [*signature.posonlyargs, *signature.args]
        defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults, *signature.kw_defaults]
        for index, (parameter, default) in enumerate(zip([*positional, *signature.kwonlyargs], defaults, strict=True)):
            name, written = parameter.arg, parameter.annotation
            if self._module.name(written) in _SUPPLIED and not isinstance(self._module.meaning(written), ast.AST):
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
