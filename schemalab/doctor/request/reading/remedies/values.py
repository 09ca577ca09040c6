"""Remedies that keep a field and change its value."""

import difflib
import json
from functools import partial
from typing import Any

from schemalab.doctor.request.reading.remedies.case import Case, Remedy, rewrite, set_to
from schemalab.doctor.request.reading.remedies.history import respell_id
from schemalab.doctor.request.reading.remedies.removals import leave_out
from schemalab.text import jsontext
from schemalab.wire.body import edits
from schemalab.wire.body.fault import ARRAY, OBJECT, STRING, retyping
from schemalab.wire.shapes import as_object

_LEVELS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


def choose(case: Case) -> Remedy | None:
    spot, allowed, choice = case.spot, case.complaint.allowed, case.layout.choice
    if spot.area == "choice" and choice and choice.kind == "named" and "required" in allowed:
        change = f"Made the choice `required`, so the model may call another tool than `{choice.name}`."
        return Remedy("Use `required`.", change, partial(edits.put, case.layout, case.layout.choice_place, "required"))
    if spot.area == "turns" and case.subject.feature and not case.subject.is_by_value:
        return None  # the values are those of some field in the part
    if spot.area in ("choice", "output", "turns", "tools"):
        return leave_out(case) if spot.key in ("type", "role") or spot.area != "turns" else None
    if isinstance(spot.value, bool) and allowed[0].lower() in ("true", "false"):
        return set_to(case, allowed[0].lower() == "true")
    if type(spot.value) in (int, float):
        numbers = [json.loads(each) for each in allowed if each.replace(".", "", 1).isdecimal() and each[:2] != "00"]
        return set_to(case, min(numbers, key=lambda each: abs(each - spot.value))) if numbers else leave_out(case)
    if spot.value in _LEVELS and (levels := [each for each in allowed if each in _LEVELS]):
        return set_to(case, min(levels, key=lambda each: abs(_LEVELS.index(each) - _LEVELS.index(spot.value))))
    near = difflib.get_close_matches(spot.value[:100], allowed, 1) if isinstance(spot.value, str) else []
    return set_to(case, near[0]) if near else leave_out(case)


def clamp(case: Case) -> Remedy | None:
    is_known = case.complaint.is_true_of(case.spot.value)
    return set_to(case, case.complaint.nearest(case.spot.value)) if is_known else None


def shorten(case: Case) -> Remedy | None:
    """Only what nothing else refers to, and no part of the conversation."""
    spot, most = case.spot, int(case.complaint.most or 0)
    if remedy := respell_id(case):
        return remedy
    is_loose = spot.key == "description" or spot.area not in ("turn", "turns", "tools", "schema", "choice")
    long = [each for each in case.alike if isinstance(each.value, str | list) and len(each.value) > most]
    if not (most and is_loose and long):
        return None
    change = f"Cut {case.name} to a length of {most}; the rest is lost."
    return rewrite(case, lambda value: value[:most], f"Shorten it to {most}.", change, long)


def retype(case: Case) -> Remedy | None:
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
    return rewrite(case, converted, f"Send it as {wanted.words}.", f"Made {case.name} {wanted.words}.", wrong)


def fill(case: Case) -> Remedy | None:
    spot = case.spot
    if not case.complaint.is_true_of(spot.value) or spot.area in ("turn", "schema") or spot.path == "turns":
        return None
    if spot.area == "output" and spot.key == "name":
        return set_to(case, "answer")
    if spot.area == "turns" and spot.key in ("content", "text") and not isinstance(spot.value, list):
        return set_to(case, "(empty)", [each for each in case.alike if each.value == spot.value])
    is_needed = spot.key in ("name", "model", "content", "parts") or spot.key.isdecimal()
    remove = partial(case.layout.remove, spot.pointer)
    return None if is_needed else Remedy("", f"Removed the empty {case.name}.", remove)
