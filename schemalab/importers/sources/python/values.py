"""The value of a Python expression, where its syntax alone shows it."""

import ast
import datetime
import inspect
import operator
import textwrap
from collections.abc import Callable
from typing import Any

from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.reading import Computed
from schemalab.text import jsontext

_ENUMS = {"Enum", "StrEnum", "IntEnum", "Flag", "IntFlag"}
_ARITHMETIC: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Pow: operator.pow,
}
# Calls whose result follows from their literal arguments, as Pydantic writes it in JSON.
_CALLS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("Decimal", "UUID", "Path", "compile"), lambda text: str(text)),
    **dict.fromkeys(("list", "tuple", "set", "frozenset"), lambda items=(): list(items)),
    "dict": dict,
    "dedent": textwrap.dedent,
    "cleandoc": inspect.cleandoc,
    "date": lambda *parts: datetime.date(*parts).isoformat(),
    "time": lambda *parts: datetime.time(*parts).isoformat(),
    "datetime": lambda *parts: datetime.datetime(*parts).isoformat(),
}
_LARGEST_OPERAND, _LARGEST_EXPONENT = 2**64, 64


def value_of(module: PythonModule, node: ast.expr) -> Any:
    """The JSON value of a literal, of names bound to literals, or of an enum's member. Raises Computed."""
    module.budget.begin_value()
    try:
        return jsontext.parse_strict(jsontext.compact(_evaluate(module, node)))
    except (TypeError, ValueError, ArithmeticError, RecursionError):
        raise Computed from None


def enum_bases(module: PythonModule, definition: ast.ClassDef) -> set[str]:
    """The names of all that an enum derives from; empty for another class."""
    names, pending = set(), [definition]
    for each in pending:
        for base in each.bases:
            module.budget.spend(base.lineno)
            if not isinstance(parent := module.meaning(base), ast.ClassDef):
                names.add(module.name(base))
            elif parent not in pending:
                pending.append(parent)
    return names if names & _ENUMS else set()


def enum_members(module: PythonModule, definition: ast.ClassDef) -> dict[str, ast.expr]:
    """With `auto()` worked out."""
    members: dict[str, ast.expr] = {}
    bases, last = enum_bases(module, definition), 0
    for node in definition.body:
        match node:
            case (
                ast.Assign(targets=[ast.Name(id=name)], value=value)
                | ast.AnnAssign(target=ast.Name(id=name), value=ast.expr() as value)
            ) if not name.startswith("_"):
                if module.name(value) == "auto":
                    number = max(last * 2, 1) if bases & {"Flag", "IntFlag"} else last + 1
                    last, spelt = number, str(number) if "str" in bases else number
                    value = ast.copy_location(ast.Constant(name.lower() if "StrEnum" in bases else spelt), value)
                elif isinstance(value, ast.Constant) and isinstance(value.value, int):
                    last = value.value
                members[name] = value
    return members


def _evaluate(module: PythonModule, node: ast.expr) -> Any:
    module.budget.spend_on_value(node.lineno)
    match node:
        case ast.Constant(value=str() as text):
            module.budget.spend_on_value(node.lineno, len(text) // 100)
            return jsontext.mend(text)
        case ast.Constant(value=int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_evaluate(module, operand)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _calculate(op, _evaluate(module, left), _evaluate(module, right))
        case ast.JoinedStr(values=parts):
            return "".join(str(_evaluate(module, part)) for part in parts)
        case ast.FormattedValue(value=ast.Name() | ast.Constant() as inner, conversion=-1, format_spec=None):
            if isinstance(value := _evaluate(module, inner), str | int | float):
                return value
        case ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items):
            return [value for item in items for value in _spread(module, item)]
        case ast.Dict(keys=keys, values=values):
            entries: dict[Any, Any] = {}
            for key, item in zip(keys, values, strict=True):
                entries |= {_evaluate(module, key): _evaluate(module, item)} if key else _evaluate(module, item)
            return entries
        case ast.Call():
            return _call(module, node)
        case ast.Name() | ast.Attribute():
            return _named(module, node)
    raise Computed


def _spread(module: PythonModule, item: ast.expr) -> list[Any]:
    return list(_evaluate(module, item.value)) if isinstance(item, ast.Starred) else [_evaluate(module, item)]


def _calculate(op: ast.operator, left: Any, right: Any) -> Any:
    are_small = all(isinstance(each, int | float) and abs(each) <= _LARGEST_OPERAND for each in (left, right))
    if not (are_small or isinstance(op, ast.Add)) or (isinstance(op, ast.Pow) and right > _LARGEST_EXPONENT):
        raise Computed
    return _ARITHMETIC[type(op)](left, right)


def _call(module: PythonModule, call: ast.Call) -> Any:
    name = module.name(call)
    if isinstance(call.func, ast.Attribute) and name == "strip" and not call.args:
        return str.strip(_evaluate(module, call.func.value))
    if name not in _CALLS or isinstance(module.meaning(call.func), ast.AST):
        raise Computed
    if not call.args and name in ("time", "date", "datetime"):  # `time.time()` is the clock
        raise Computed
    named = {word.arg or "": _evaluate(module, word.value) for word in call.keywords}
    return _CALLS[name](*(_evaluate(module, argument) for argument in call.args), **named)


def _named(module: PythonModule, node: ast.Name | ast.Attribute) -> Any:
    if isinstance(node, ast.Attribute):
        if isinstance(owner := module.meaning(node.value), ast.ClassDef) and enum_bases(module, owner):
            module.budget.spend_on_value(node.lineno, len(owner.body) // 20)
            if member := enum_members(module, owner).get(node.attr):
                return _evaluate(module, member)
        elif node.attr == "value" and isinstance(node.value, ast.Attribute):
            return _evaluate(module, node.value)
    if isinstance(meaning := module.meaning(node), ast.expr):
        return _evaluate(module, meaning)
    raise Computed
