"""A Python text as a syntax tree, and what each name in it stands for. Nothing is run."""

import ast
import bisect
import contextlib
import itertools
import re
import warnings
from collections import defaultdict
from typing import NamedTuple

from schemalab.importers.sources.reading import Budget, code_in, within_depth
from schemalab.text.document import DocumentError, Span

Located = ast.expr | ast.stmt | ast.arg

_LIBRARIES = re.compile(
    r"typing(_extensions)?|pydantic\w*|annotated_types|builtins|collections|dataclasses|datetime|decimal|enum|abc"
    r"|fractions|ipaddress|pathlib|re|uuid|sqlmodel|fastapi|langchain\w*|openai|strenum"
)


class Imported(NamedTuple):
    module: str
    name: str


# A class, an assigned value, an import, or another statement that binds a name to something that we cannot know.
Meaning = ast.AST | Imported


class _Binding(NamedTuple):
    ends: tuple[int, int]
    meaning: Meaning


class PythonModule:
    """Raises DocumentError, with the line of a syntax error."""

    def __init__(self, text: str) -> None:
        self.text, code = code_in(text)
        self.budget = Budget()
        self.classes: list[ast.ClassDef] = []
        self._lines = code.split("\n")
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._bindings: dict[tuple[ast.AST, str], list[_Binding]] = defaultdict(list)
        with within_depth():
            self.tree = _parse(code)
            self._scopes: list[tuple[ast.AST, ...]] = [(self.tree,)] * (len(self._lines) + 2)  # by line
            self._bind_all(self.tree, (self.tree,))

    def meaning(self, node: ast.AST | None) -> Meaning | None:
        """What a name, or an attribute of a class, is bound to where it stands."""
        if isinstance(node, ast.Attribute) and isinstance(owner := self.meaning(node.value), ast.ClassDef):
            return self.member(owner, node.attr)
        if not isinstance(node, ast.Name):
            return None
        position = (node.lineno, node.col_offset)
        for scope in reversed(self._scopes[node.lineno]):
            if bindings := self._bindings.get((scope, node.id)):
                earlier = bisect.bisect_right(bindings, position, key=lambda binding: binding.ends)
                return bindings[max(earlier - 1, 0)].meaning
        return None

    def member(self, scope: ast.AST, name: str) -> Meaning | None:
        bindings = self._bindings.get((scope, name))
        return bindings[-1].meaning if bindings else None

    def name(self, node: ast.AST | None) -> str:
        """The last name in `typing.List[int]`, `Field(...)` and the like, whatever it was imported as."""
        match node:
            case ast.Name(id=name):
                return meaning.name if isinstance(meaning := self.meaning(node), Imported) else name
            case ast.Attribute(attr=name):
                return name
            case ast.Subscript(value=inner) | ast.Call(func=inner):
                return self.name(inner)
        return ""

    def library_name(self, node: ast.AST | None) -> str:
        """`name`, unless it is the user's own: their `Path` or `Json` is not the one that we know."""
        first = node
        while isinstance(first, ast.Attribute | ast.Subscript | ast.Call):
            first = first.func if isinstance(first, ast.Call) else first.value
        meaning = self.meaning(first)
        is_known = meaning is None or (isinstance(meaning, Imported) and _LIBRARIES.fullmatch(meaning.module))
        return self.name(node) if is_known else ""

    def span(self, node: Located) -> Span:
        last = node.end_lineno or node.lineno
        start, end = self._offset(node.lineno, node.col_offset), self._offset(last, node.end_col_offset or 0)
        return Span(node.lineno, last, start, end)

    def _offset(self, line: int, column: int) -> int:
        text = self._lines[line - 1]  # a column counts bytes
        return self._starts[line - 1] + (column if text.isascii() else len(text.encode()[:column].decode()))

    def _bind_all(self, holder: ast.AST, scopes: tuple[ast.AST, ...]) -> None:
        for node in ast.iter_child_nodes(holder):
            if isinstance(node, ast.expr):
                continue
            if isinstance(node, ast.stmt | ast.arg):
                ends = (node.end_lineno or node.lineno, node.end_col_offset or 0)
                for name, meaning in _bound_by(node, scopes[-1]):
                    bisect.insort(self._bindings[scopes[-1], name], _Binding(ends, meaning), key=lambda each: each.ends)
            if isinstance(node, ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                self.classes += [node] if isinstance(node, ast.ClassDef) else []
                inner, lines = (*scopes, node), slice(node.body[0].lineno, (node.end_lineno or 0) + 1)
                self._scopes[lines] = [inner] * (lines.stop - lines.start)
                self._bind_all(node, inner)
            else:
                self._bind_all(node, scopes)


def unquoted(node: ast.expr) -> ast.expr:
    """A forward reference as the hint that it spells, standing where the string stands."""
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        with contextlib.suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            hint = ast.parse(f"({node.value}\n)", mode="eval").body
            for part in ast.walk(hint):
                ast.copy_location(part, node)
            return hint
    return node


def subscripts(node: ast.expr) -> list[ast.expr]:
    if not isinstance(node, ast.Subscript):
        return []
    return node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]


def _parse(code: str) -> ast.Module:
    is_indented = re.match(r"(?>[ \t]*(?:#.*)?\n)*+[ \t]+\S", code)
    try:
        with warnings.catch_warnings(action="ignore"):  # "\d" in a plain string
            if not is_indented:
                return ast.parse(code)
            # Copied out of a block. Under an `if` it parses with every column as it was.
            block = ast.increment_lineno(ast.parse(f"if 1:\n{code}"), -1)
            return ast.Module([*vars(block.body[0])["body"], *block.body[1:]], [])
    except SyntaxError as error:
        line = max((error.lineno or 1) - bool(is_indented), 1)
        raise DocumentError(f"Python: {error.msg}", line, error.offset or 1) from None
    except ValueError:
        raise DocumentError("this source holds a character or a number that cannot be read") from None


def _bound_by(node: ast.stmt | ast.arg, scope: ast.AST) -> list[tuple[str, Meaning]]:
    match node:
        case ast.ClassDef(name=name) | ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.arg(arg=name):
            return [(name, node)]
        case ast.ImportFrom(module=module, level=level, names=names):
            package = "" if level else (module or "").partition(".")[0]
            return [(alias.asname or alias.name, Imported(package, alias.name)) for alias in names]
        case ast.Import(names=names):
            packages = [alias.name.partition(".")[0] for alias in names]
            return [(alias.asname or top, Imported(top, top)) for alias, top in zip(names, packages, strict=True)]
        case ast.Assign(targets=[ast.Name(id=name)], value=value):
            return [(name, value)]
        case ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value, annotation=hint):
            # In `date: date = None` the field does not hide the type.
            is_field = isinstance(scope, ast.ClassDef) and "ClassVar" not in ast.dump(hint)
            return [] if is_field else [(name, value)]
        case ast.AugAssign(target=target) | ast.For(target=target) | ast.Assign(targets=[target, *_]):
            stored = (part for part in ast.walk(target) if isinstance(part, ast.Name))
            return [(part.id, node) for part in stored if isinstance(part.ctx, ast.Store)]
        case _ if type(node).__name__ == "TypeAlias":  # `type X = ...`, from Python 3.12 on
            return [(vars(node)["name"].id, node)]
    return []
