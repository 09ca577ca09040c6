"""Repairs what a request asks of a model that cannot give it: a forced call, an output mode, a name."""

import difflib
import re

from schemalab.conversation.task import Output, ToolChoice
from schemalab.text import jsontext
from schemalab.wire import Layout
from schemalab.wire.body.layout import OutputField
from schemalab.wire.body.translation import write_output


def mend_setting(layout: Layout, place: str) -> str | None:
    """Edits the body, and says what it did. None where the setting at `place` has no repair."""
    found = next(iter(layout.outputs), None)
    if place == layout.spelt(layout.choice_place) and layout.choice:
        return _mend_choice(layout, layout.choice)
    if found and place == f"{found.details_pointer}/name":
        found.details["name"] = name = re.sub(r"[^a-zA-Z0-9_-]", "_", found.output.name)[:64]
        return f"Renamed the output format to `{name}`."
    return _ask_in_words(layout, found) if found and place == found.pointer else None


def _mend_choice(layout: Layout, choice: ToolChoice) -> str:
    names, field = [tool.name for tool in layout.tools], layout.choice_place.rpartition("/")[2]
    is_unknown = choice.kind == "named" and choice.name not in names
    if is_unknown and (near := difflib.get_close_matches(choice.name, names, 1)):
        layout.rename_choice(choice.name, near[0])
        return f"Made `{field}` name `{near[0]}`, the tool nearest to `{choice.name}`."
    layout.remove(layout.choice_place)
    if is_unknown:
        return f"Removed `{field}`, which named no tool, so the model decides."
    layout.add_instruction(f"Answer by calling {f'the tool {choice.name}' if choice.name else 'a tool'}.")
    return f"Removed `{field}` and asked for the call in the system prompt; the model may now answer in text."


def _ask_in_words(layout: Layout, found: OutputField) -> str:
    """For a model that lacks the mode."""
    schema = None if found.output.schema is None else layout.schema_at(found.output.schema_pointer)
    layout.remove_output(found)
    has_json_mode = schema is not None and layout.target.supports("json_object")
    if has_json_mode:
        write_output(layout, Output("json_object"))
    fits = f" that fits this JSON Schema: {jsontext.compact(schema)}" if schema is not None else "."
    layout.add_instruction(f"Reply with only a JSON object{fits}")
    change = "Changed the mode to `json_object`" if has_json_mode else "Removed the output format"
    return f"{change} and asked for the answer's shape in the system prompt; nothing enforces it now."
