"""Advice that gives a Python field, or the root, another type."""

import ast
import re

from schemalab.doctor.advice.model import ORDINALS, Advice, Edit, Trouble, unused_name
from schemalab.doctor.advice.python_code import PythonCode, arguments_of

_MAPS = ("dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "DefaultDict", "OrderedDict", "Counter")
_SETS = ("set", "Set", "frozenset", "FrozenSet", "AbstractSet", "MutableSet")
_ANYTHING = ("Any", "object", "JsonValue")
_BARE = ("list", "List", "Sequence", "tuple", "Tuple", *_SETS)
_PLURALS = (("ies$", "y"), ("(?<=x)es$|(?<=[sc]h)es$|(?<=ss)es$|(?<![sui])s$", ""))


def for_map(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    if not (hint := code.find(field.annotation, _MAPS)):
        return None
    key, value = [*arguments_of(hint), None, None][:2]
    is_counter = code.module.name(hint) == "Counter"
    if not is_counter and (value is None or code.module.library_name(value) in _ANYTHING):
        summary = "Give it a class with the keys that you expect. If they cannot be known, use `str` for JSON text."
        edits = (code.replacing(hint, "str"), *_new_default(code, field, '"{}"'))
        return Advice(summary, edits, "reshapes", f"Read it with `json.loads({trouble.name})`.")
    title = _title(trouble.name)
    singular = next((re.sub(end, new, title) for end, new in _PLURALS if re.search(end, title)), f"{title}Entry")
    name = unused_name(code.source.text, singular, f"{title}Entry")
    fields = {"key": code.text_of(key) if key else "str", "value": code.text_of(value) if value else "int"}
    default = _default_of(code, field)
    entries = zip(default.keys, default.values, strict=True) if isinstance(default, ast.Dict) else ()
    listed = ", ".join(f"{name}(key={code.text_of(key)}, value={code.text_of(value)})" for key, value in entries if key)
    edits = (
        *code.new_class(name, fields, code.line_for_class(owner, hint)),
        code.replacing(hint, f"list[{name}]"),
        *_new_default(code, field, f"[{listed}]"),
    )
    pair = "each['key']: each['value']" if code.source.syntax == "TypedDict" else "each.key: each.value"
    afterwards = f"To get the map back: `{{{pair} for each in {_holder(trouble)}}}`. A key may repeat."
    return Advice(f"Use `list[{name}]`, a list of keys with their values.", edits, "reshapes", afterwards, name)


def for_tuple(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    tuples = (node for node in code.parts(field.annotation) if code.module.library_name(node) in ("tuple", "Tuple"))
    hint = next((node for node in tuples if "..." not in map(code.text_of, arguments_of(node))), None)
    if not hint or not 0 < len(members := arguments_of(hint)) <= len(ORDINALS):
        return None
    name = unused_name(code.source.text, _title(trouble.name), f"{_title(trouble.name)}Parts")
    fields = dict(zip(ORDINALS, map(code.text_of, members), strict=False))
    edits = [*code.new_class(name, fields, code.line_for_class(owner, hint)), code.replacing(hint, name)]
    if isinstance(default := _default_of(code, field), ast.Tuple):
        given = ", ".join(f"{part}={code.text_of(value)}" for part, value in zip(fields, default.elts, strict=False))
        edits.append(code.replacing(default, f"{name}({given})"))
    parts = ", ".join(f"{_holder(trouble)}.{part}" for part in fields)
    summary = f"Use a class such as `{name}`, and name its fields for what they hold."
    return Advice(summary, tuple(edits), "reshapes", f"To get the tuple back: `({parts})`.", name)


def for_set(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    if not (hint := code.find(field.annotation, _SETS)):
        return None
    new = f"list[{code.text_of(members[0]) if (members := arguments_of(hint)) else 'str'}]"
    default = _default_of(code, field)
    listed = ", ".join(map(code.text_of, default.elts)) if isinstance(default, ast.Set) else ""
    edits = (code.replacing(hint, new), *_new_default(code, field, f"[{listed}]"))
    afterwards = f"To get the set back: `set({_holder(trouble)})`."
    return Advice(f"Use `{new}`.", edits, "widens", afterwards)


def for_any(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    summary = "Name the type that it holds. If it can be anything, use `str` for JSON text."
    afterwards = "Then ask for JSON in its description, and read it with `json.loads`."
    if hint := code.find(field.annotation, _ANYTHING):
        default = _default_of(code, field)
        is_none = hint is field.annotation and isinstance(default, ast.Constant) and default.value is None
        return Advice(summary, (code.replacing(hint, "str | None" if is_none else "str"),), "reshapes", afterwards)
    hints = (node for node in code.parts(field.annotation) if isinstance(node, ast.Name | ast.Attribute))
    bare = next((node for node in hints if code.module.library_name(node) in _BARE), None)
    return Advice(summary, (code.replacing(bare, "list[str]"),), "reshapes", afterwards) if bare else None


def for_root(code: PythonCode) -> Advice:
    root, text = code.source.root, code.source.text
    name = unused_name(text, "Answer")
    last = code.module.span(code.module.tree.body[-1]).end if code.module.tree.body else len(text)
    end = (text + "\n").find("\n", last)
    edits = (Edit(end, end, "\n\n\n" + code.class_text(name, {"value": root}).rstrip()), *code.class_import())
    summary = f"Ask for a class with one field, `value: {root}`."
    return Advice(summary, edits, "reshapes", "What you wanted is then in `answer.value`.", name, is_new_root=True)


def _title(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_")) or "Item"


def _holder(trouble: Trouble) -> str:
    """What to call the value in an example: the field, unless the hint is that of something inside it."""
    return "item" if trouble.place.endswith(("/items", "/additionalProperties")) else trouble.name


def _default_of(code: PythonCode, field: ast.AnnAssign) -> ast.expr | None:
    if not (isinstance(field.value, ast.Call) and code.module.name(field.value) in ("Field", "field")):
        return field.value
    given = [each.value for each in field.value.keywords if each.arg == "default"]
    return next(iter([*field.value.args, *given]), None)


def _new_default(code: PythonCode, field: ast.AnnAssign, new: str) -> tuple[Edit, ...]:
    """A default that is a map or a set no longer fits the field."""
    if (found := code.option(field, "default_factory")) and code.module.name(found[1].value) in (*_MAPS, *_SETS):
        return (code.with_option(field, *found, "default_factory=list" if new == "[]" else f"default={new}"),)
    default = _default_of(code, field)
    is_old = isinstance(default, ast.Dict | ast.Set) or code.module.name(default) in (*_MAPS, *_SETS)
    return (code.replacing(default, new),) if default and is_old else ()
