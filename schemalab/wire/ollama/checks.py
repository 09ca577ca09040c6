"""What can be wrong with an /api/chat body's own spelling."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from schemalab.conversation.task import Output
from schemalab.text import jsontext
from schemalab.wire.body import fault, fields, outputs, tools, turns
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Layout, OutputField
from schemalab.wire.chat.checks import TOOL_SHAPE
from schemalab.wire.shapes import as_objects, as_text, prompt_text

_OUTPUT_SHAPE = '"json", or the schema itself with nothing around it'
_OPTION_NAMES = """num_ctx num_predict num_keep temperature top_k top_p min_p typical_p seed stop repeat_last_n
repeat_penalty presence_penalty frequency_penalty num_batch num_gpu main_gpu num_thread use_mmap"""
_OPTION_HOMES = dict.fromkeys(("max_tokens", "max_completion_tokens", "max_output_tokens"), "/options/num_predict")
_FIELDS = fields.Fields(
    "model messages tools tool_choice format options stream keep_alive think truncate shift logprobs top_logprobs",
    {name: f"/options/{name}" for name in _OPTION_NAMES.split()}
    | _OPTION_HOMES
    | {"prompt": "/messages", "input": "/messages", "system": fields.SYSTEM_PROMPT},
)
_OPTIONS = fields.Fields(
    _OPTION_NAMES,
    _OPTION_HOMES,
    fields.typed(("num_ctx num_predict temperature top_k top_p min_p seed", fault.NUMBER), ("stop", fault.ARRAY)),
    "/options",
)


def faults(layout: Layout) -> Iterator[Fault]:
    yield from fields.field_faults(layout, _FIELDS)
    yield from fields.field_faults(layout, _OPTIONS)
    yield from fields.model_faults(layout)
    yield from fields.history_faults(layout, _FIELDS)
    yield from outputs.output_faults(layout, _output_faults)
    yield from tools.tool_faults(layout, TOOL_SHAPE, lambda tool: tool.spelling == "chat")
    yield from turns.turn_faults(layout, _turn_faults)


def _output_faults(layout: Layout, found: OutputField) -> Iterator[Fault]:
    if found.value != "json" and found.output.schema_pointer != found.pointer:
        yield outputs.mode_fault(layout, found, _OUTPUT_SHAPE, _schema_in_text(found.value))


def _schema_in_text(value: Any) -> Output | None:
    with suppress(ValueError):
        if isinstance(schema := jsontext.parse_strict(as_text(value)), dict):
            return Output("json_schema", schema)
    return None


def _turn_faults(layout: Layout, turn: dict[str, Any], place: str) -> Iterator[Fault]:
    yield from turns.role_faults(turn, place)
    yield from fault.type_faults(turn, "tool_calls", place, fault.ARRAY)
    if not isinstance(content := turn.get("content"), str | None):
        mend = partial(turn.update, content=text) if (text := _as_one_text(content)) is not None else None
        yield Fault("wrong-type", f"{place}/content", mend, name="content", wanted=fault.STRING.words)
    for half in layout.halves(turn, place):
        if half.is_call:
            yield from turns.arguments_object_faults(half, "arguments", absent={})


def _as_one_text(content: Any) -> str | None:
    """None for parts that are more than text, such as an image."""
    parts = [part for part in as_objects(content) if "type" in part]
    if not parts:
        return jsontext.compact(content)
    return prompt_text(parts) if all("text" in part for part in parts) else None
