"""Reads a Python literal from its syntax tree."""

import ast
import io
import re
import tokenize
import warnings
from itertools import islice
from typing import Any

from schemalab import limits
from schemalab.text import pointer
from schemalab.text.document.model import DocumentError, Places, too_many_values

_TOKEN = re.compile(r"""'[^'\n{]*+'|"[^"\n{]*+"|\w++|\S""")
_JSON_NAMES = {"true": True, "false": False, "null": None}


def read_python(text: str) -> tuple[Any, Places]:
    # A syntax tree takes hundreds of bytes a token. A value has four at most: its key, a colon, itself and a comma.
    if next(islice(_TOKEN.finditer(text), 4 * limits.LOOSE_VALUES, None), None):
        raise too_many_values(limits.LOOSE_VALUES)
    # Brackets make leading blank lines and indentation legal without moving any line.
    source = f"({text}\n)"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # "\d" in a plain string
            tree = ast.parse(source, mode="eval")
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise RecursionError from None
        raise DocumentError(error.msg, error.lineno or 1, error.offset or 1) from None
    except (ValueError, MemoryError, RecursionError):
        raise DocumentError("this is not a Python literal") from None
    if not isinstance(tree.body, ast.Dict | ast.List):
        raise DocumentError("expected a dict or a list")
    _refuse_missing_commas(source)
    places = Places({"": tree.body.lineno})
    return _value(tree.body, "", places), places


def _refuse_missing_commas(source: str) -> None:
    """Python joins ["a" "b"] into one string. Outside parentheses that is nearly always a slip."""
    brackets: list[str] = []
    previous = None
    for token in tokenize.generate_tokens(io.StringIO(source).readline):
        if token.type in (tokenize.NL, tokenize.COMMENT):
            continue
        if token.type == tokenize.OP and token.string in ("(", "[", "{"):
            brackets.append(token.string)
        elif token.type == tokenize.OP and token.string in (")", "]", "}"):
            brackets.pop()
        elif token.type == previous == tokenize.STRING and brackets[-1] == "[":
            raise DocumentError("a comma is missing between two strings", token.start[0], token.start[1] + 2)
        previous = token.type


def _value(node: ast.expr, place: str, places: Places) -> Any:
    match node:
        case ast.Dict():
            return _object(node, place, places)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            places.lines.update((f"{place}/{index}", item.lineno) for index, item in enumerate(items))
            return [_value(item, f"{place}/{index}", places) for index, item in enumerate(items)]
        case ast.Constant(value=str() | int() | float() | None as value):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=ast.Constant(value=int() | float() as number)):
            return -number
        case ast.Name(id=name) if name in _JSON_NAMES:
            return _JSON_NAMES[name]
        case ast.Name(id=name):
            raise _error(f"{name} is a name, not a value; put it in quotes if it is text", node)
    raise _error("only plain values are read here; code is never run", node)


def _object(node: ast.Dict, place: str, places: Places) -> dict[str, Any]:
    members: dict[str, Any] = {}
    siblings: set[str] = set()
    for key, value in zip(node.keys, node.values, strict=True):
        if not (isinstance(key, ast.Constant) and isinstance(key.value, str)):
            raise _error("a key must be a string in quotes", key or value)
        member = pointer.child(place, key.value)
        places.add_key(member, key.lineno, key.value, siblings)
        members[key.value] = _value(value, member, places)
    return members


def _error(cause: str, node: ast.expr) -> DocumentError:
    return DocumentError(cause, node.lineno, node.col_offset + 2)
