"""Advice for Zod schemas."""

from collections.abc import Callable

from tree_sitter import Node

from schemalab.doctor.advice.model import ORDINALS, Advice, Edit, Trouble, unused_name
from schemalab.doctor.advice.zod_code import Call, ZodCode, as_call
from schemalab.importers.sources.script.module import parts

_WRAPPERS = {"optional", "nullable", "nullish", "default", "prefault", "catch", "describe", "meta", "array", "or"}
_WRAPPERS |= {"refine", "superRefine", "transform", "pipe", "readonly", "brand"}
_NUMBERS = ("number", "int", "int32", "uint32", "float32", "float64")
_NOT_SCALAR = {"array", "object", "strictObject", "looseObject", "union", "discriminatedUnion", "enum", "literal"}
_NOT_SCALAR |= {"boolean", "null", "lazy", "optional", "nullable", "record", "tuple"}
_IN_WORDS = {
    "root": "Ask for an object with one field that holds it.",
    "map": "Use an array of objects with a `key` and a `value`, and build the record from it.",
    "tuple": "Use an object with a field for each position.",
    "any": "Name the type that it holds. If it can be anything, use `z.string()` for JSON text.",
    "optional": "Require the field, and make it `.nullable()`.",
    "extra": "Declare every field, in a plain `z.object`.",
    "recursion": "Use a flat array of objects with an `id` and a `parentId`, and build the tree from it.",
    "unwritable": "Ask for a type that JSON has, and convert it after parsing.",
}


def advise(code: ZodCode, trouble: Trouble) -> Advice | None:
    expression, adviser = code.expression(trouble.origin), _ADVISERS.get(trouble.kind)
    if advice := expression and adviser and adviser(code, trouble, expression):
        return advice
    if trouble.kind in _IN_WORDS:
        return Advice(_IN_WORDS[trouble.kind])
    if trouble.finding.effect == "ignored":
        return Advice("Zod still checks it, so catch the failed parse and ask again.")
    return None


def _for_root(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    text, root, z = code.source.text, code.source.root, code.namespace(expression)
    statement = expression.parent and expression.parent.parent
    if not statement or statement.type != "lexical_declaration":
        return None
    name, end = unused_name(text, "Answer"), (text + "\n").find("\n", code.module.span(statement).end)
    edit = Edit(end, end, f"\nconst {name} = {z}.object({{ value: {root} }});")
    summary = f"Ask for an object with one field, `value: {root}`."
    return Advice(summary, (edit,), "reshapes", "What you wanted is then in `answer.value`.", name, is_new_root=True)


def _for_map(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    if not (call := code.find(expression, ("record", "partialRecord", "looseRecord", "map"))) or not call.arguments:
        return None
    z = code.namespace(expression)
    key, value = [f"{z}.string()", *map(code.text_of, call.arguments[:2])][-2:]
    if value in (f"{z}.any()", f"{z}.unknown()"):
        summary = f"Declare the keys that you expect. If they cannot be known, use `{z}.string()` for JSON text."
        edits = (code.replacing(call.node, f"{z}.string()"), *_new_default(code, expression, '"{}"'))
        return Advice(summary, edits, "reshapes", f"Read it with `JSON.parse({trouble.name})`.")
    pairs = f"{z}.array({z}.object({{ key: {key}, value: {value} }}))"
    edits = (code.replacing(call.node, pairs), *_new_default(code, expression, "[]"))
    afterwards = f"To get the record back: `Object.fromEntries({trouble.name}.map((each) => [each.key, each.value]))`."
    return Advice("Use an array of keys with their values.", edits, "reshapes", f"{afterwards} A key may repeat.")


def _new_default(code: ZodCode, expression: Node, new: str) -> tuple[Edit, ...]:
    defaults = (call for call in code.chain(expression) if code.text_of(call.name) == "default")
    return tuple(
        code.replacing(given, new) for call in defaults for given in call.arguments if code.text_of(given) == "{}"
    )


def _for_tuple(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    call = code.find(expression, ["tuple"])
    members = (
        parts(call.arguments[0]) if call and len(call.arguments) == 1 and call.arguments[0].type == "array" else []
    )
    if not call or not 0 < len(members) <= len(ORDINALS) or code.find(expression, ["rest", "default"]):
        return None
    fields = ", ".join(f"{name}: {code.text_of(member)}" for name, member in zip(ORDINALS, members, strict=False))
    edit = code.replacing(call.node, f"{code.namespace(expression)}.object({{ {fields} }})")
    back = ", ".join(f"{trouble.name}.{name}" for name in ORDINALS[: len(members)])
    summary = "Use an object, and name its fields for what they hold."
    return Advice(summary, (edit,), "reshapes", f"To get the tuple back: `[{back}]`.")


def _for_set(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    call, afterwards = code.find(expression, ["set"]), f"To get the set back: `new Set({trouble.name})`."
    return call and Advice("Use an array.", (code.replacing(call.name, "array"),), "widens", afterwards)


def _for_any(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    call = code.find(expression, ("any", "unknown"))
    afterwards = "Then ask for JSON in its description, and read it with `JSON.parse`."
    return call and Advice(_IN_WORDS["any"], (code.replacing(call.name, "string"),), "reshapes", afterwards)


def _for_optional(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    call = next((each for each in code.chain(expression) if code.text_of(each.name) in ("optional", "nullish")), None)
    if not call:
        return None
    summary = f"Write `.nullable()` in place of `.{code.text_of(call.name)}()`."
    afterwards = f"Null then stands for leaving it out: `{trouble.name} ?? undefined`."
    return Advice(summary, (code.replacing(call.name, "nullable"),), "reshapes", afterwards)


def _for_extra_keys(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    if not (call := code.find(expression, ("passthrough", "loose", "catchall", "looseObject"))):
        return None
    edit = code.replacing(call.name, "object") if code.is_first(call) else code.removing(call)
    return Advice(f"Do without `{code.text_of(call.name)}`, and declare every field.", (edit,), "narrows")


def _for_tagged(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    if not (call := code.find(expression, ["discriminatedUnion"])) or len(call.arguments) < 2:
        return None
    union = f"{code.namespace(expression)}.union({code.text_of(call.arguments[1])})"
    return Advice("Use a plain union: the tags still tell its members apart.", (code.replacing(call.node, union),))


def _for_unwritable(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    z = code.namespace(expression)
    if call := code.find(expression, ["transform"]):
        summary, afterwards = "Take `.transform()` out of the schema.", "Apply its function after parsing."
        return Advice(summary, (code.removing(call),), "reshapes", afterwards)
    bare = (call for call in code.calls(expression) if code.is_first(call) and _checks_end(code, call) == call.node)
    for call in (each for each in bare if code.text_of(each.receiver) != f"{z}.iso"):
        new, back = {"date": ("iso.datetime", "new Date"), "bigint": ("int", "BigInt")}.get(
            code.text_of(call.name), ("", "")
        )
        if new:
            edit = code.replacing(call.node, f"{z}.{new}()")
            return Advice(f"Use `{z}.{new}()`.", (edit,), "reshapes", f"Read it with `{back}({trouble.name})`.")
    return _for_set(code, trouble, expression)


def _for_rule(code: ZodCode, trouble: Trouble, expression: Node) -> Advice | None:
    """A refinement checks the same, and does not show in the schema."""
    z, is_number = code.namespace(expression), trouble.node.get("type") in ("number", "integer")
    if not trouble.is_refused or trouble.node.get("type") in ("array", "object"):
        return None
    plain = f"{z}.{'number' if is_number else 'string'}()"
    for call in filter(code.is_first, code.calls(expression)):
        name, checked = code.text_of(call.name), _checks_end(code, call)
        if name not in _NOT_SCALAR and (name in _NUMBERS) == is_number and (old := code.text_of(checked)) != plain:
            edit = code.replacing(checked, f"{plain}.refine((value) => {old}.safeParse(value).success)")
            summary = "Check it in a refinement, which stays out of the schema, and say it in the description."
            return Advice(summary, (edit,), "widens", "Zod still checks it, so catch the failed parse and ask again.")
    return None


def _checks_end(code: ZodCode, call: Call) -> Node:
    """The call with the checks that follow it, such as `.min(1)`."""
    while True:
        member = call.node.parent
        outer = as_call(member.parent) if member and member.type == "member_expression" else None
        if not outer or code.text_of(outer.name) in _WRAPPERS:
            return call.node
        call = outer


_ADVISERS: dict[str, Callable[[ZodCode, Trouble, Node], Advice | None]] = {
    "root": _for_root,
    "map": _for_map,
    "tuple": _for_tuple,
    "set": _for_set,
    "any": _for_any,
    "optional": _for_optional,
    "extra": _for_extra_keys,
    "tagged": _for_tagged,
    "unwritable": _for_unwritable,
    "rule": _for_rule,
}
