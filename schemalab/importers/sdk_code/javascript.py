"""The syntax tree of JavaScript or TypeScript, in the shape that syntax.py gives both languages."""

from functools import partial

import tree_sitter

from schemalab.importers.sdk_code import syntax
from schemalab.importers.sdk_code.syntax import At, Node
from schemalab.importers.sources.reading import Computed
from schemalab.importers.sources.script import ScriptModule, source_of
from schemalab.importers.sources.script.module import part, parts, unwrapped
from schemalab.importers.sources.script.values import enum_members, piece_of, value_of

_OPERATORS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!="}
_FUNCTIONS = {"arrow_function", "function_expression", "function_declaration", "method_definition"}
_FUNCTIONS |= {"generator_function", "generator_function_declaration"}
_LITERALS = {"string", "number", "true", "false", "null"}
_NAMES = {"identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern", "this", "undefined"}


def read_program(text: str) -> syntax.Program:
    module = ScriptModule(text)
    return syntax.Program(module.text, False, _Lowering(module).block(module.tree), partial(source_of, module))


class _Lowering:
    def __init__(self, module: ScriptModule) -> None:
        self._module = module
        self._nowhere = self._at(module.tree)

    def _at(self, node: tree_sitter.Node) -> At:
        return At(self._module.span(node), node)

    def block(self, node: tree_sitter.Node) -> syntax.Block:
        """Functions may be called above their declarations."""
        statements = sorted(parts(node), key=lambda each: (part(each, "declaration") or each).type not in _FUNCTIONS)
        return syntax.Block(self._at(node), [self._lower(each) for each in statements], node.type == "statement_block")

    def _field(self, node: tree_sitter.Node, name: str) -> Node:
        child = part(node, name)
        return self._lower(child) if child else syntax.Opaque(self._at(node))

    def _lower(self, node: tree_sitter.Node) -> Node:
        node = unwrapped(node)
        at = self._at(node)
        return self._statement(node, at) or self._expression(node, at) or self._opaque(node, at)

    def _opaque(self, node: tree_sitter.Node, at: At) -> Node:
        return syntax.Opaque(at, [self._lower(each) for each in parts(node) if not each.type.endswith("type")])

    def _statement(self, node: tree_sitter.Node, at: At) -> Node | None:
        field, nothing = partial(self._field, node), syntax.Block(at, [])
        match node.type:
            case "statement_block" | "expression_statement" | "export_statement" | "else_clause" | "class_body":
                return self.block(node)
            case "lexical_declaration" | "variable_declaration":
                return self.block(node)
            case "variable_declarator":
                return syntax.Assign(at, field("name"), field("value") if part(node, "value") else self._undefined(at))
            case "function_declaration" | "generator_function_declaration" | "method_definition":
                return syntax.Assign(at, self._declared(node), self._function(node, at))
            case "public_field_definition":
                return syntax.Assign(at, self._declared(node), field("value"))
            case "class_declaration":
                return syntax.Assign(at, name := self._declared(node), syntax.Class(at, name.name, field("body")))
            case "enum_declaration":
                return syntax.Assign(at, self._declared(node), self._enum(node, at))
            case "import_statement":
                return self._imports(node, at)
            case "interface_declaration" | "type_alias_declaration":
                return nothing
            case "return_statement":
                return syntax.Leave(at, self._lower(parts(node)[0]) if parts(node) else self._undefined(at))
            case "throw_statement" | "break_statement" | "continue_statement":
                return syntax.Leave(at)
            case "if_statement":
                return syntax.Branch(at, field("condition"), field("consequence"), field("alternative"))
            case "catch_clause" | "switch_case" | "switch_default":
                return syntax.Branch(at, syntax.Opaque(at), self.block(node), nothing)
            case "try_statement" | "finally_clause":
                return self.block(node)
            case "for_in_statement":
                over = field("right") if self._operator(node) == "of" else syntax.Opaque(at)
                return syntax.Loop(at, field("left"), over, field("body"))
            case "for_statement" | "while_statement" | "do_statement":
                return syntax.Loop(at, syntax.Opaque(at), syntax.Opaque(at, [field("condition")]), field("body"))
        return None

    def _expression(self, node: tree_sitter.Node, at: At) -> Node | None:
        field, members = partial(self._field, node), parts(node)
        match node.type:
            case kind if kind in _LITERALS:
                return self._literal(node, at)
            case kind if kind in _NAMES:
                return syntax.Name(at, self._module.code(node))
            case kind if kind in _FUNCTIONS:
                return self._function(node, at)
            case "property_identifier" | "private_property_identifier":
                return syntax.Constant(at, self._module.code(node))
            case "await_expression" | "computed_property_name" | "template_substitution":
                return self._lower(members[0])
            case "template_string":
                return syntax.Operation(at, "text", [self._piece(each) for each in members])
            case "member_expression" | "subscript_expression":
                return syntax.Member(at, field("object"), field("property" if part(node, "property") else "index"))
            case "spread_element" | "rest_pattern":
                return syntax.Spread(at, self._lower(members[0]))
            case "array" | "array_pattern":
                return syntax.ListOf(at, [self._lower(each) for each in members])
            case "object" | "object_pattern":
                return syntax.ObjectOf(at, [self._entry(each) for each in members])
            case "call_expression" | "new_expression":
                return self._call(node, at)
            case "assignment_expression":
                return syntax.Assign(at, field("left"), field("right"), is_local=False)
            case "augmented_assignment_expression":
                result = syntax.Operation(at, self._operator(node, "="), [field("left"), field("right")])
                return syntax.Assign(at, field("left"), result, is_local=False)
            case "update_expression":
                return syntax.Assign(at, field("argument"), syntax.Opaque(at), is_local=False)
            case "ternary_expression":
                return syntax.Operation(at, "if", [field("condition"), field("consequence"), field("alternative")])
            case "binary_expression":
                return syntax.Operation(at, self._operator(node), [field("left"), field("right")])
            case "unary_expression" if self._operator(node) == "delete":
                return syntax.Assign(at, field("argument"), self._undefined(at), is_local=False)
            case "unary_expression":
                return syntax.Operation(at, self._operator(node), [field("argument")])
        return None

    def _operator(self, node: tree_sitter.Node, less: str = "") -> str:
        sign = self._module.code(part(node, "operator")).removesuffix(less)
        return _OPERATORS.get(sign, sign)

    def _undefined(self, at: At) -> Node:
        return syntax.Name(at, "undefined")

    def _declared(self, node: tree_sitter.Node) -> syntax.Name:
        return syntax.Name(self._at(node), self._module.name_of(node))

    def _literal(self, node: tree_sitter.Node, at: At) -> Node:
        try:
            return syntax.Constant(at, value_of(self._module, node))
        except Computed:
            return syntax.Opaque(at)

    def _piece(self, node: tree_sitter.Node) -> Node:
        if node.type == "template_substitution":
            return self._lower(node)
        try:
            return syntax.Constant(self._nowhere, piece_of(self._module, node))
        except ValueError:
            return syntax.Opaque(self._at(node))

    def _enum(self, node: tree_sitter.Node, at: At) -> Node:
        try:
            members = enum_members(self._module, node).items()
        except Computed:
            return syntax.Opaque(at)
        return syntax.ObjectOf(at, [(syntax.Constant(at, name), syntax.Constant(at, value)) for name, value in members])

    def _entry(self, node: tree_sitter.Node) -> tuple[Node, Node] | syntax.Spread:
        at = self._at(node)
        if part(node, "key"):
            return self._field(node, "key"), self._field(node, "value")
        if node.type == "method_definition":
            return self._field(node, "name"), self._function(node, at)
        if node.type == "object_assignment_pattern":
            fallback = syntax.Operation(at, "??", [self._field(node, "left"), self._field(node, "right")])
            return syntax.Constant(at, self._module.code(part(node, "left"))), fallback
        value = self._lower(node)
        return value if isinstance(value, syntax.Spread) else (syntax.Constant(at, self._module.code(node)), value)

    def _call(self, node: tree_sitter.Node, at: At) -> Node:
        callee, given = part(node, "function") or part(node, "constructor"), part(node, "arguments")
        arguments = [self._lower(each) for each in ([given] if given and given.type != "arguments" else parts(given))]
        match self._module.code(callee), arguments:
            case "require" | "import", [syntax.Constant(value=str() as path)]:
                return syntax.Import(at, path)
        return syntax.Call(at, self._lower(callee) if callee else syntax.Opaque(at), syntax.ListOf(at, arguments))

    def _function(self, node: tree_sitter.Node, at: At) -> Node:
        parameters = [
            syntax.Parameter(self._field(each, "pattern"), self._field(each, "value") if part(each, "value") else None)
            for each in parts(part(node, "parameters"))
        ]
        parameters += [syntax.Parameter(self._field(node, "parameter"))] if part(node, "parameter") else []
        body = self._field(node, "body")
        is_one_value = not isinstance(body, syntax.Block)
        return syntax.Function(
            at, self._module.name_of(node), parameters, syntax.Leave(at, body) if is_one_value else body
        )

    def _imports(self, node: tree_sitter.Node, at: At) -> Node:
        package, code = self._module.code(part(node, "source"))[1:-1].removeprefix("npm:"), self._module.code
        paths: dict[str, str] = {}
        for clause in (each for holder in parts(node) if holder.type == "import_clause" for each in parts(holder)):
            if clause.type == "named_imports":
                paths |= {self._module.name_of(each): f"{package}.{code(part(each, 'name'))}" for each in parts(clause)}
            elif clause.type == "namespace_import":
                paths[code(parts(clause)[0])] = package
            else:
                paths[code(clause)] = f"{package}.{code(clause)}"
        bound = (syntax.Assign(at, syntax.Name(at, name), syntax.Import(at, path)) for name, path in paths.items())
        return syntax.Block(at, list(bound))
