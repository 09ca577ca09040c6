"""The repair that follows from a complaint and its subject, where one does."""

import difflib
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from schemalab.doctor.request.asking import mend_setting
from schemalab.doctor.request.reading.complaint import Complaint
from schemalab.doctor.request.reading.spots import Spot
from schemalab.doctor.request.reading.subject import STRUCTURE, Subject
from schemalab.doctor.request.reading.vocabulary import vocabulary
from schemalab.text import jsontext, pointer
from schemalab.wire import Layout
from schemalab.wire.body import edits
from schemalab.wire.body.fault import ARRAY, OBJECT, STRING, retyping
from schemalab.wire.body.fields import dotted
from schemalab.wire.shapes import as_object

_ATTACHMENT_KEYS = ("image", "video", "audio", "document", "inlineData", "inline_data", "fileData", "file_data")
_ESSENTIAL = ("model", "turns", "turns/*/content", "turns/*/parts", "system", "systeminstruction", "instructions")
_LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


class Remedy(NamedTuple):
    advice: str
    change: str
    apply: Callable[[], object]  # gives a better sentence than `change`, if it has one


@dataclass(frozen=True)
class Case:
    layout: Layout
    complaint: Complaint
    subject: Subject
    spots: list[Spot]

    @property
    def spot(self) -> Spot:
        return self.subject.spot

    @property
    def name(self) -> str:
        return f"`{self.spot.key if self.spot.is_keyword else dotted(self.spot.pointer)}`"

    @property
    def alike(self) -> list[Spot]:
        """A server names the first field that it refuses, and would refuse the same in the next turn or tool."""
        if self.subject.is_by_value or self.subject.feature or self.spot.key in ("type", "role"):
            return [each for each in self.spots if each.address == self.spot.address]
        return [each for each in self.spots if each.path == self.spot.path]

    def holder(self, spot: Spot) -> Any:
        return pointer.lookup(self.layout.body, pointer.parent(spot.pointer))


def remedy_for(case: Case) -> Remedy | None:
    remedy = ERROR_REMEDIES.get(case.complaint.rule.remedy)
    return remedy(case) if remedy and (case.spot.is_keyword or case.spot.area != "schema") else None


def _set(case: Case, value: Any, spots: list[Spot] | None = None) -> Remedy:
    said = jsontext.excerpt(value)
    return _rewrite(case, lambda _: value, f"Set it to {said}.", f"Set {case.name} to {said}.", spots or [case.spot])


def _rewrite(case: Case, new: Callable[[Any], Any], advice: str, change: str, spots: list[Spot]) -> Remedy:
    def apply() -> None:
        for spot, holder in [(spot, case.holder(spot)) for spot in spots]:
            holder[int(spot.key) if isinstance(holder, list) else spot.key] = new(spot.value)

    return Remedy(advice, change, apply)


def _leave_out(case: Case) -> Remedy | None:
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
        return _set(case, role, case.alike) if role else None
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


def part_of(spot: Spot) -> str:
    """The pointer of the nearest member of a list that holds the spot."""
    place = spot.pointer
    while place and not pointer.last(place).isdecimal():
        place = pointer.parent(place)
    return place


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
        return None if "." in value else _set(case, value, case.alike)
    if instead in as_object(case.holder(spot)):
        return None
    if spot.pointer.count("/") > 1 and "." not in instead:
        move = partial(edits.rename, as_object(case.holder(spot)), spot.key, instead, spot.value)
    else:
        place = pointer.join(instead.split("."))
        move = partial(edits.move, case.layout, as_object(case.holder(spot)), spot.key, place, spot.value)
    return Remedy(f"Rename it to `{instead}`.", f"Renamed {case.name} to `{instead}`.", move)


def _choose(case: Case) -> Remedy | None:
    spot, allowed, choice = case.spot, case.complaint.allowed, case.layout.choice
    if spot.area == "choice" and choice and choice.kind == "named" and "required" in allowed:
        change = f"Made the choice `required`, so the model may call another tool than `{choice.name}`."
        return Remedy("Use `required`.", change, partial(edits.put, case.layout, case.layout.choice_place, "required"))
    if spot.area == "turns" and case.subject.feature and not case.subject.is_by_value:
        return None  # the values are those of some field in the part
    if spot.area in ("choice", "output", "turns", "tools"):
        return _leave_out(case) if spot.key in ("type", "role") or spot.area != "turns" else None
    if isinstance(spot.value, bool) and allowed[0].lower() in ("true", "false"):
        return _set(case, allowed[0].lower() == "true")
    if type(spot.value) in (int, float):
        numbers = [json.loads(each) for each in allowed if each.replace(".", "", 1).isdecimal() and each[:2] != "00"]
        return _set(case, min(numbers, key=lambda each: abs(each - spot.value))) if numbers else _leave_out(case)
    if spot.value in _LEVELS and (levels := [each for each in allowed if each in _LEVELS]):
        return _set(case, min(levels, key=lambda each: abs(_LEVELS.index(each) - _LEVELS.index(spot.value))))
    near = difflib.get_close_matches(spot.value[:100], allowed, 1) if isinstance(spot.value, str) else []
    return _set(case, near[0]) if near else _leave_out(case)


def _clamp(case: Case) -> Remedy | None:
    is_known = case.complaint.is_true_of(case.spot.value)
    return _set(case, case.complaint.nearest(case.spot.value)) if is_known else None


def _shorten(case: Case) -> Remedy | None:
    """Only what nothing else refers to, and no part of the conversation."""
    spot, most = case.spot, int(case.complaint.most or 0)
    if remedy := _respell_id(case):
        return remedy
    is_loose = spot.key == "description" or spot.area not in ("turn", "turns", "tools", "schema", "choice")
    long = [each for each in case.alike if isinstance(each.value, str | list) and len(each.value) > most]
    if not (most and is_loose and long):
        return None
    change = f"Cut {case.name} to a length of {most}; the rest is lost."
    return _rewrite(case, lambda value: value[:most], f"Shorten it to {most}.", change, long)


def _respell_id(case: Case) -> Remedy | None:
    """Every call's id, and its result's with it."""
    layout, length = case.layout, min(int(case.complaint.most or 9), 24)
    halves = [half for at, turn in layout.members(layout.body, layout.turns_key) for half in layout.halves(turn, at)]
    if layout.pairs_by_order or case.spot.pointer not in [half.id_pointer for half in halves]:
        return None

    def apply() -> None:
        for half in halves:
            half.value[half.id_key] = hashlib.sha256(half.id.encode()).hexdigest()[:length]

    advice = "Rewrite the id in both the call and its result."
    return Remedy(advice, f"Gave each call and its result an id of {length} letters and digits.", apply)


def _retype(case: Case) -> Remedy | None:
    wanted = case.complaint.type or OBJECT
    wrong = [each for each in case.alike if each.value is not None and type(each.value) not in wanted.classes]

    def converted(value: Any) -> Any:
        holder = {"": value}
        if wanted is STRING and isinstance(value, list):
            texts = [as_object(part).get("text") for part in value]
            return "\n".join(map(str, texts)) if None not in texts else None
        if wanted is STRING:
            return jsontext.compact(value)
        if mend := retyping(holder, "", wanted):
            mend()
            return holder[""]
        return [value] if wanted is ARRAY and case.spot.area != "turns" else None

    wrong = [each for each in wrong if converted(each.value) is not None]
    if case.spot.area in ("choice", "turn") or case.spot not in wrong:
        return None
    return _rewrite(case, converted, f"Send it as {wanted.words}.", f"Made {case.name} {wanted.words}.", wrong)


def _fill(case: Case) -> Remedy | None:
    spot = case.spot
    if not case.complaint.is_true_of(spot.value) or spot.area in ("turn", "schema") or spot.path == "turns":
        return None
    if spot.area == "output" and spot.key == "name":
        return _set(case, "answer")
    if spot.area == "turns" and spot.key in ("content", "text") and not isinstance(spot.value, list):
        return _set(case, "(empty)", [each for each in case.alike if each.value == spot.value])
    is_needed = spot.key in ("name", "model", "content", "parts") or spot.key.isdecimal()
    remove = partial(case.layout.remove, spot.pointer)
    return None if is_needed else Remedy("", f"Removed the empty {case.name}.", remove)


def _reorder(case: Case) -> Remedy | None:
    layout, turn = case.layout, case.spot.value
    if case.spot.area != "turn" or any(layout.halves(turn, case.spot.pointer)):
        return None
    if turn.get("role") == "system":
        change = f"Made {case.name} a user's turn, since a system message may only come first."
        return Remedy("Move it to the start, or send it as the user's.", change, partial(turn.update, role="user"))
    roles = [as_object(each).get("role") for each in layout.turns]
    role = "user" if turn.get("role") != "user" else "model" if "model" in roles else "assistant"
    text = "Go on." if role == "user" else "Understood."
    is_in_parts = layout.results_are_parts
    filler = {"role": role, layout.parts_key: [layout.text_part(text)] if is_in_parts else text}
    is_ending = role == "user" and turn is layout.turns[-1] and roles[-2:-1] != roles[-1:]
    side, turns = ("after", (turn, filler)) if is_ending else ("before", (filler, turn))
    change = f"Put a turn of the {role}, “{text}”, {side} {case.name}."
    return Remedy(f"Put a turn of the {role} {side} it.", change, partial(edits.splice, layout.turns, turn, *turns))


ERROR_REMEDIES: dict[str, Callable[[Case], Remedy | None]] = {
    "leave_out": _leave_out,
    "choose": _choose,
    "clamp": _clamp,
    "shorten": _shorten,
    "respell_id": _respell_id,
    "retype": _retype,
    "fill": _fill,
    "reorder": _reorder,
}
