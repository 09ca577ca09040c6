"""Python functions as tools, read from their syntax tree. The source is never run."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from typing import Any

from schemalab import limits
from schemalab.importers.docstrings import read_docstring
from schemalab.importers.hints import Hints, Member
from schemalab.importers.imported import Imported, collect
from schemalab.importers.scope import Scope
from schemalab.importers.standalone import Lifter
from schemalab.text.document import DocumentError

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_FENCE = re.compile(r"^```[\w+-]*[ \t]*$", re.MULTILINE)
_NOT_TOOLS = {"overload", "property", "cached_property", "setter", "field_validator", "model_validator", "validator"}


def read_python(text: str) -> Imported:
    if len(text.encode(errors="replace")) > limits.SCHEMA_BYTES:
        raise DocumentError(f"larger than the limit of {limits.describe_size(limits.SCHEMA_BYTES)}")
    notes: list[str] = []
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # "\d" in a plain string
            module = _parse(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")))
            return collect("Python source", _tools(module, notes), notes)
    except SyntaxError as error:
        raise DocumentError(f"Python: {error.msg}", error.lineno or 1, error.offset or 1) from None
    except (RecursionError, MemoryError):
        raise DocumentError("this source is nested too deeply to read") from None
    except ValueError:
        raise DocumentError("this source holds a character or a number that cannot be read") from None


def _parse(text: str) -> ast.Module:
    # The blocks of a Markdown answer, on their original lines.
    pieces = _FENCE.split(text)
    if len(pieces) > 1 and '"""' not in pieces[0]:
        text = "".join(piece if index % 2 else "\n" * piece.count("\n") for index, piece in enumerate(pieces))
    return ast.parse(textwrap.dedent(text))


def _tools(module: ast.Module, notes: list[str]) -> Iterator[tuple[str, str, Any]]:
    scope = Scope(module)
    hints = Hints(scope, notes)
    lifter = Lifter({"$defs": hints.definitions}, notes)
    for function in _functions(module, scope, notes):
        docstring = read_docstring(ast.get_docstring(function))
        if not docstring.description:
            notes.append(f"{function.name} has no docstring, so the model is not told what it does.")
        schema = hints.object_of(function.name, _parameters(function, notes), docstring)
        if function.args.kwarg is None:
            schema["additionalProperties"] = False
        yield function.name, docstring.description, lifter.lift(schema, function.name)


def _functions(module: ast.Module, scope: Scope, notes: list[str]) -> Iterator[_Function]:
    for statement in module.body:
        is_toolbox = isinstance(statement, ast.ClassDef) and not (statement.decorator_list or scope.is_data(statement))
        for node in statement.body if isinstance(statement, ast.ClassDef) and is_toolbox else [statement]:
            if not isinstance(node, _Function) or _NOT_TOOLS & set(map(scope.name, node.decorator_list)):
                continue
            if not node.name.startswith("_"):
                yield node
            elif not node.name.endswith("__"):
                notes.append(f"{node.name} is left out: its name marks it as private.")


def _parameters(function: _Function, notes: list[str]) -> Iterator[Member]:
    signature = function.args
    for stars, rest in (("*", signature.vararg), ("**", signature.kwarg)):
        if rest:
            notes.append(f"{stars}{rest.arg} of {function.name} is left out: it names no argument.")
    positional = [*signature.posonlyargs, *signature.args]
    defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults, *signature.kw_defaults]
    for index, (parameter, default) in enumerate(zip([*positional, *signature.kwonlyargs], defaults, strict=True)):
        if index or parameter.arg not in ("self", "cls"):
            yield Member(parameter.arg, parameter.annotation, default)
