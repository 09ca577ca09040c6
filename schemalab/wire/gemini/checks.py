"""What can be wrong with a generateContent body's own spelling."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.schema.openapi_subset import snake_case
from schemalab.wire.body import edits, fault, fields, outputs, tools, turns
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Half, Layout, OutputField
from schemalab.wire.body.signatures import missing_signature
from schemalab.wire.gemini.contents import STAND_IN_SIGNATURE
from schemalab.wire.gemini.layout import JSON
from schemalab.wire.shapes import as_object, as_text
from schemalab.wire.spelling import read_choice

_TOOL_SHAPE = '{"functionDeclarations": [{"name", "description", "parametersJsonSchema"}]}'
_ROLES = ("user", "model", "function", "tool", "USER", "MODEL", "", None)
_CONFIG = "/generationConfig"
_CONFIG_NAMES = """stopSequences responseMimeType responseSchema responseJsonSchema responseFormat responseModalities
candidateCount maxOutputTokens temperature topP topK seed presencePenalty frequencyPenalty responseLogprobs logprobs
speechConfig thinkingConfig imageConfig mediaResolution audioTimestamp routingConfig enableEnhancedCivicAnswers"""
_CONFIG_HOMES = dict.fromkeys(("max_tokens", "maxTokens", "max_completion_tokens"), f"{_CONFIG}/maxOutputTokens") | {
    "stop": f"{_CONFIG}/stopSequences"
}
_SETTING_HOMES = {key: f"{_CONFIG}/{name}" for name in _CONFIG_NAMES.split() for key in (name, snake_case(name))}
_ARRAY_OR_ONE = fault.ValueType(fault.ARRAY.words, (list, dict))
_FIELDS = fields.Fields(
    """model contents systemInstruction tools toolConfig generationConfig safetySettings cachedContent labels
    modelArmorConfig serviceTier store""",
    {key: home for key, home in _SETTING_HOMES.items() if key != "response_format"}  # which is chat's output format
    | _CONFIG_HOMES
    | {"messages": "/contents", "input": "/contents", "tool_choice": "/toolConfig/functionCallingConfig"}
    | dict.fromkeys(("system", "instructions"), fields.SYSTEM_PROMPT),
    fields.typed(("contents tools", _ARRAY_OR_ONE), ("toolConfig generationConfig", fault.OBJECT)),
)
# Protobuf reads a number from a string too, so the types of single values are left to the server.
_CONFIG_TYPES = fields.typed(("thinkingConfig imageConfig routingConfig", fault.OBJECT))
_CONFIG_FIELDS = fields.Fields(_CONFIG_NAMES, _CONFIG_HOMES, _CONFIG_TYPES, _CONFIG)


def faults(layout: Layout) -> Iterator[Fault]:
    yield from fields.field_faults(layout, _FIELDS)
    yield from fields.field_faults(layout, _CONFIG_FIELDS)
    yield from fields.history_faults(layout, _FIELDS)
    key = layout.key_in(layout.body, "systemInstruction")
    if isinstance(layout.body.get(key), str):
        yield Fault("text-not-parts", f"/{key}", partial(layout.add_instruction, ""), own=f"{key}.parts")
    yield from outputs.output_faults(layout, _output_faults)
    yield from tools.tool_faults(layout, _TOOL_SHAPE, lambda tool: "eclarations" in tool.pointer)
    yield from _choice_faults(layout)
    for found in turns.turn_faults(layout, _turn_faults):
        found.mend = found.mend if layout.turns else None  # a lone turn stands in no list to edit
        yield found


def _output_faults(layout: Layout, found: OutputField) -> Iterator[Fault]:
    needs_type = found.output.schema is not None and not found.pointer.endswith("/text/schema")
    if found is not layout.outputs[0]:
        yield Fault("second-schema", found.pointer, partial(layout.remove, found.pointer))
    elif needs_type and layout.get(f"{_CONFIG}/responseMimeType") in (None, "text/plain"):
        mend = partial(edits.put, layout, f"{_CONFIG}/responseMimeType", JSON)
        yield Fault("no-mime-type", found.pointer, mend)


def _choice_faults(layout: Layout) -> Iterator[Fault]:
    given = layout.get(layout.choice_place)
    mode = as_object(given).get("mode")
    if isinstance(given, str) or "type" in as_object(given):
        yield from tools.choice_faults(layout)
    elif layout.choice is None and isinstance(mode, str) and mode != "MODE_UNSPECIFIED":
        yield from tools.respelt_choice_faults(layout, mode, read_choice(mode.lower()))


def _turn_faults(layout: Layout, turn: dict[str, Any], place: str) -> Iterator[Fault]:
    yield from turns.system_turn_faults(layout, turn, place, _ROLES)
    for key in ("parts", "content"):
        yield from turns.bare_text_faults(layout, turn, key, place, "parts")
    if not turn.get("parts") and "content" not in turn:
        yield Fault("empty-turn", place, partial(edits.splice, layout.turns, turn))
    halves = list(layout.halves(turn, place))
    for half in halves:
        if half.is_call:
            yield from turns.arguments_object_faults(half, "args", absent={})
        elif not isinstance(given := half.value.get("response"), dict | None):
            yield Fault(
                "result-not-object", half.at("response"), partial(half.value.update, response={"output": given})
            )
    if first := next((half for half in halves if half.is_call), None):
        yield from _signature_faults(layout, first, place)


def _signature_faults(layout: Layout, first: Half, place: str) -> Iterator[Fault]:
    """Of parallel calls, only the first is signed."""
    key = layout.key_in(first.member, "thoughtSignature")
    if not as_text(first.member.get(key)):
        mend = partial(first.member.update, {key: STAND_IN_SIGNATURE})
        yield missing_signature(first, place in layout.current_turns, mend, key)
