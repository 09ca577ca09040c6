"""Python's syntax tree, in the shape that syntax.py gives both languages."""

import ast
import re
from collections.abc import Iterable
from functools import partial

from schemalab.importers.sdk_code import syntax
from schemalab.importers.sdk_code.syntax import At, Node
from schemalab.importers.sources.python import PythonModule, source_of

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.BitOr: "|",
    ast.USub: "-",
    ast.Not: "not",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
}
_FOR_A_SHELL = re.compile(r"^(?:[!%]|\$ )?(?:pip3?|uv) (?:install|add|pip) .*", re.MULTILINE)


def read_program(text: str) -> syntax.Program:
    module = PythonModule(_FOR_A_SHELL.sub(lambda line: " " * len(line[0]), text))
    return syntax.Program(module.text, True, _Lowering(module).block(module.tree.body), partial(source_of, module))


class _Lowering:
    def __init__(self, module: PythonModule) -> None:
        self._module = module
        self._nowhere = self._at(ast.Pass(lineno=1, col_offset=0))

    def _at(self, node: ast.expr | ast.stmt | ast.arg) -> At:
        return At(self._module.span(node), node)

    def block(self, statements: Iterable[ast.stmt]) -> syntax.Block:
        return syntax.Block(self._nowhere, [self._statement(each) for each in statements])

    def _statement(self, node: ast.stmt) -> Node:
        at, lower = self._at(node), self._expression
        match node:
            case ast.Expr(value):
                return lower(value)
            case ast.Assign(targets, value):
                others = (syntax.Assign(at, lower(target), lower(targets[0])) for target in targets[1:])
                return syntax.Block(at, [syntax.Assign(at, lower(targets[0]), lower(value)), *others])
            case ast.AnnAssign(target, _, ast.expr() as value):
                return syntax.Assign(at, lower(target), lower(value))
            case ast.AugAssign(target, op, value):
                result = syntax.Operation(at, _OPERATORS.get(type(op), ""), [lower(target), lower(value)])
                return syntax.Assign(at, lower(target), result)
            case ast.Import(names) | ast.ImportFrom(_, names):
                return syntax.Block(at, [self._import(at, getattr(node, "module", None), alias) for alias in names])
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                return syntax.Assign(at, syntax.Name(at, name), self._function(node))
            case ast.ClassDef(name, body=body):
                # A name just past its definition means that definition.
                native = ast.Name(name, lineno=node.end_lineno or 1, col_offset=node.end_col_offset or 0)
                docstring = ast.get_docstring(node, clean=False) or ""
                made = syntax.Class(At(at.span, native), name, self.block(body), docstring)
                return syntax.Assign(at, syntax.Name(at, name), made)
            case ast.Return(value):
                return syntax.Leave(at, lower(value) if value else syntax.Constant(at, None))
            case ast.Raise() | ast.Break() | ast.Continue():
                return syntax.Leave(at)
        return self._compound(node, at)

    def _compound(self, node: ast.stmt, at: At) -> Node:
        lower, unknown, nothing = self._expression, syntax.Opaque(at), self.block(())
        match node:
            case ast.If(test, body, otherwise):
                return syntax.Branch(at, lower(test), self.block(body), self.block(otherwise))
            case ast.For(target, over, body) | ast.AsyncFor(target, over, body):
                return syntax.Loop(at, lower(target), lower(over), self.block(body))
            case ast.While(test, body):
                return syntax.Loop(at, unknown, syntax.Opaque(at, [lower(test)]), self.block(body))
            case ast.With(items, body) | ast.AsyncWith(items, body):
                targets = (lower(item.optional_vars) if item.optional_vars else unknown for item in items)
                entered = (syntax.Assign(at, next(targets), lower(item.context_expr)) for item in items)
                return syntax.Block(at, [*entered, self.block(body)])
            case ast.Try(body, handlers, otherwise, last):
                caught = (syntax.Branch(at, unknown, self.block(each.body), nothing) for each in handlers)
                return syntax.Block(at, [self.block([*body, *otherwise]), *caught, self.block(last)])
            case ast.Match(_, cases):
                return syntax.Block(at, [syntax.Branch(at, unknown, self.block(each.body), nothing) for each in cases])
            case ast.Delete(targets):
                absent = syntax.Name(at, "NOT_GIVEN")
                return syntax.Block(at, [syntax.Assign(at, lower(target), absent) for target in targets])
        return self._opaque(node)

    def _import(self, at: At, module: str | None, alias: ast.alias) -> Node:
        name = alias.name if alias.asname else alias.name.partition(".")[0]
        path = f"{module}.{name}" if module else name
        return syntax.Assign(at, syntax.Name(at, alias.asname or name), syntax.Import(at, path))

    def _parameters(self, signature: ast.arguments) -> list[syntax.Parameter]:
        positional = [*signature.posonlyargs, *signature.args]
        defaults = [*[None] * (len(positional) - len(signature.defaults)), *signature.defaults, *signature.kw_defaults]
        return [
            syntax.Parameter(
                syntax.Name(self._at(each), each.arg), self._expression(default) if default else None, each.annotation
            )
            for each, default in zip([*positional, *signature.kwonlyargs], defaults, strict=True)
        ]

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        return syntax.Function(
            self._at(node),
            node.name,
            self._parameters(node.args),
            self.block(node.body),
            node.args.kwarg.arg if node.args.kwarg else "",
            ast.get_docstring(node) or "",
            node.returns,
            [self._expression(each) for each in node.decorator_list],
        )

    def _expression(self, node: ast.expr) -> Node:
        at, lower = self._at(node), self._expression
        match node:
            case ast.Constant(str() | int() | float() | None as value):
                return syntax.Constant(at, value)
            case ast.Name(name):
                return syntax.Name(at, name)
            case ast.Attribute(owner, name):
                return syntax.Member(at, lower(owner), syntax.Constant(at, name))
            case ast.Subscript(owner, key):
                return syntax.Member(at, lower(owner), lower(key))
            case ast.Await(value) | ast.FormattedValue(value, -1, None):
                return lower(value)
            case ast.Starred(value):
                return syntax.Spread(at, lower(value))
            case ast.List(members) | ast.Tuple(members):
                return syntax.ListOf(at, [lower(each) for each in members])
            case ast.Dict(keys, values):
                pairs = zip(keys, map(lower, values), strict=True)
                return syntax.ObjectOf(at, [(lower(key), v) if key else syntax.Spread(v.at, v) for key, v in pairs])
            case ast.Call(callee, arguments, keywords):
                named = syntax.ObjectOf(at, [self._keyword(each) for each in keywords], is_keywords=True)
                return syntax.Call(at, lower(callee), syntax.ListOf(at, [lower(each) for each in arguments]), named)
            case ast.Lambda(signature, body):
                return syntax.Function(at, "", self._parameters(signature), syntax.Leave(at, lower(body)))
            case ast.ListComp(member, [ast.comprehension(target, over, [])]):
                each = syntax.Function(at, "", [syntax.Parameter(lower(target))], syntax.Leave(at, lower(member)))
                return syntax.Call(
                    at, syntax.Member(at, lower(over), syntax.Constant(at, "map")), syntax.ListOf(at, [each])
                )
            case ast.JoinedStr(parts):
                return syntax.Operation(at, "text", [lower(each) for each in parts])
            case ast.IfExp(test, then, otherwise):
                return syntax.Operation(at, "if", [lower(test), lower(then), lower(otherwise)])
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return syntax.Operation(at, _OPERATORS.get(type(op), ""), [lower(left), lower(right)])
            case ast.BoolOp(joiner, operands):
                return syntax.Operation(at, _OPERATORS[type(joiner)], [lower(each) for each in operands])
            case ast.UnaryOp(sign, operand):
                return syntax.Operation(at, _OPERATORS.get(type(sign), ""), [lower(operand)])
            case ast.NamedExpr(name_node, value):
                return syntax.Assign(at, lower(name_node), lower(value))
        return self._opaque(node)

    def _keyword(self, keyword: ast.keyword) -> tuple[Node, Node] | syntax.Spread:
        value = self._expression(keyword.value)
        if keyword.arg is None:
            return syntax.Spread(value.at, value)
        line, column = keyword.lineno, keyword.col_offset
        name = ast.Name(keyword.arg, lineno=line, col_offset=column, end_col_offset=column + len(keyword.arg.encode()))
        return syntax.Constant(self._at(name), keyword.arg), value

    def _opaque(self, node: ast.expr | ast.stmt) -> Node:
        """A comprehension's own names must not be taken for outer ones."""
        at = self._at(node)
        loops = getattr(node, "generators", ())
        own = [syntax.Assign(at, self._expression(loop.target), syntax.Opaque(at)) for loop in loops]
        children = [*(loop.iter for loop in loops), *ast.iter_child_nodes(node)]
        inner = [self._expression(child) for child in children if isinstance(child, ast.expr)]
        return syntax.Opaque(at, [syntax.Block(at, [*own, *inner], is_scope=True)] if own else inner)
