"""Remedies that take out what the server refuses, or put its own proposal in its place."""

from functools import partial

from schemalab.doctor.request.asking import mend_setting
from schemalab.doctor.request.reading.remedies.case import Case, Remedy, part_of, set_to
from schemalab.doctor.request.reading.subject import STRUCTURE
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.text import pointer
from schemalab.wire.body import edits
from schemalab.wire.body.fields import dotted
from schemalab.wire.shapes import as_object

_ATTACHMENT_KEYS = ("image", "video", "audio", "document", "inlineData", "inline_data", "fileData", "file_data")
_ESSENTIAL = ("model", "turns", "turns/*/content", "turns/*/parts", "system", "systeminstruction", "instructions")


def leave_out(case: Case) -> Remedy | None:
    spot, layout = case.spot, case.layout
    if case.complaint.instead and (replacement := _replace(case)):
        return replacement
    if spot.is_keyword:
        return _drop_keyword(case)
    if spot.area == "choice" and "parallel" not in spot.path and layout.choice:
        advice = "Leave the choice to the model, and ask for the call in the prompt."
        return Remedy(advice, "", partial(mend_setting, layout, layout.spelt(layout.choice_place)))
    if spot.path in ("output", "output/type", "output/jsonschema") and layout.outputs:
        advice = "Ask for the answer's shape in the prompt, or use a model that has this mode."
        return Remedy(advice, "", partial(mend_setting, layout, layout.outputs[0].pointer))
    if spot.path == "turns/*/role":
        role = vocabulary().nearest_roles.get(str(spot.value))
        return set_to(case, role, case.alike) if role else None
    if spot.area == "turns" and (case.subject.feature or spot.key == "type" or spot.key in _ATTACHMENT_KEYS):
        if spot.value == "text":  # a server that tags no part
            return None if case.subject.is_by_value else _drop_field(case)
        if part_of(spot).count("/") > 3:
            return _drop_members(case, "part")
        return None if spot.key == "type" else _drop_field(case)
    if spot.path == "tools/*/type":
        return _drop_members(case, "tool") if spot.value != "function" else None
    is_tool_name = spot.key == "name" and any(tool.name == spot.value for tool in layout.tools)
    is_essential = spot.area == "turn" or spot.path in _ESSENTIAL or is_tool_name
    return None if is_essential or spot.key.isdecimal() else _drop_field(case)


def _drop_field(case: Case) -> Remedy:
    def apply() -> None:
        for spot in case.alike:
            holder = as_object(case.holder(spot))
            for key in vocabulary().companions.get(spot.key, ()):
                holder.pop(key, None)
            # An object whose `type` is refused means nothing without it.
            case.layout.remove(pointer.parent(spot.pointer) if is_tag else spot.pointer)

    is_tag = case.spot.key == "type" and case.spot.pointer.count("/") == 2
    name = f"`{dotted(pointer.parent(case.spot.pointer))}`" if is_tag else case.name
    return Remedy("", f"Removed {name}, which the server refuses; it no longer applies.", apply)


def _drop_members(case: Case, noun: str) -> Remedy:
    layout, places = case.layout, list(dict.fromkeys(map(part_of, case.alike)))

    def apply() -> None:
        for members, member in [(layout.get(pointer.parent(place)), layout.get(place)) for place in places]:
            is_last_part = noun == "part" and len(members) == 1
            edits.splice(members, member, *([layout.text_part("(left out)")] if is_last_part else []))
        if noun == "tool" and not layout.get(layout.tools_place):
            layout.remove(layout.choice_place)
            layout.remove(layout.tools_place)

    listed = ", ".join(f"`{dotted(place)}`" for place in places[:5])
    return Remedy("", f"Removed the {noun} that the server refuses ({listed}); the model no longer has it.", apply)


def _drop_keyword(case: Case) -> Remedy | None:
    keyword = case.spot.key

    def apply() -> None:
        for node in [case.holder(spot) for spot in case.alike]:
            if keyword == "const":
                edits.rename(node, keyword, "enum", [node[keyword]])
            elif keyword == "oneOf":
                edits.rename(node, keyword, "anyOf", node[keyword])
            else:
                del node[keyword]

    if stand_in := {"const": "an `enum` of one value", "oneOf": "`anyOf`"}.get(keyword):
        return Remedy(f"Write it as {stand_in}.", f"Wrote `{keyword}` as {stand_in}.", apply)
    change = f"Removed `{keyword}`, which the server refuses; it no longer applies."
    return None if keyword in {*STRUCTURE, "allOf"} else Remedy("Remove it, and check answers yourself.", change, apply)


def _replace(case: Case) -> Remedy | None:
    """By the field or the value that the server itself proposes."""
    spot, instead = case.spot, case.complaint.instead
    if case.subject.is_by_value:
        value = instead.removeprefix(f"{dotted(spot.pointer)}.")
        return None if "." in value else set_to(case, value, case.alike)
    if instead in as_object(case.holder(spot)):
        return None
    if spot.pointer.count("/") > 1 and "." not in instead:
        move = partial(edits.rename, as_object(case.holder(spot)), spot.key, instead, spot.value)
    else:
        place = pointer.join(instead.split("."))
        move = partial(edits.move, case.layout, as_object(case.holder(spot)), spot.key, place, spot.value)
    return Remedy(f"Rename it to `{instead}`.", f"Renamed {case.name} to `{instead}`.", move)
