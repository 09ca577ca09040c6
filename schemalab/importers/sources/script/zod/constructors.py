"""What `z.string()`, `z.object(...)` and the other functions of Zod make."""

from schemalab.importers.sources.reading import Computed
from schemalab.importers.sources.script.zod.calls import Call
from schemalab.importers.sources.script.zod.formats import FORMATS
from schemalab.importers.sources.script.zod.methods import WRAPPERS, format_check, whole_number, wrapped
from schemalab.importers.sources.script.zod.shapes import Check, Zod

_PLAIN = ("string", "number", "boolean", "null", "any", "unknown", "never", "undefined", "void", "date", "bigint")
_RANGES = {"int32": (-(2**31), 2**31 - 1), "uint32": (0, 2**32 - 1)}
_OBJECTS = {"object": "", "strictObject": "strict", "looseObject": "loose"}
_RECORDS = {"record": "", "partialRecord": "partial", "looseRecord": "loose"}
_NOT_IN_JSON = ("date", "bigint", "set", "map", "undefined", "void")


def construct(call: Call) -> Zod:
    """Raises Computed."""
    zod = _construct(call)
    if call.version == 4 and zod.kind in _NOT_IN_JSON:
        call.unread("a type that JSON lacks and that `z.toJSONSchema` throws on:", stops_library=True)
    if call.version == 3 and call.count > (call.name in (*_OBJECTS, "literal")):
        zod.meta = call.options("description") or zod.meta
    return zod


def _construct(call: Call) -> Zod:
    name = call.name
    if name in _PLAIN and call.group != "iso":
        return Zod(name, mode=call.group)
    if name in FORMATS:
        return Zod("string", checks=(format_check(call),))
    if name in _OBJECTS:
        return Zod("object", members=call.members(), mode=_OBJECTS[name])
    if name in _RECORDS:
        pair = (call.zod(0), call.zod(1)) if call.count > 1 else (Zod("string"), call.zod())
        return Zod("record", pair, mode=_RECORDS[name])
    if name in WRAPPERS:
        return wrapped(call.zod(), name, call.version)
    if name in _RANGES:
        low, high = _RANGES[name]
        return Zod("number", checks=(Check("integer"), Check("minimum", low), Check("maximum", high)))
    match name:
        case "int":
            return Zod("number", checks=whole_number(call.version))
        case "literal":
            value = call.value()
            return Zod("literal", values=tuple(value) if isinstance(value, list) else (value,))
        case "enum" | "nativeEnum":
            values = call.value(list, dict)
            listed = values.values() if isinstance(values, dict) else values
            distinct = {repr(value): value for value in listed}
            return Zod("enum", values=tuple(distinct.values()), mode="native" * isinstance(values, dict))
        case "array" | "set":
            return Zod(name, (call.zod(),))
        case "tuple":
            return Zod(name, call.zods(), rest=call.zod(1) if call.count > 1 else None)
        case "union" | "xor":
            return Zod("union", call.zods(), mode="exclusive" * (name == "xor"))
        case "discriminatedUnion":
            return Zod("union", call.zods(1), mode="exclusive")
        case "intersection" | "pipe" | "map":
            return Zod(name, (call.zod(0), call.zod(1)))
        case "lazy":
            return Zod(name, later=call.later())
        case "preprocess":
            call.unread("the function in")
            return Zod("effect", (call.zod(1),))
        case "json":
            return _any_json()
    raise Computed


def _any_json() -> Zod:
    json = Zod("lazy")
    holders = (Zod("array", (json,)), Zod("record", (Zod("string"), json)))
    union = Zod("union", (*map(Zod, ("string", "number", "boolean", "null")), *holders))
    json.later = lambda: union
    return json
