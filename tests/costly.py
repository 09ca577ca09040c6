"""Inputs that are under the limits on size, and as dear as we could make them. Each gives a schema and an answer."""

STRING = {"type": "string"}


def record(fields):
    return {"type": "object", "properties": fields, "required": list(fields)}


def fields(count, schema_of, value):
    return record({f"f{n}": schema_of(n) for n in range(count)}), {f"f{n}": value for n in range(count)}


def listed(schema, values):
    return record({"a": {"type": "array", "items": schema}}), {"a": values}


def chain(count, link, last=STRING):
    links = {f"d{n}": link({"$ref": f"#/$defs/d{n + 1}"}) for n in range(count)}
    return {"$ref": "#/$defs/d0", "$defs": links | {f"d{count}": last}}


def nested(levels, wrap, leaf):
    for _ in range(levels):
        leaf = wrap(leaf)
    return leaf


def unicode_patterns(count=200):
    return fields(count, lambda n: STRING | {"pattern": rf"^[\p{{L}} ]{{1,100}}{n}$"}, "Zoë 7")


def fan_over_items():
    fan = chain(16, lambda link: {"allOf": [link, link]}, STRING | {"minLength": 1})
    return {"type": "array", "items": {"$ref": fan["$ref"]}, "$defs": fan["$defs"]}, ["a"] * 50_000


def many_tools():
    parameters = record({"a": STRING | {"maxLength": 5}})
    return [{"name": f"t{n}", "parameters": parameters} for n in range(15_000)], {}


CASES = {
    "unicode-patterns": unicode_patterns,
    "many-patterns": lambda: unicode_patterns(25_000),
    "long-pattern": lambda: (record({"a": STRING | {"pattern": r"\d" * 600_000}}), {"a": "1"}),
    "pattern-keys": lambda: (
        {"type": "object", "patternProperties": {rf"^\p{{L}}{{1,90}}{n}$": STRING for n in range(1000)}},
        {f"key{n}": 1 for n in range(20_000)},
    ),
    "backtracking": lambda: listed(STRING | {"pattern": r"^(a+)+\1$"}, ["a" * 40 + "b"] * 5000),
    "backtracking-enum": lambda: fields(
        50, lambda n: STRING | {"pattern": r"^(a+)+\1$", "enum": [f"{'a' * 40}b{m}" for m in range(500)]}, "a"
    ),
    "lookahead": lambda: (record({"a": STRING | {"pattern": "(?=.*x)a"}}), {"a": "a" * 500_000}),
    "fan-over-items": fan_over_items,
    "fan-of-fields": lambda: (chain(60, lambda link: record({"a": link, "b": link})), {}),
    "unevaluated": lambda: (nested(40, lambda sub: {"allOf": [sub], "unevaluatedProperties": False}, {}), {"a": 1}),
    "huge-enum": lambda: listed({"enum": list(range(280_000))}, [-1] * 20_000),
    "all-missing": lambda: (fields(30_000, lambda n: STRING, "a")[0], {"other": list(range(2000))}),
    "wide": lambda: fields(36_000, lambda n: STRING | {"minLength": 2}, "a"),
    "wide-on-a-host": lambda: fields(4900, lambda n: STRING | {"minLength": 2}, "a"),
    "bare-on-a-host": lambda: ({"type": "object", "properties": {f"{n:x}": {} for n in range(9900)}}, {}),
    "bare-fields": lambda: ({"type": "object", "properties": {f"{n:x}": {} for n in range(180_000)}}, {}),
    "wide-union": lambda: listed({"oneOf": [record({"k": {"const": n}}) for n in range(25_000)]}, [{"k": -1}] * 1000),
    "wide-all-of": lambda: ({"allOf": [record({f"f{n}": STRING}) for n in range(24_000)]}, {}),
    "many-references": lambda: (
        record({f"f{n}": {"$ref": "#/$defs/a"} for n in range(40_000)}) | {"$defs": {"a": unicode_patterns(50)[0]}},
        {},
    ),
    "deep-and-wide": lambda: (
        nested(60, lambda sub: record({"k" * 500: sub}), fields(30_000, lambda n: STRING, 1)[0]),
        {},
    ),
    "many-tools": many_tools,
    "yaml": lambda: (
        "type: object\nproperties:\n"
        + "".join(f"  f{n}:\n    type: string\n    description: A field.\n" for n in range(37_000)),
        {},
    ),
    "yaml-on-a-host": lambda: (
        "type: object\nproperties:\n" + "".join(f"  f{n}:\n    type: string\n" for n in range(4900)),
        {},
    ),
    "dense-yaml": lambda: ("enum: [" + "1," * 390_000 + "1]", 1),
    "python": lambda: ("{'default': None, 'enum': [" + "'abcdefghijklm'," * 119_000 + "]}", 1),
    "python-sum": lambda: ("{'default': None, 'enum': (" + "a " * 10 + "-1<" * 650_000 + "1)}", 1),
    "json5": lambda: ("{enum: [" + "'abcdefghijklm'," * 119_000 + "]}", 1),
}


def _conversation(turns, text):
    messages = [{"role": ("user", "assistant")[n % 2], "content": text} for n in range(turns)]
    return {"model": "gpt-4o", "messages": messages}


def _unanswered_calls(count):
    call = {"type": "function", "function": {"name": "f", "arguments": "{}"}}
    messages = [{"role": "assistant", "tool_calls": [call | {"id": f"c{n}"}]} for n in range(count)]
    return {"model": "gpt-4o", "messages": messages}


# Near a shared app's limits on a request's size, or on its values.
REQUESTS = {
    "long-prompt": lambda: _conversation(1, "Tell me of the api key: " * 340_000),
    "escaped-prompt": lambda: _conversation(1, "é%41\n" * 1_100_000),
    "many-turns": lambda: _conversation(13_000, "Some words. " * 48),
    "unanswered-calls": lambda: _unanswered_calls(4400),
    "large-tools": lambda: _conversation(1, "Hi") | {"tools": many_tools()[0][:3900]},
}
