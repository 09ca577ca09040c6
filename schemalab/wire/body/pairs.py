"""Checks that each call has its result, in the right place and under a usable id."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from schemalab.text import jsontext, pointer
from schemalab.wire.body import edits
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Half, Layout
from schemalab.wire.body.pairing import Pairing
from schemalab.wire.shapes import as_object, as_text, prompt_text

NO_RESULT = "Error: no result was recorded for this call."

IdFaults = Callable[[Half], Iterable[Fault]]


def pair_faults(layout: Layout, id_faults: IdFaults | None) -> Iterator[Fault]:
    """`id_faults` checks the form of one call's id, in a format whose calls need one."""
    pairing = Pairing(layout)
    if id_faults:
        yield from _id_faults(pairing.calls, id_faults)
    for result in pairing.after_text:
        mend = partial(_move_result, layout, result)
        yield Fault("result-after-text", pointer.parent(result.pointer), mend, id=result.id)
    for result in pairing.apart:
        yield Fault("results-apart", result.pointer, partial(_move_result, layout, result), id=result.id)
    for result in pairing.late:
        if call := result.partner:
            yield Fault("result-comes-late", call.pointer, partial(_move_result, layout, result), id=result.id)
    for result in () if layout.continues_stored else _without_other_half(layout, pairing.strays):
        if (call := pairing.likely.get(result)) and call.partner is None:
            mend = partial(result.value.update, {result.id_key: call.id})
            at = result.id_pointer if result.id_key in result.value else result.pointer
            yield Fault("result-id-differs", at, mend, id=result.id, call=call.id)
        else:
            yield Fault("result-without-call", result.pointer, partial(_as_user_text, layout, result), id=result.id)
    meant = set() if layout.continues_stored else set(pairing.likely.values())
    for call in _without_other_half(layout, pairing.calls):
        if call.partner is None and call not in meant:
            mend = partial(_place_result, layout, call, layout.result_for(call, NO_RESULT))
            yield Fault("call-without-result", call.pointer, mend, id=call.id)
    for result in pairing.repeats:
        yield Fault("second-result", result.pointer, partial(_as_user_text, layout, result), id=result.id)


def _without_other_half(layout: Layout, halves: list[Half]) -> list[Half]:
    """Less those whose id stands on an item of a type that we do not know, such as a built-in tool's call."""
    typed = (turn for turn in map(as_object, layout.turns) if "type" in turn and not any(_halves(layout, turn)))
    keys = {half.id_key for half in halves}
    ids = {as_text(turn[key]) for turn in typed for key in keys if key in turn}
    return [half for half in halves if half.id not in ids]


def id_fault(rule: str, call: Half, **fields: object) -> Fault:
    """One that a new id for the call and its result mends."""
    return Fault(rule, call.id_pointer, partial(_renumber, call), id=call.id, **fields)


def long_id_faults(longest: int, call: Half) -> Iterator[Fault]:
    if len(call.id) > longest:
        yield id_fault("long-call-id", call, count=longest)


def _id_faults(calls: list[Half], form_faults: IdFaults) -> Iterator[Fault]:
    seen: set[str] = set()
    for call in calls:
        if not call.id or call.id in seen:
            yield id_fault("repeated-call-id" if call.id else "no-call-id", call)
        else:
            yield from form_faults(call)
        seen.add(call.id)


def _renumber(call: Half) -> None:
    fresh = hashlib.sha256(f"{call.pointer} {call.id}".encode()).hexdigest()[:9]  # the one shape that all take
    for half in filter(None, (call, call.partner)):
        half.value[half.id_key] = fresh


def _move_result(layout: Layout, result: Half) -> None:
    if result.member is result.turn:
        edits.splice(layout.turns, result.turn)
    else:
        edits.remove_part(layout, result.turn, result.member)
    if result.partner:
        _place_result(layout, result.partner, result.member)


def _place_result(layout: Layout, call: Half, result: dict[str, Any]) -> None:
    """After the results that already follow the call's turn."""
    turns, key = layout.turns, layout.parts_key
    index = edits.position(turns, call.turn) + 1
    if not layout.results_are_parts:
        while index < len(turns) and any(half.member is half.turn for half in _halves(layout, turns[index])):
            index += 1
        turns.insert(index, result)
        return
    if index >= len(turns) or as_object(turns[index]).get("role") != "user":
        turns.insert(index, {"role": "user", key: []})
    given = turns[index].get(key) or []
    parts = given if isinstance(given, list) else [given if isinstance(given, dict) else layout.text_part(given)]
    results = {id(half.member) for half in _halves(layout, turns[index])}
    parts.insert(next((at for at, part in enumerate(parts) if id(part) not in results), len(parts)), result)
    turns[index][key] = parts


def _halves(layout: Layout, turn: Any) -> Iterator[Half]:
    return layout.halves(as_object(turn), "")


def _as_user_text(layout: Layout, result: Half) -> None:
    content = next((result.value[key] for key in ("content", "output", "response") if key in result.value), None)
    text = f"The result of an earlier tool call: {prompt_text(content) or jsontext.compact(content)}"
    result.member.clear()
    result.member.update({"role": "user", "content": text} if result.member is result.turn else layout.text_part(text))
