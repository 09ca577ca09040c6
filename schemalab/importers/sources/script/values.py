"""The value of a JavaScript expression, where its syntax alone shows it."""

import operator
import re
from collections.abc import Callable
from typing import Any

from tree_sitter import Node

from schemalab.importers.sources.reading import Computed
from schemalab.importers.sources.script.module import ScriptModule, part, parts, unwrapped
from schemalab.text import jsontext

_WORDS = {"true": True, "false": False, "null": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_ARITHMETIC |= {"/": operator.truediv, "**": operator.pow}
_LARGEST_SAFE = 2**53 - 1
_CONSTANTS = {"Number.MAX_SAFE_INTEGER": _LARGEST_SAFE, "Number.MIN_SAFE_INTEGER": -_LARGEST_SAFE}
_FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "Object.keys": lambda entries: list(dict.keys(entries)),
    "Object.values": lambda entries: list(dict.values(entries)),
    "Object.freeze": lambda value: value,
}


def value_of(module: ScriptModule, node: Node) -> Any:
    """The JSON value of a literal, of names bound to literals, or of an enum. Raises Computed."""
    module.budget.begin_value()
    try:
        return jsontext.parse_strict(jsontext.compact(_evaluate(module, node)))
    except (TypeError, ValueError, LookupError, ArithmeticError, RecursionError):
        raise Computed from None


def key_of(module: ScriptModule, key: Node | None) -> str:
    """The name of an object's property, however it is written. Raises Computed."""
    if key is None:
        raise Computed
    if key.type.endswith("identifier"):
        return module.code(key)
    return str(value_of(module, parts(key)[0] if key.type == "computed_property_name" else key))


def enum_members(module: ScriptModule, declaration: Node) -> dict[str, Any]:
    members: dict[str, Any] = {}
    last: Any = -1
    for member in parts(part(declaration, "body")):
        module.budget.spend(module.line(member))
        value = part(member, "value")
        if value is None and isinstance(last, str):
            raise Computed
        last = last + 1 if value is None else value_of(module, value)
        members[key_of(module, member if value is None else part(member, "name"))] = last
    return members


def _evaluate(module: ScriptModule, node: Node | None) -> Any:
    if node is None:
        raise Computed
    node = unwrapped(node)
    module.budget.spend_on_value(module.line(node))
    match node.type:
        case "string" | "template_string":
            module.budget.spend_on_value(module.line(node), (node.end_byte - node.start_byte) // 100)
            text = "".join(piece_of(module, piece) for piece in parts(node))
            return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")  # joins escaped pairs
        case "number":
            digits = module.code(node).removesuffix("n")
            return _tidy(float(int(digits, 0) if re.match("0[xob]", digits, re.IGNORECASE) else digits))
        case word if word in _WORDS:
            return _WORDS[word]
        case "unary_expression" if module.code(part(node, "operator")) == "-":
            return -_evaluate(module, part(node, "argument"))
        case "binary_expression":
            left, right = (_evaluate(module, part(node, side)) for side in ("left", "right"))
            return _calculate(module.code(part(node, "operator")), left, right)
        case "array":
            return [value for item in parts(node) for value in _spread(module, item)]
        case "object":
            return {key: value for entry in parts(node) for key, value in _entries(module, entry).items()}
        case "identifier" | "shorthand_property_identifier":
            enums = [each for each in module.declared(node, "value") if each.type == "enum_declaration"]
            return enum_members(module, enums[0]) if enums else _evaluate(module, module.assigned(node))
        case "member_expression":
            code = module.code(node)
            return _CONSTANTS.get(code) or _evaluate(module, part(node, "object"))[module.code(part(node, "property"))]
        case "subscript_expression":
            return _evaluate(module, part(node, "object"))[_evaluate(module, part(node, "index"))]
        case "call_expression":
            return _call(module, node)
    raise Computed


def piece_of(module: ScriptModule, piece: Node) -> str:
    code = module.code(piece)
    if piece.type == "template_substitution":
        value = _evaluate(module, parts(piece)[0])
        if isinstance(value, dict | list):
            raise Computed
        return value if isinstance(value, str) else jsontext.compact(value)
    if piece.type != "escape_sequence":
        return code
    return chr(int(code[2:].strip("{}"), 16)) if code[1] in "ux" else _ESCAPES.get(code[1:], code[1:])


def _tidy(number: Any) -> Any:
    return int(number) if isinstance(number, float) and number.is_integer() and abs(number) < 1e21 else number


def _calculate(sign: str, left: Any, right: Any) -> Any:
    if sign == "+" and isinstance(left, str) and type(right) in (str, int, float):
        return f"{left}{right}"
    if not all(isinstance(each, int | float) for each in (left, right)):
        raise Computed
    return _tidy(_ARITHMETIC[sign](float(left), float(right)))


def _spread(module: ScriptModule, item: Node) -> list[Any]:
    return list(_evaluate(module, parts(item)[0])) if item.type == "spread_element" else [_evaluate(module, item)]


def _entries(module: ScriptModule, entry: Node) -> dict[str, Any]:
    if entry.type == "spread_element":
        return dict(_evaluate(module, parts(entry)[0]))
    if entry.type == "pair":
        key = part(entry, "key")
        name = module.code(key) if key and key.type == "property_identifier" else key_of(module, key)
        return {name: _evaluate(module, part(entry, "value"))}
    return {module.code(entry): _evaluate(module, entry)}


def _call(module: ScriptModule, call: Node) -> Any:
    function, arguments = part(call, "function"), parts(part(call, "arguments"))
    if function is None:
        raise Computed
    if module.code(function) in _FUNCTIONS and arguments:
        return _FUNCTIONS[module.code(function)](_evaluate(module, arguments[0]))
    match module.code(part(function, "property")), arguments:
        case "trim", []:
            return str.strip(_evaluate(module, part(function, "object")))
        case "join", [separator]:
            glue, items = _evaluate(module, separator), _evaluate(module, part(function, "object"))
            module.budget.spend_on_value(module.line(call), len(glue) * len(items) // 100)
            return str.join(glue, list.copy(items))
    raise Computed
