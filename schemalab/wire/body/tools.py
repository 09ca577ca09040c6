"""Checks that the tools, and the choice among them, are spelt as this format spells them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.task import Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.text import jsontext, pointer
from schemalab.wire.body import edits
from schemalab.wire.body.fault import STRING, Fault, member_type_faults, type_faults
from schemalab.wire.body.layout import Layout
from schemalab.wire.body.outputs import strict_type_faults
from schemalab.wire.body.translation import written
from schemalab.wire.shapes import as_object
from schemalab.wire.spelling import read_choice


def tool_faults(layout: Layout, shape: str, is_own: Callable[[Tool], object]) -> Iterator[Fault]:
    """`is_own` tells a tool that is in this format's shape."""
    yield from member_type_faults(layout.get(layout.tools_place), layout.tools_place)
    for tool in layout.tools:
        if tool.built_in:
            continue
        if not is_own(tool):
            mend = partial(_respell_tool, layout, tool) if tool.name else None
            yield Fault("tool-shape", tool.pointer, mend, shape=shape)
        details, place = layout.details_of(tool), pointer.parent(tool.name_pointer)
        yield from strict_type_faults(details, place)
        yield from type_faults(details, "description", place, STRING)


def is_unknown_type(tool: Tool) -> bool:
    """A kind of tool that we do not know is no fault."""
    return tool.written.get("type") not in (None, "function", "custom")


def _respell_tool(layout: Layout, tool: Tool) -> None:
    new = written(Task((), tools=(replace(tool, written=None),)), layout)
    tool.written.clear()
    tool.written.update(new.get(new.tools_place)[0])


def choice_faults(layout: Layout) -> Iterator[Fault]:
    """For a choice that is a word, or an object with a `type` or a name."""
    given = layout.get(layout.choice_place)
    if not isinstance(given, str | dict):
        return
    if as_object(given).get("type") not in (None, "function", "tool", "auto", "any", "none", "required"):
        return  # a built-in tool, or a list of allowed ones
    is_tool_name = any(tool.name == given for tool in layout.tools) and given not in ("auto", "none", "required")
    yield from respelt_choice_faults(layout, given, read_choice({"name": given} if is_tool_name else given))


def respelt_choice_faults(layout: Layout, given: Any, meant: ToolChoice | None) -> Iterator[Fault]:
    place = layout.spelt(layout.choice_place)
    own = meant and written(Task((), tools=(Tool("tool"),), tool_choice=meant), layout).get(layout.choice_place)
    if not own:
        yield Fault("choice-value", place, partial(layout.remove, place), value=jsontext.excerpt(given))
    elif own != (given if isinstance(given, str) or isinstance(own, str) else {key: given.get(key) for key in own}):
        yield Fault("choice-shape", place, partial(edits.put, layout, place, own), own=jsontext.excerpt(own, 150))


def idle_choice_faults(layout: Layout) -> Iterator[Fault]:
    """A call that is forced, with no tools to call."""
    body = layout.body
    if body.get("tool_choice") not in (None, "auto", "none") and not body.get("tools"):
        mend = partial(body.pop, "tool_choice")
        yield Fault("needs-another", layout.choice_place, mend, name="tool_choice", other="tools")
