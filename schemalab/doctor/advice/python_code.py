"""Where things stand in a Python text, and the edits that advice is made of."""

import ast
import re
import textwrap
from collections.abc import Collection, Iterator

from schemalab.doctor.advice.model import Edit
from schemalab.importers.sources.python import PythonModule
from schemalab.text.document import Origin, Source

_HEADERS = {
    "Pydantic": ("class {}(BaseModel):", "pydantic", "BaseModel"),
    "dataclass": ("@dataclass\nclass {}:", "dataclasses", "dataclass"),
    "TypedDict": ("class {}(TypedDict):", "typing_extensions", "TypedDict"),
}


class PythonCode:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.module = PythonModule(source.text)
        self._declared: dict[int, tuple[ast.ClassDef, ast.AnnAssign | None]] = {}
        for owner in self.module.classes:
            fields = [node for node in owner.body if isinstance(node, ast.AnnAssign)]
            self._declared |= {self.module.span(node).start: (owner, node) for node in fields}
            self._declared[self.module.span(owner).start] = owner, None

    def declaration(self, origin: Origin) -> tuple[ast.ClassDef | None, ast.AnnAssign | None]:
        """Its class and its field. Those of another file are not in this text."""
        owner, field = self._declared.get(origin.span.start, (None, None))
        return (None, None) if origin.file else (owner, field)

    def text_of(self, node: ast.expr) -> str:
        span = self.module.span(node)
        return self.source.text[span.start : span.end]

    def parts(self, *nodes: ast.expr | None) -> Iterator[ast.expr]:
        """Every expression in them and in the aliases that they use, the outermost first."""
        pending = [node for node in nodes if node]
        for node in pending:
            yield node
            below = [child.value if isinstance(child, ast.keyword) else child for child in ast.iter_child_nodes(node)]
            below = below[1:] if isinstance(node, ast.Subscript | ast.Call) else below
            aliased = self.module.meaning(node) if isinstance(node, ast.Name) else None
            pending += [each for each in (*below, aliased) if isinstance(each, ast.expr) and each not in pending]

    def find(self, annotation: ast.expr, names: Collection[str]) -> ast.expr | None:
        hints = (node for node in self.parts(annotation) if not isinstance(node, ast.Call))
        return next((node for node in hints if self.module.library_name(node) in names), None)

    def option(self, field: ast.AnnAssign, *names: str) -> tuple[ast.Call, ast.keyword] | None:
        """A keyword argument of `Field(...)` or the like, wherever the field has it."""
        calls = (node for node in self.parts(field.annotation, field.value) if isinstance(node, ast.Call))
        return next(((call, given) for call in calls for given in call.keywords if given.arg in names), None)

    def replacing(self, node: ast.expr, text: str) -> Edit:
        span = self.module.span(node)
        return Edit(span.start, span.end, text)

    def with_option(self, field: ast.AnnAssign, call: ast.Call, old: ast.keyword, new: str = "") -> Edit:
        """The call with `new` in place of one keyword argument."""
        named = (
            new if each is old else f"{each.arg or '**'}{'=' * bool(each.arg)}{self.text_of(each.value)}"
            for each in call.keywords
        )
        arguments = [*map(self.text_of, call.args), *filter(None, named)]
        if not arguments and call is field.value:
            return self.without_value(field)
        for hint in () if arguments else self.parts(field.annotation):
            if (held := arguments_of(hint))[1:] == [call]:  # `Annotated[X, Field()]` says no more than `X`
                bare = self.text_of(held[0])
                return self.replacing(hint, f"({bare})" if "\n" in bare else bare)
        return self.replacing(call, f"{self.text_of(call.func)}({', '.join(arguments)})")

    def without_value(self, field: ast.AnnAssign) -> Edit:
        start, end = self.module.span(field.annotation).end, self.module.span(field).end
        return Edit(start + len(self.source.text[start:end].partition("=")[0].rstrip()), end, "")

    def lines_before(self, line: int, code: str) -> Edit:
        """New lines, indented like the one that they go above."""
        lines = self.source.source_lines
        start = sum(len(each) + 1 for each in lines[: line - 1])
        margin = lines[line - 1].removesuffix(lines[line - 1].lstrip())
        return Edit(start, start, textwrap.indent(code, margin))

    def new_class(self, name: str, fields: dict[str, str], line: int) -> tuple[Edit, ...]:
        return (self.lines_before(line, self.class_text(name, fields) + "\n\n"), *self.class_import())

    def class_text(self, name: str, fields: dict[str, str]) -> str:
        header = _HEADERS[self.source.syntax][0].format(name)
        return header + "".join(f"\n    {field}: {hint}" for field, hint in fields.items()) + "\n"

    def class_import(self) -> tuple[Edit, ...]:
        return self.imports(*_HEADERS[self.source.syntax][1:])

    def imports(self, library: str, name: str) -> tuple[Edit, ...]:
        """Nothing where the text imports the name, or is an excerpt that uses it without."""
        if self.module.member(self.module.tree, name) or re.search(rf"[(@]{name}\b", self.source.text):
            return ()
        body = self.module.tree.body
        leading = [node for node in body if not _is_preamble(node)] or body
        imports = [node for node in body[: body.index(leading[0])] if not isinstance(node, ast.Expr)]
        if not imports:
            return (self.lines_before(first_line(leading[0]), f"from {library} import {name}\n"),)
        end = (self.source.text + "\n").find("\n", self.module.span(imports[-1]).end) + 1
        return (Edit(end, end, f"from {library} import {name}\n"),)

    def line_for_class(self, owner: ast.ClassDef, user: ast.expr) -> int:
        """Where a class has to stand for `user` to name it, be that in `owner` or in an alias above."""
        if owner.lineno <= user.lineno <= (owner.end_lineno or owner.lineno):
            return first_line(owner)
        return first_line(next(node for node in self.module.tree.body if (node.end_lineno or 0) >= user.lineno))


def first_line(statement: ast.stmt) -> int:
    return min(node.lineno for node in (statement, *getattr(statement, "decorator_list", ())))


def arguments_of(hint: ast.expr) -> list[ast.expr]:
    if not isinstance(hint, ast.Subscript):
        return []
    return hint.slice.elts if isinstance(hint.slice, ast.Tuple) else [hint.slice]


def _is_preamble(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return is_docstring or isinstance(node, ast.Import | ast.ImportFrom)
