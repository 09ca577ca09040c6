"""Reads a part of a body as the other formats would, and writes a part as this one does.

The registry of formats imports their checks, so it is imported here only when it is needed.
"""

from functools import partial
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.request import Request
from schemalab.conversation.task import Output, Task
from schemalab.wire.body import edits
from schemalab.wire.body.fault import Mend
from schemalab.wire.body.layout import Layout, OutputField
from schemalab.wire.shapes import as_object

ASK_FOR_JSON = "Reply with a JSON object."


def other_layouts(layout: Layout) -> list[Layout]:
    """The same body, as each other format sees it."""
    from schemalab.wire.registry import FORMATS

    others = (each for each in FORMATS.values() if each.name != layout.target.endpoint)
    return [each.layout(layout.body, replace(layout.target, endpoint=each.name)) for each in others]


def written(task: Task, layout: Layout) -> Layout:
    """A new body for the same target."""
    from schemalab.wire.request import encode

    return type(layout)(encode(task, layout.target).body, layout.target)


def translate_turn(layout: Layout, turn: dict[str, Any], origin: Layout) -> None:
    from schemalab.wire.request import read_request

    turns = read_request(Request(origin.target.endpoint, {origin.turns_key: [turn]})).turns
    edits.splice(layout.turns, turn, *written(Task(turns), layout).turns)


def foreign_history(layout: Layout) -> Layout | None:
    """Where the body has no turns of its own, the format whose field holds them."""
    if layout.turns_key in layout.body:
        return None
    return next((other for other in other_layouts(layout) if layout.body.get(other.turns_key)), None)


def history_translation(layout: Layout, origin: Layout) -> Mend | None:
    """None where the turns hold more than this format would be given, such as a signature."""
    from schemalab.wire.request import encode, read_request

    given = {origin.turns_key: layout.body[origin.turns_key]}
    turns = read_request(Request(origin.target.endpoint, given)).turns
    if not turns or encode(Task(turns), layout.target).left_behind:
        return None
    return partial(edits.rename, layout.body, origin.turns_key, layout.turns_key, written(Task(turns), layout).turns)


def meant_output(found: OutputField) -> Output | None:
    """What a field plainly asks for, however it is spelt."""
    if found.output.schema is not None:
        return found.output
    if "properties" in found.details:  # a bare schema where its wrapper belongs
        return Output("json_schema", found.details, strict=False)
    mode = found.value if isinstance(found.value, str) else as_object(found.value).get("type")
    if found.output.mode == "json_object" or mode in ("json", "json_object"):
        return Output("json_object")
    return Output() if mode == "text" else None


def foreign_outputs(layout: Layout) -> list[tuple[Layout, OutputField]]:
    """The fields that ask for an output format as another format does, each with the layout that reads it."""
    own = {found.pointer for found in layout.outputs}  # two formats may use one place
    fields = ((other, found) for other in other_layouts(layout) for found in other.outputs)
    return [(other, found) for other, found in fields if found.pointer not in own and meant_output(found)]


def write_output(layout: Layout, output: Output) -> None:
    """Add the fields in which the target takes this output."""
    from schemalab.wire.request import overlay

    new, plain = written(Task((), output), layout), written(Task(()), layout).body
    if new.tools:  # the schema travels as one
        tools = layout.get(layout.tools_place)
        if not (tools := tools if isinstance(tools, list) else []):
            edits.put(layout, layout.choice_place, new.get(new.choice_place))
        edits.put(layout, layout.tools_place, [*tools, *new.get(new.tools_place)])
    elif fields := {layout.key_in(layout.body, key): value for key, value in new.body.items() if key not in plain}:
        layout.body.update(overlay(layout.body, fields))
    elif output.mode == "json_object":
        layout.add_instruction(ASK_FOR_JSON)
