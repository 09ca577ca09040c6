"""Remedies for the order of the turns and for the calls' ids."""

import hashlib
from functools import partial

from schemalab.doctor.request.reading.remedies.case import Case, Remedy
from schemalab.wire.body import edits
from schemalab.wire.shapes import as_object


def reorder(case: Case) -> Remedy | None:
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


def respell_id(case: Case) -> Remedy | None:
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
