"""What each method in a chain does to a Zod schema."""

from dataclasses import replace
from functools import cache
from typing import Any

from schemalab.importers.sources.reading import Computed
from schemalab.importers.sources.script.zod.calls import Call
from schemalab.importers.sources.script.zod.formats import AFFIXES, FORMATS
from schemalab.importers.sources.script.zod.shapes import Check, Member, Version, Zod

WRAPPERS = ("optional", "nullable", "nullish", "readonly", "nonoptional")

_BOUNDS = {"min": "minimum", "gte": "minimum", "gt": "exclusiveMinimum", "multipleOf": "multipleOf"}
_BOUNDS |= {"max": "maximum", "lte": "maximum", "lt": "exclusiveMaximum", "step": "multipleOf"}
_SIGNS = {"positive": "gt", "nonnegative": "gte", "negative": "lt", "nonpositive": "lte"}
_MODES = {"strict": "strict", "passthrough": "loose", "loose": "loose", "strip": ""}
_REFINEMENTS = ("refine", "superRefine", "check", "overwrite")
_WORDS = ("describe", "meta", "openapi")
_WITHOUT_KEYWORD = ("trim", "toLowerCase", "toUpperCase", "normalize", "finite")
_LARGEST_SAFE = 2**53 - 1


def apply_method(zod: Zod, call: Call) -> Zod:
    """A call that cannot be read changes nothing, and is listed."""
    try:
        return _of_any(zod, call) or _of_kind(zod, call)
    except Computed:
        if zod.kind != "unread":
            call.unread("the effect of", is_rule=call.name not in _WORDS)
        return zod


def wrapped(zod: Zod, kind: str, version: Version, *values: Any) -> Zod:
    if kind == "nullish":
        return wrapped(wrapped(zod, "nullable", version), "optional", version)
    return Zod(kind, (zod,), values, meta=zod.meta if version == 3 and kind != "readonly" else {})


def whole_number(version: Version) -> tuple[Check, ...]:
    return (Check("integer"), *_safe_range()) if version == 4 else (Check("integer"),)


def format_check(call: Call) -> Check:
    return Check(call.name, None, call.options("offset", "local", "precision", "version"))


def _safe_range() -> tuple[Check, Check]:
    return Check("minimum", -_LARGEST_SAFE), Check("maximum", _LARGEST_SAFE)


def _of_any(zod: Zod, call: Call) -> Zod | None:
    name, version = call.name, call.version
    if name in WRAPPERS:
        return wrapped(zod, name, version)
    if name in _REFINEMENTS:
        call.unread("the refinement")
        return zod.derived() if version == 4 else Zod("effect", (zod,))
    match name:
        case "describe" | "meta":
            words = {"description": call.value(str)} if name == "describe" else call.value(dict)
            return zod.derived(meta={**zod.derived().meta, **words})
        case "default" | "catch" | "prefault":
            try:
                return wrapped(zod, name, version, call.value())
            except Computed:
                call.unread("the value in", is_rule=False)
                return wrapped(zod, name, version)
        case "transform":
            noun = "the function in" if version == 3 else "a function that `z.toJSONSchema` throws on:"
            call.unread(noun, stops_library=version == 4)
            return wrapped(zod, "effect", version)
        case "array":
            return Zod("array", (zod,))
        case "or" | "and" | "pipe":
            kind = {"or": "union", "and": "intersection"}.get(name, name)
            if name == "pipe" and version == 4:
                call.unread("what comes before")
            return Zod(kind, (zod, call.zod()), meta=zod.meta if version == 3 and name != "pipe" else {})
        case "brand":
            return zod if version == 4 else wrapped(zod, "effect", version)
        case "unwrap" | "removeDefault" if zod.parts:
            return zod.inner
    return None


def _of_kind(zod: Zod, call: Call) -> Zod:
    name = call.name
    if zod.kind == "object":
        return _of_object(zod, call)
    if zod.kind == "enum" and name in ("extract", "exclude"):
        named = call.value(list)
        kept = named if name == "extract" else [value for value in zod.values if value not in named]
        return _reshaped(zod, call, values=tuple(kept))
    if zod.kind == "tuple" and name == "rest":
        return _reshaped(zod, call, rest=call.zod())
    if name in _WITHOUT_KEYWORD:
        return zod.checked(Check(name)) if call.version == 3 else zod.derived()
    if zod.kind in ("number", "bigint"):
        return zod.checked(*_number_checks(call))
    if zod.kind in ("string", "array", "set"):
        return zod.checked(*_length_checks(call) or [_string_check(call)])
    raise Computed


def _number_checks(call: Call) -> tuple[Check, ...]:
    if call.name in ("int", "safe"):
        return _safe_range() if (call.name, call.version) == ("safe", 3) else whole_number(call.version)
    if call.name in _SIGNS:
        return (Check(_BOUNDS[_SIGNS[call.name]], 0),)
    if call.name not in _BOUNDS:
        raise Computed
    return (Check(_BOUNDS[call.name], call.value(int, float)),)


def _length_checks(call: Call) -> list[Check]:
    ends = {"min": ["min"], "max": ["max"], "length": ["min", "max"], "size": ["min", "max"]}.get(call.name, [])
    return [Check("min", 1)] if call.name == "nonempty" else [Check(end, call.value(int)) for end in ends]


def _string_check(call: Call) -> Check:
    if call.name == "regex":
        return Check("regex", call.pattern())
    if call.name in AFFIXES:
        return Check(call.name, call.value(str))
    if call.name not in FORMATS:
        raise Computed
    return format_check(call)


def _of_object(zod: Zod, call: Call) -> Zod:
    name, members = call.name, zod.members
    if name in _MODES:
        return _reshaped(zod, call, mode=_MODES[name], rest=None)
    match name:
        case "catchall":
            return _reshaped(zod, call, rest=call.zod())
        case "extend" | "safeExtend" | "augment":
            return _reshaped(zod, call, members={**members, **call.members()})
        case "merge" if (other := call.zod()).kind == "object":
            return Zod("object", members={**members, **other.members}, mode=other.mode, rest=other.rest)
        case "keyof":
            return Zod("enum", values=tuple(members))
        case "pick" | "omit":
            named = _masked(zod, call)
            kept = named if name == "pick" else [key for key in members if key not in named]
            return _reshaped(zod, call, members={key: members[key] for key in kept})
        case "partial" | "required" | "deepPartial":
            changed = {key: _changed(members[key], name, call.version) for key in _masked(zod, call)}
            return _reshaped(zod, call, members={**members, **changed})
    raise Computed


def _masked(zod: Zod, call: Call) -> dict[str, Any]:
    mask = call.value(dict) if call.count else dict.fromkeys(zod.members, True)
    return {key: True for key, is_named in mask.items() if is_named and key in zod.members}


def _changed(member: Member, method: str, version: Version) -> Member:
    return member._replace(schema=cache(lambda: _CHANGES[method](member.schema(), version)))


def _optional(zod: Zod, version: Version) -> Zod:
    return wrapped(zod, "optional", version)


def _required(zod: Zod, version: Version) -> Zod:
    while version == 3 and zod.kind == "optional":
        zod = zod.inner
    return zod if version == 3 else wrapped(zod, "nonoptional", version)


def _deeply_optional(zod: Zod, version: Version) -> Zod:
    return _optional(_deeply_partial(zod), version)


def _deeply_partial(zod: Zod) -> Zod:
    if zod.kind == "object":
        return zod.derived(members={key: _changed(each, "deepPartial", 3) for key, each in zod.members.items()})
    is_holder = zod.kind in ("array", "optional", "nullable", "tuple")
    return zod.derived(parts=tuple(map(_deeply_partial, zod.parts))) if is_holder else zod


_CHANGES = {"partial": _optional, "required": _required, "deepPartial": _deeply_optional}


def _reshaped(zod: Zod, call: Call, **changes: Any) -> Zod:
    """Zod 4 starts such a schema without the old one's words."""
    return replace(zod, meta=zod.meta if call.version == 3 else {}, parent=None, origin=None, **changes)
