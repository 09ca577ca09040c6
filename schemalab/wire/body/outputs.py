"""Checks that the output format stands where this format reads it, in a shape that it reads."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from schemalab.conversation.task import Output
from schemalab.wire.body.fault import BOOLEAN, Fault, Mend
from schemalab.wire.body.fields import dotted
from schemalab.wire.body.layout import Layout, OutputField
from schemalab.wire.body.translation import ASK_FOR_JSON, foreign_outputs, meant_output, write_output
from schemalab.wire.shapes import as_object, as_objects, as_text, content_text


def output_faults(
    layout: Layout, own_faults: Callable[[Layout, OutputField], Iterable[Fault]], foreign_rule: str = "foreign-format"
) -> Iterator[Fault]:
    """`own_faults` checks a field that stands in the right place."""
    has_no_field = layout.target.endpoint in layout.target.facts.wire.schema_as_tool
    for reader, found in [*((layout, found) for found in layout.outputs), *foreign_outputs(layout)]:
        name, mend = dotted(found.pointer), respelling(layout, found, reader=reader)
        if has_no_field:
            yield Fault("no-format-field", found.pointer, mend, name=name)
        elif reader is layout:
            yield from own_faults(layout, found)
        else:
            rule = foreign_rule if found.pointer == "/response_format" else "foreign-format"
            yield Fault(rule, found.pointer, mend, name=name.partition(".")[0], own=dotted(layout.output_place))


def respelling(
    layout: Layout, found: OutputField, meant: Output | None = None, reader: Layout | None = None
) -> Mend | None:
    """Writes a field anew, as this format spells what it asks for. `reader` is the layout that found it."""
    output = meant or meant_output(found)
    return partial(_respell, layout, reader or layout, found, output) if output else None


def _respell(layout: Layout, reader: Layout, found: OutputField, output: Output) -> None:
    description = found.details.get("description") if found.details is not output.schema else None
    reader.remove_output(found)
    if not layout.again().outputs:  # one that stands in the right place wins
        write_output(layout, output)
        for written in layout.again().outputs:
            if description and "name" in written.details:
                written.details["description"] = description


def mode_fault(layout: Layout, found: OutputField, shape: str, meant: Output | None = None) -> Fault:
    place = found.pointer + "/type" * (as_object(found.value).get("type") is not None)
    return Fault("format-type", place, respelling(layout, found, meant), name=dotted(found.pointer), shape=shape)


def typed_output_faults(layout: Layout, found: OutputField, shape: str, *, is_nested: bool) -> Iterator[Fault]:
    """For the formats with three modes and a named schema. `is_nested` is whether its details stand one level down."""
    mode, details, respell = as_object(found.value).get("type"), found.details, respelling(layout, found)
    has_nesting = found.details_pointer != found.pointer
    if mode not in ("text", "json_object", "json_schema"):
        yield mode_fault(layout, found, shape)
    elif mode != "json_schema":
        if has_nesting:
            yield Fault("schema-unused", f"{found.pointer}/type", respell, kind=mode)
        elif mode == "json_object" and not layout.continues_stored:
            yield from _json_mode_faults(layout, found)
    else:
        if found.output.schema is None:
            yield Fault("no-schema", found.details_pointer, respell, shape=shape)
        elif has_nesting != is_nested:
            yield Fault("format-shape", found.pointer, respell, shape=shape)
        elif "name" not in details:
            yield Fault("no-format-name", found.details_pointer, partial(details.update, name=Output().name))
        elif is_nested:
            yield from misplaced_strict_faults(found.value, details, found.pointer)
        yield from strict_type_faults(details, found.details_pointer)


def _json_mode_faults(layout: Layout, found: OutputField) -> Iterator[Fault]:
    if not _mentions_json(layout.body.get(layout.turns_key)):
        rule = "json-only-in-instructions" if _mentions_json(layout.body.get("instructions")) else "json-not-mentioned"
        yield Fault(rule, found.pointer, partial(layout.add_instruction, ASK_FOR_JSON))


def _mentions_json(value: Any) -> bool:
    texts = [content_text(item.get("content") or item.get("output")) for item in as_objects(value)]
    return any(re.search("json", text, re.IGNORECASE) for text in (as_text(value), *texts))


def misplaced_strict_faults(outer: dict[str, Any], inner: dict[str, Any], place: str) -> Iterator[Fault]:
    if "strict" in outer:
        yield Fault("misplaced-strict", f"{place}/strict", lambda: inner.setdefault("strict", outer.pop("strict")))


def strict_type_faults(holder: dict[str, Any], place: str) -> Iterator[Fault]:
    if not isinstance(strict := holder.get("strict"), bool | None):
        mend = partial(holder.update, strict=str(strict).lower() in ("true", "1"))
        yield Fault("wrong-type", f"{place}/strict", mend, name="strict", wanted=BOOLEAN.words)
