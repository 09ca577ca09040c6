"""Advice for Pydantic models, dataclasses and TypedDicts."""

import ast
import json
from collections.abc import Callable, Sequence
from typing import Any

from schemalab import providers
from schemalab.doctor.advice import python_shapes
from schemalab.doctor.advice.model import Advice, Edit, Trouble
from schemalab.doctor.advice.python_code import PythonCode, first_line
from schemalab.doctor.facts import Situation
from schemalab.doctor.fix.draft import Draft, Node, plain
from schemalab.doctor.fix.prose import move_to_description
from schemalab.schema.refs import References
from schemalab.schema.vocabulary import CONSTRAINTS
from schemalab.schema.walk import declared_types, walk
from schemalab.text import pointer

_Adviser = Callable[[PythonCode, Trouble, ast.ClassDef, ast.AnnAssign], Advice | None]

_MOST_LITERALS = 12
_OF_THE_FIELD = ("title", "default", "examples", "deprecated")  # Pydantic adds these to whatever the type gives
_INCLUSIVE = {"exclusiveMinimum": ("gt", "ge", 1), "exclusiveMaximum": ("lt", "le", -1)}
_IN_WORDS = {
    "root": "Ask for a class with one field that holds it.",
    "map": "Use a list of a class with a `key` and a `value`, and build the map from it.",
    "tuple": "Use a class with a field for each position.",
    "set": "Use a `list`, and make the set yourself.",
    "any": "Name the type that it holds. If it can be anything, use `str` for JSON text.",
    "tagged": "Use a plain union of the classes: their `Literal` tags still tell them apart.",
    "recursion": "Use a flat list of a class with an `id` and a `parent_id`, and build the tree from it.",
    "extra": "Declare every field, and leave `extra` at its default.",
}


def advise(code: PythonCode, trouble: Trouble, of_its_field: Sequence[Trouble]) -> Advice | None:
    """`of_its_field` are all the troubles of the same declaration."""
    owner, field = code.declaration(trouble.origin)
    advice = None
    if trouble.kind == "root" and code.module.classes:
        advice = python_shapes.for_root(code)
    elif trouble.kind in ("extra", "open") and owner:
        advice = _for_extra_keys(code, trouble, owner)
    elif owner and field and trouble.kind in _ADVISERS:
        advice = _ADVISERS[trouble.kind](code, trouble, owner, field)
        if not advice and trouble.kind == "rule" and trouble.is_refused:
            advice = _restated(code, field, [each for each in of_its_field if each.is_refused])
    if advice or trouble.kind in _IN_WORDS:
        return advice or Advice(_IN_WORDS[trouble.kind])
    if trouble.finding.effect == "ignored" and code.source.syntax == "Pydantic":
        return Advice("Pydantic still checks it, so catch `ValidationError` and ask again.")
    return None


def _for_extra_keys(code: PythonCode, trouble: Trouble, owner: ast.ClassDef) -> Advice | None:
    needs_closing = trouble.finding.remedy == "close_object" and trouble.node.get("additionalProperties") is not False
    policy = "forbid" if needs_closing else "ignore"
    summary = f'Set `extra="{policy}"` on `{owner.name}`.'
    family = [owner]
    for each in family:
        family += [
            base
            for base in map(code.module.meaning, each.bases)
            if isinstance(base, ast.ClassDef) and base not in family
        ]
    for value in (value for each in family for value in _extra_settings(each)):
        edit = code.replacing(value, f'"{policy}"')
        return Advice(summary, (edit,), "widens" if trouble.node.get("additionalProperties") is False else "narrows")
    if not needs_closing or code.source.syntax != "Pydantic" or not owner.bases:
        return None
    end = code.module.span(owner.bases[-1]).end
    if (
        code.module.member(owner, "model_config")
        or code.module.member(owner, "Config")
        or owner.body[0].lineno == owner.lineno
    ):
        return Advice(summary, (Edit(end, end, ', extra="forbid"'),), "narrows")
    first = owner.body[1 if ast.get_docstring(owner) and len(owner.body) > 1 else 0]
    setting = code.lines_before(first_line(first), 'model_config = ConfigDict(extra="forbid")\n')
    return Advice(summary, (setting, *code.imports("pydantic", "ConfigDict")), "narrows")


def _extra_settings(definition: ast.ClassDef) -> list[ast.expr]:
    found = []
    for node in ast.walk(definition):
        match node:
            case ast.keyword(arg="extra", value=value) | ast.Assign(targets=[ast.Name(id="extra")], value=value):
                found.append(value)
            case ast.Dict(keys=keys, values=values):
                found += [each for key, each in zip(keys, values, strict=True) if getattr(key, "value", 0) == "extra"]
    return found


def _for_optional(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    summary = "Take its default away, so that the model always gives it."
    call = field.value if isinstance(field.value, ast.Call) else None
    if found := code.option(field, "default", "default_factory"):
        edit = code.with_option(field, *found)
    elif call and code.module.name(call) == "Field" and call.args:
        edit = code.replacing(call.args[0], "...")
    elif field.value:
        edit = code.without_value(field)
    elif hint := code.find(field.annotation, ["NotRequired"]):
        inner = code.text_of(hint.slice) if isinstance(hint, ast.Subscript) else "str"
        edits = (code.replacing(hint, f"{inner} | None"),)
        return Advice("Require it, and let it be `None`.", edits, "reshapes", "`None` then stands for a missing key.")
    else:
        return None
    return Advice(summary, (edit,), "narrows", "Code that makes one itself must then pass it.")


def _for_tagged(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    found = code.option(field, "discriminator")
    summary = "Take `discriminator` out: the `Literal` tags still tell the classes apart."
    return found and Advice(summary, (code.with_option(field, *found),))


def _for_rule(code: PythonCode, trouble: Trouble, owner: ast.ClassDef, field: ast.AnnAssign) -> Advice | None:
    keyword, node = trouble.keyword, trouble.node
    if keyword not in CONSTRAINTS and (found := code.option(field, keyword) or code.option(field, "json_schema_extra")):
        return Advice(f"Take `{found[1].arg}` out, and say it in the description.", (code.with_option(field, *found),))
    if declared_types(node) != ["integer"]:
        return None
    if not trouble.is_refused:
        return _as_literal(code, node, field)
    old, new, step = _INCLUSIVE.get(keyword, ("", "", 0))
    if old and trouble.finding.remedy != "describe" and (found := code.option(field, old)):
        option = f"{new}={int(node[keyword]) + step}"
        return Advice(f"Write `{option}`, which allows the same integers.", (code.with_option(field, *found, option),))
    return None


def _as_literal(code: PythonCode, node: dict[str, Any], field: ast.AnnAssign) -> Advice | None:
    """A short range of integers is enforced anywhere as a list of them."""
    low, high = node.get("minimum"), node.get("maximum")
    call = field.value
    if not (isinstance(low, int) and isinstance(high, int) and 0 < high - low < _MOST_LITERALS) or "multipleOf" in node:
        return None
    if code.text_of(field.annotation) != "int" or not isinstance(call, ast.Call):
        return None
    kept = [each for each in call.keywords if each.arg not in ("ge", "le")]
    if len(kept) != len(call.keywords) - 2:
        return None
    hint = f"Literal{list(range(low, high + 1))}"
    rest = ast.unparse(ast.Call(call.func, call.args, kept))
    value = code.replacing(call, rest) if kept or call.args else code.without_value(field)
    edits = (code.replacing(field.annotation, hint), value, *code.imports("typing", "Literal"))
    return Advice(f"Use `{hint}`, which is enforced.", edits)


def _restated(code: PythonCode, field: ast.AnnAssign, refused: list[Trouble]) -> Advice | None:
    """The same type for Pydantic, and for the provider a schema without what it refuses."""
    source, place = code.source, refused[0].place
    while place not in source.origins:
        place = pointer.parent(place)
    written, references = pointer.lookup(source.value, place), References(source.value)
    of_the_type = {key: value for key, value in written.items() if key not in (*_OF_THE_FIELD, "description")}
    draft = Draft(of_the_type, Situation.of(providers.target(providers.GENERIC), "output"))
    nodes = {place + at: node for at, node in walk(draft.root) if isinstance(node, Node)}
    for node in (each for each in nodes.values() if "$ref" in each):
        found = references.resolve(node.pop("$ref"))
        if not found or "enum" not in found[1]:
            return None
        node.update({key: value for key, value in found[1].items() if key not in _OF_THE_FIELD})
    for trouble in (each for each in refused if each.kind == "rule" and each.place in nodes):
        move_to_description(draft, nodes[trouble.place], "enum" if trouble.keyword == "$ref" else trouble.keyword)
    if "description" in written:
        draft.root.pop("description", None)
    hint = f"Annotated[{code.text_of(field.annotation)}, WithJsonSchema({_literal(plain(draft.root))})]"
    needs = (*code.imports("typing", "Annotated"), *code.imports("pydantic", "WithJsonSchema"))
    summary = "Keep the type, and give it a schema without that rule, through `WithJsonSchema`."
    afterwards = "Pydantic still checks the rule, so catch `ValidationError` and ask again."
    return Advice(summary, (code.replacing(field.annotation, hint), *needs), "widens", afterwards)


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(member)}" for key, member in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


_ADVISERS: dict[str, _Adviser] = {
    "map": python_shapes.for_map,
    "tuple": python_shapes.for_tuple,
    "set": python_shapes.for_set,
    "any": python_shapes.for_any,
    "optional": _for_optional,
    "tagged": _for_tagged,
    "rule": _for_rule,
}
