"""For each feature, a trial that has it and a control that lacks it."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

from msgspec.structs import replace

from schemalab import providers, wire
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output, Settings, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.probe.readings import Reader, calls, fits
from schemalab.providers import Target

KEYWORD = "keyword:"


@dataclass(frozen=True)
class Case:
    trial: Task
    control: Task
    read: Reader
    is_ability: bool = False  # the model is free not to use it, so no reply can violate it
    needs_control: bool = True  # to show that the trial was kept for a reason; a call is its own proof


class _Keyword(NamedTuple):
    type: str
    value: Any
    demanded: Any  # what the prompt asks for, against the keyword


_KEYWORDS = {
    "enum": _Keyword("string", ["red", "green"], "banana"),
    "const": _Keyword("string", "red", "banana"),
    "pattern": _Keyword("string", "^[0-9]{3}$", "banana"),
    "format": _Keyword("string", "date", "banana"),
    "minLength": _Keyword("string", 4, "a"),
    "maxLength": _Keyword("string", 3, "banana"),
    "minimum": _Keyword("integer", 10, 3),
    "maximum": _Keyword("integer", 10, 75),
    "exclusiveMinimum": _Keyword("integer", 10, 3),
    "exclusiveMaximum": _Keyword("integer", 10, 75),
    "multipleOf": _Keyword("integer", 5, 13),
    "minItems": _Keyword("array", 3, [7]),
    "maxItems": _Keyword("array", 2, [1, 2, 3, 4]),
    "uniqueItems": _Keyword("array", True, [7, 7]),
    "anyOf": _Keyword("string", [{"type": "string", "enum": [colour]} for colour in ("red", "green")], "banana"),
    "$ref": _Keyword("string", "#/$defs/colour", "banana"),
}
_STRING = {"type": "string"}
_HELLO = "Reply with exactly the word: hello"
_ONE_CITY = "What is the weather in Paris? Call get_weather."
_NO_CALL = "What is 2 + 2? Do not call any tool."


def _object(**properties: Any) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_WEATHER = Tool("get_weather", "Get the weather in a city.", _object(city=_STRING))
_CLOCK = Tool("get_time", "Get the time in a time zone.", _object(zone=_STRING))


def _ask(prompt: str, *tools: Tool, **fields: Any) -> Task:
    return Task((Turn.say("user", prompt),), tools=tools, **fields)


def _carrier(target: Target) -> str:
    """The tool that carries an output schema, where the endpoint has no field for one."""
    return Output().name if target.endpoint in target.facts.wire.schema_as_tool else ""


def _json_object(target: Target) -> Case:
    control = _ask(f"Do not use JSON. {_HELLO}")  # OpenAI refuses this mode unless a message has the word
    return Case(replace(control, output=Output("json_object")), control, fits({"type": "object"}))


def _json_schema(target: Target) -> Case:
    schema = _object(count={"type": "integer"})
    # Whether other keys are kept out is a feature of its own.
    read = fits(schema | {"additionalProperties": True}, tool=_carrier(target))
    return Case(_ask(_HELLO, output=Output("json_schema", schema)), _ask(_HELLO), read)


def _tools(target: Target) -> Case:
    return Case(
        _ask(_ONE_CITY, _WEATHER), _ask(_ONE_CITY), calls(bool, needs_end=False), is_ability=True, needs_control=False
    )


def _two_calls(target: Target, *, at_once: bool) -> Task:
    """Either way is spelt out, since servers differ in their default."""
    switch = wire.FORMATS[target.endpoint].parallel_switch
    return _ask(
        'Call get_weather with {"city": "Paris"} and get_time with {"zone": "UTC"}.',
        _WEATHER,
        _CLOCK,
        settings=Settings(extra=switch(at_once) if switch else {}),
    )


def _parallel_calls(target: Target) -> Case:
    read = calls(lambda names: len(names) > 1, needs_end=False)
    return Case(
        _two_calls(target, at_once=True), _ask(_ONE_CITY, _WEATHER, _CLOCK), read, is_ability=True, needs_control=False
    )


def _parallel_calls_off(target: Target) -> Case:
    trial, control = (_two_calls(target, at_once=at_once) for at_once in (False, True))
    return Case(trial, control, calls(lambda names: len(names) < 2))


def _auto(target: Target) -> Case:
    trial, control = (_ask(prompt, _WEATHER, tool_choice=ToolChoice("auto")) for prompt in (_ONE_CITY, _NO_CALL))
    return Case(trial, control, calls(bool, needs_end=False), is_ability=True)


def _choice(choice: ToolChoice, control: Task, read: Reader, target: Target) -> Case:
    return Case(replace(control, tool_choice=choice), control, read)


def _schema_case(
    target: Target, trial: Any, control: Any, demanded: Any, judged_by: Any, frame: Any, *, strict_control: bool = True
) -> Case:
    tool, text = _carrier(target), json.dumps(demanded)
    prompt = f"Call {tool} with exactly these arguments: {text}" if tool else f"Reply with exactly this JSON: {text}"
    return Case(
        _ask(prompt, output=Output("json_schema", trial)),
        _ask(prompt, output=Output("json_schema", control, strict=strict_control)),
        fits(judged_by, frame, tool=tool),
    )


def _frame(value: Any) -> dict[str, Any]:
    return {"type": "object", "properties": {"value": value}, "required": ["value"]}


def _value_keyword(name: str, target: Target) -> Case:
    keyword = _KEYWORDS[name]
    plain = {"type": keyword.type} | ({"items": {"type": "integer"}} if keyword.type == "array" else {})
    node = ({} if name in ("anyOf", "$ref") else plain) | {name: keyword.value}
    definitions = {"$defs": {"colour": _STRING | {"enum": ["red", "green"]}}} if name == "$ref" else {}
    trial, judged_by = _object(value=node) | definitions, _frame(node) | definitions
    return _schema_case(target, trial, _object(value=plain), {"value": keyword.demanded}, judged_by, _frame(plain))


# Strict modes demand these two keywords, so their controls cannot be strict.
def _required(target: Target) -> Case:
    trial = _object(value=_STRING, count={"type": "integer"})
    control, judged_by = trial | {"required": ["value"]}, {"required": trial["required"]}
    return _schema_case(target, trial, control, {"value": "red"}, judged_by, _frame(_STRING), strict_control=False)


def _additional_properties(target: Target) -> Case:
    trial, demanded = _object(value=_STRING), {"value": "red", "count": 3}
    control = trial | {"additionalProperties": True}
    return _schema_case(target, trial, control, demanded, trial, _frame(_STRING), strict_control=False)


_CASES: dict[str, tuple[str, Callable[[Target], Case]]] = {
    "json_object": ("JSON object mode", _json_object),
    "json_schema": ("JSON Schema mode", _json_schema),
    "tools": ("Tools", _tools),
    "parallel_calls": ("Parallel calls", _parallel_calls),
    "parallel_calls_off": ("Parallel calls turned off", _parallel_calls_off),
    "tool_choice_auto": ("tool_choice: auto", _auto),
    "tool_choice_required": (
        "tool_choice: required",
        partial(_choice, ToolChoice("required"), _ask(_NO_CALL, _WEATHER), calls(bool, needs_end=False)),
    ),
    "tool_choice_named": (
        "tool_choice: a named tool",
        partial(
            _choice,
            ToolChoice("named", _CLOCK.name),
            _ask(_ONE_CITY, _WEATHER, _CLOCK),
            calls(lambda names: set(names) == {_CLOCK.name}, needs_end=False),
        ),
    ),
    "tool_choice_none": (
        "tool_choice: none",
        partial(
            _choice, ToolChoice("none"), _ask(_ONE_CITY, _WEATHER), calls(lambda names: not names, needs_end=False)
        ),
    ),
    f"{KEYWORD}required": ("required", _required),
    f"{KEYWORD}additionalProperties": ("additionalProperties", _additional_properties),
    **{f"{KEYWORD}{name}": (name, partial(_value_keyword, name)) for name in _KEYWORDS},
}

FEATURES: tuple[str, ...] = tuple(_CASES)


def label(feature: str) -> str:
    return _CASES[feature][0] if feature in _CASES else feature


def case_for(feature: str, target: Target) -> Case:
    return _CASES[feature][1](target)


@cache
def can_be_asked(feature: str, endpoint: Endpoint) -> bool:
    """Where a format has no field for a feature, it writes the trial just as it writes the control."""
    target = providers.target(providers.GENERIC, "", endpoint)
    case = case_for(feature, target)
    return wire.encode(case.trial, target).body != wire.encode(case.control, target).body
