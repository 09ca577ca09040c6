"""A JavaScript or TypeScript text as a syntax tree, and what each name in it stands for. Nothing is run."""

import bisect
import itertools
import re
from collections.abc import Iterator
from typing import Literal

import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from schemalab.importers.sources.reading import Budget, code_in
from schemalab.text.document import DocumentError, Span

Space = Literal["value", "type"]

_SPACES: dict[str, tuple[Space, ...]] = {
    **dict.fromkeys(("variable_declarator", "function_declaration", "required_parameter"), ("value",)),
    **dict.fromkeys(("interface_declaration", "type_alias_declaration"), ("type",)),
    **dict.fromkeys(("enum_declaration", "class_declaration", "import_specifier"), ("value", "type")),
}
_SCOPES = {"program", "statement_block", "arrow_function", "function_declaration", "function_expression"}
_SCOPES |= {"method_definition", "for_statement"}
_WRAPPERS = {"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression"}
_WRAPPERS |= {"parenthesized_type", "readonly_type", "type_annotation", "opting_type_annotation", "default_type"}
_WRAPPERS |= {"omitting_type_annotation", "constraint"}
# The grammar takes a member such as `in_stock`, after a line with no semicolon, for the operator `in`.
_MISTAKEN_FOR_IN = re.compile(rb"(?m)^([ \t]*+)i(?=n(?>stanceof)?+(?:[_$\d]|\??:))")


class ScriptModule:
    """Raises DocumentError, with the line of a syntax error."""

    def __init__(self, text: str) -> None:
        self.text, code = code_in(text)
        self.budget = Budget()
        self._data = code.encode()
        self._lines = self._data.split(b"\n")
        self._byte_starts = [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]
        self._starts = [0, *itertools.accumulate(len(line) + 1 for line in code.split("\n"))]
        self.tree = self._parse()
        self.declarations: list[Node] = []  # in the order of the text
        self._bindings: dict[tuple[Space, str], list[tuple[Node, Node]]] = {}  # each scope, and the declaration
        self._bind_all()

    def code(self, node: Node | None) -> str:
        """Use this, and not `node.text`: the parser sees a few words disguised."""
        return self._data[node.start_byte : node.end_byte].decode() if node else ""

    def line(self, node: Node) -> int:
        return bisect.bisect_right(self._byte_starts, node.start_byte)

    def span(self, node: Node) -> Span:
        line, last = self.line(node), bisect.bisect_right(self._byte_starts, node.end_byte)
        return Span(line, last, self._offset(line, node.start_byte), self._offset(last, node.end_byte))

    def declared(self, use: Node, space: Space) -> list[Node]:
        """The declarations of a name in the innermost scope that has any. An interface may have several."""
        bindings = self._bindings.get((space, self.code(use)), [])
        self.budget.spend(self.line(use), len(bindings) // 10)
        around = [each for each in bindings if each[0].start_byte <= use.start_byte < each[0].end_byte]
        innermost = min((scope for scope, _ in around), key=lambda each: each.end_byte - each.start_byte, default=None)
        return [declaration for scope, declaration in around if scope == innermost]

    def assigned(self, use: Node) -> Node | None:
        """The expression that a name is bound to."""
        if use.type not in ("identifier", "shorthand_property_identifier"):
            return None
        declarations = self.declared(use, "value")
        is_plain = len(declarations) == 1 and declarations[0].type == "variable_declarator"
        return part(declarations[0], "value") if is_plain else None

    def followed(self, node: Node) -> Node:
        """Through casts, brackets and names, to the expression itself."""
        while (value := self.assigned(node := unwrapped(node))) is not None:
            self.budget.spend(self.line(node), 10)
            node = value
        return node

    def name_of(self, declaration: Node) -> str:
        return self.code(part(declaration, "alias") or part(declaration, "name") or part(declaration, "pattern"))

    def _offset(self, line: int, byte: int) -> int:
        before = self._lines[line - 1][: byte - self._byte_starts[line - 1]]
        return self._starts[line - 1] + (len(before) if before.isascii() else len(before.decode()))

    def _parse(self) -> Node:
        data = _MISTAKEN_FOR_IN.sub(rb"\1_", self._data).replace(b"export type *", b"export      *")
        tree = Parser(Language(tree_sitter_typescript.language_typescript())).parse(data).root_node
        if tree.has_error and re.search(rb"</|/>", data):
            tree = Parser(Language(tree_sitter_typescript.language_tsx())).parse(data).root_node
        if not tree.has_error:
            return tree
        fault = tree
        while inner := next((child for child in fault.children if child.has_error or child.is_missing), None):
            fault = inner
        if fault.is_missing:
            raise DocumentError(f"TypeScript: {fault.type} is missing here", self.line(fault))
        words = self.code(fault).split("\n")[0][:40]
        cause = f"TypeScript: {words!r} cannot be read; look for a missing comma, quote or bracket"
        raise DocumentError(cause, self.line(fault))

    def _bind_all(self) -> None:
        pending = [(self.tree, self.tree)]
        while pending:
            node, scope = pending.pop()
            if node.type in _SPACES:
                self.declarations.append(node)
                for space in _SPACES[node.type]:
                    self._bindings.setdefault((space, self.name_of(node)), []).append((scope, node))
            elif node.type in ("assignment_expression", "augmented_assignment_expression"):  # no longer a constant
                for binding in self._bindings.get(("value", self.code(part(node, "left"))), [])[-1:]:
                    self._bindings["value", self.name_of(binding[1])].append((binding[0], binding[1]))
            inner = node if node.type in _SCOPES else scope
            pending += [(child, inner) for child in reversed(node.named_children)]


def part(node: Node, name: str) -> Node | None:
    return node.child_by_field_name(name)


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (inner := parts(node)):
        node = inner[0]
    return node


def descendants(node: Node) -> Iterator[Node]:
    pending = [node]
    while pending:
        yield (each := pending.pop())
        pending += reversed(each.named_children)


def returned(function: Node) -> Node | None:
    """The expression that a function consists of."""
    body = part(function, "body") if function.type in _SCOPES else None
    if body is None or body.type != "statement_block":
        return body
    match parts(body):
        case [statement] if statement.type == "return_statement" and parts(statement):
            return parts(statement)[0]
    return None
