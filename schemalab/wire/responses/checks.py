"""What can be wrong with a responses body's own spelling."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from schemalab.text import pointer
from schemalab.wire.body import edits, fields, outputs, pairs, tools, turns
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Layout
from schemalab.wire.shapes import as_object, as_text

_TOOL_SHAPE = '{"type": "function", "name", "description", "parameters"}'
_OUTPUT_SHAPE = '{"type": "json_schema", "name", "strict", "schema"}'
_LONGEST_ID = 64
_FOREIGN_PARTS = {"image_url": "input_image", "image": "input_image", "file": "input_file", "document": "input_file"}
_FIELDS = fields.Fields(
    """model input instructions tools tool_choice parallel_tool_calls text max_output_tokens max_tool_calls temperature
    top_p top_logprobs stream stream_options store include reasoning previous_response_id conversation prompt background
    truncation metadata user service_tier prompt_cache_key prompt_cache_retention safety_identifier
    context_management moderation prompt_cache_options access_programs background_options image storage_routing""",
    {
        "messages": "/input",
        "system": "/instructions",
        "max_tokens": "/max_output_tokens",
        "max_completion_tokens": "/max_output_tokens",
    },
)


def faults(layout: Layout) -> Iterator[Fault]:
    body = layout.body
    yield from fields.field_faults(layout, _FIELDS)
    if "prompt" not in body:  # a stored prompt brings a model and turns
        yield from fields.model_faults(layout)
        if not layout.continues_stored:
            yield from fields.history_faults(layout, _FIELDS)
    if "prompt" not in body and not any("tools" in as_object(item) for item in layout.turns):  # both can bring tools
        yield from tools.idle_choice_faults(layout)
    own_output_faults = partial(outputs.typed_output_faults, shape=_OUTPUT_SHAPE, is_nested=False)
    yield from outputs.output_faults(layout, own_output_faults, "chat-format-on-responses")
    yield from tools.tool_faults(
        layout, _TOOL_SHAPE, lambda tool: tool.spelling == "responses" or tools.is_unknown_type(tool)
    )
    yield from tools.choice_faults(layout)
    yield from turns.turn_faults(layout, _item_faults, partial(pairs.long_id_faults, _LONGEST_ID))
    if not layout.continues_stored:
        yield from _unreasoned_faults(layout)


def _unreasoned_faults(layout: Layout) -> Iterator[Fault]:
    """The calls and messages that keep the server's id, in a reply that has no reasoning item before them."""
    has_reasoning = False
    for place, item in layout.members(layout.body, layout.turns_key):
        kind, identifier = as_text(item.get("type")), as_text(item.get("id"))
        if kind == "reasoning" or identifier.startswith("rs_"):
            has_reasoning = True
        elif kind.endswith("_output") or item.get("role") not in (None, "assistant"):
            has_reasoning = False
        elif identifier.startswith(("fc_", "msg_")) and not has_reasoning:
            yield Fault("id-without-reasoning", f"{place}/id", partial(item.pop, "id", None), id=identifier)


def _item_faults(layout: Layout, item: dict[str, Any], place: str) -> Iterator[Fault]:
    kind, role = item.get("type", "item_reference" if item.keys() == {"id"} else "message"), item.get("role")
    if kind == "message":
        yield from turns.role_faults(item, place)
    if kind == "message" and role in turns.SPEAKERS:
        yield from turns.content_type_faults(item, place)
        yield from turns.missing_content_faults(item, place)
        yield from turns.text_type_faults(layout, item, place, "output_text" if role == "assistant" else "input_text")
        yield from turns.part_type_faults(layout, item, place, _FOREIGN_PARTS)
    for half in layout.halves(item, place):
        if not half.is_call:
            yield from turns.result_text_faults(half, "output")
        elif kind == "function_call":
            yield from turns.arguments_text_faults(item, place)
    if kind == "reasoning":
        yield from _reasoning_faults(layout, item, place)
    elif identifier := as_text(item.get("id")):
        yield Fault("reasoning-item-dropped", place, partial(item.pop, "id", None), id=identifier)


def _reasoning_faults(layout: Layout, item: dict[str, Any], place: str) -> Iterator[Fault]:
    identifier, remove = as_text(item.get("id")), partial(edits.splice, layout.turns, item)
    if not item.get("encrypted_content") and not item.get("content"):
        rule = "reasoning-not-stored" if layout.body.get("store") is False else "reasoning-gone"
        yield Fault(rule, place, remove, id=identifier)
    following = as_object(layout.get(pointer.child(layout.turns_place, int(pointer.last(place)) + 1)))
    if not following or following.get("role") == "user":
        yield Fault("reasoning-alone", place, remove, id=identifier)
