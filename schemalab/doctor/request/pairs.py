"""Checks that each call has its result, in the right place and under a usable id."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from schemalab.doctor.request import edits
from schemalab.doctor.request.faults import Fault
from schemalab.doctor.request.layout import Layout
from schemalab.text import jsontext, pointer
from schemalab.wire.shapes import as_object, as_text, content_text

NO_RESULT = "Error: no result was recorded for this call."

_LONGEST_ID = {"chat": 40, "responses": 64}


@dataclass(eq=False)
class Half:
    """A call or a result, in any spelling. `item` is the member of the history that is it, or holds it."""

    pointer: str
    value: dict[str, Any]
    id_key: str
    item: dict[str, Any]
    is_call: bool
    partner: "Half | None" = None

    @property
    def id(self) -> str:
        return as_text(self.value.get(self.id_key))

    @property
    def id_pointer(self) -> str:
        return f"{self.pointer}/{self.id_key}" if self.id_key in self.value else self.pointer


def halves_of(item: dict[str, Any], place: str) -> Iterator[Half]:
    kind = item.get("type")
    if item.get("role") == "tool":
        yield Half(place, item, "tool_call_id", item, is_call=False)
    elif kind in ("function_call", "custom_tool_call", "function_call_output", "custom_tool_call_output"):
        yield Half(place, item, "call_id", item, is_call=not kind.endswith("_output"))
    for index, block in members(item, "content"):
        if (is_call := block.get("type") == "tool_use") or block.get("type") == "tool_result":
            yield Half(f"{place}/content/{index}", block, "id" if is_call else "tool_use_id", item, is_call)
    for index, call in members(item, "tool_calls"):
        yield Half(f"{place}/tool_calls/{index}", call, "id", item, is_call=True)


def members(holder: dict[str, Any], key: str) -> list[tuple[int, dict[str, Any]]]:
    values = holder[key] if isinstance(holder.get(key), list) else []
    return [(index, value) for index, value in enumerate(values) if isinstance(value, dict)]


@dataclass
class _Round:
    """The calls of one assistant turn, and what has followed them."""

    waiting: dict[str, list[Half]] = field(default_factory=dict)
    strays: list[Half] = field(default_factory=list)
    has_text: bool = False


class _Pairing:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.calls: list[Half] = []
        self.late: list[Half] = []  # results that came after their round had ended
        self.after_text: list[Half] = []
        self.strays: list[Half] = []
        self.repeats: list[Half] = []
        self.likely: dict[Half, Half] = {}  # the one stray result of a round -> its one unanswered call
        self._latest: dict[str, Half] = {}
        self._round = _Round()
        for index, item in members(layout.body, layout.history_field):
            self._read(item, f"/{layout.history_field}/{index}")
        self._end_round()

    def _read(self, item: dict[str, Any], place: str) -> None:
        halves, endpoint = list(halves_of(item, place)), self.layout.endpoint
        # Messages joins consecutive user messages into one turn; on responses a result may come at any later point.
        is_user_turn = endpoint == "messages" and item.get("role") == "user"
        goes_on = is_user_turn or item.get("type") == "function_call" or any(not half.is_call for half in halves)
        if endpoint != "responses" and not goes_on:
            self._end_round()
        blocks = members(item, "content")
        others = (index for index, block in blocks if block.get("type") != "tool_result")
        first_other = next(others, len(blocks))
        for half in halves:
            if half.is_call:
                self.calls.append(half)
                self._latest[half.id] = half
                self._round.waiting.setdefault(half.id, []).append(half)
            else:
                is_behind = half.value is not item and int(half.pointer.rpartition("/")[2]) > first_other
                self._answer(half, is_user_turn and (self._round.has_text or is_behind))
        self._round.has_text |= is_user_turn and (not blocks or first_other < len(blocks))

    def _answer(self, result: Half, is_after_text: bool) -> None:
        if waiting := self._round.waiting.get(result.id):
            call = waiting.pop(0)
            self.after_text += [result] * is_after_text
        elif result.id not in self._latest:
            self.strays.append(result)
            self._round.strays.append(result)
            return
        elif (call := self._latest[result.id]).partner:
            self.repeats.append(result)
            return
        else:
            self.late.append(result)
        call.partner, result.partner = result, call

    def _end_round(self) -> None:
        unanswered = [call for calls in self._round.waiting.values() for call in calls]
        if len(unanswered) == len(self._round.strays) == 1:
            self.likely[self._round.strays[0]] = unanswered[0]
        self._round = _Round()


def pair_faults(layout: Layout) -> Iterator[Fault]:
    pairing = _Pairing(layout)
    yield from _id_faults(layout, pairing.calls)
    for result in pairing.after_text:
        yield Fault(
            "result-after-text", pointer.parent(result.pointer), partial(_move_result, layout, result), id=result.id
        )
    for result in pairing.late:
        if call := result.partner:
            yield Fault("result-comes-late", call.pointer, partial(_move_result, layout, result), id=result.id)
    for result in () if layout.continues_stored else pairing.strays:
        if (call := pairing.likely.get(result)) and call.partner is None:
            mend = partial(result.value.update, {result.id_key: call.id})
            yield Fault("result-id-differs", result.pointer, mend, id=result.id, call=call.id)
        else:
            yield Fault("result-without-call", result.pointer, partial(_as_user_text, layout, result), id=result.id)
    meant = set() if layout.continues_stored else set(pairing.likely.values())
    for call in pairing.calls:
        if call.partner is None and call not in meant:
            yield Fault("call-without-result", call.pointer, partial(_add_result, layout, call), id=call.id)
    for result in pairing.repeats:
        yield Fault("second-result", result.pointer, partial(_as_user_text, layout, result), id=result.id)


def _id_faults(layout: Layout, calls: list[Half]) -> Iterator[Fault]:
    seen: set[str] = set()
    for call in calls:
        longest = _LONGEST_ID.get(layout.endpoint, len(call.id))
        rule = (
            ("no-call-id" if not call.id else "")
            or ("repeated-call-id" if call.id in seen else "")
            or (
                "call-id-characters"
                if layout.endpoint == "messages" and re.search(r"[^\w-]", call.id, re.ASCII)
                else ""
            )
            or ("long-call-id" if len(call.id) > longest else "")
        )
        if rule:
            yield Fault(rule, call.id_pointer, partial(_renumber, call), id=call.id, limit=longest)
        seen.add(call.id)


def _renumber(call: Half) -> None:
    fresh = "call_" + hashlib.sha256(f"{call.pointer} {call.id}".encode()).hexdigest()[:24]
    for half in filter(None, (call, call.partner)):
        half.value[half.id_key] = fresh


def _add_result(layout: Layout, call: Half) -> None:
    results: dict[str, dict[str, Any]] = {
        "chat": {"role": "tool", "tool_call_id": call.id, "content": NO_RESULT},
        "responses": {"type": f"{call.value.get('type')}_output", "call_id": call.id, "output": NO_RESULT},
        "messages": {"type": "tool_result", "tool_use_id": call.id, "content": NO_RESULT, "is_error": True},
    }
    _place_result(layout, call, results[layout.endpoint])


def _move_result(layout: Layout, result: Half) -> None:
    if result.value is result.item:
        edits.splice(layout.history, result.item)
    else:
        edits.remove_block(layout.history, result.item, result.value)
    if result.partner:
        _place_result(layout, result.partner, result.value)


def _place_result(layout: Layout, call: Half, result: dict[str, Any]) -> None:
    """After the results that already follow the call's turn."""
    history = layout.history
    index = edits.position(history, call.item) + 1
    if result.get("type") != "tool_result":
        while index < len(history) and as_object(history[index]).keys() & {"tool_call_id", "call_id"}:
            index += 1
        history.insert(index, result)
        return
    if index >= len(history) or as_object(history[index]).get("role") != "user":
        history.insert(index, {"role": "user", "content": []})
    content = history[index].get("content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}] if content else []
    others = (at for at, block in enumerate(blocks) if as_object(block).get("type") != "tool_result")
    blocks.insert(next(others, len(blocks)), result)
    history[index]["content"] = blocks


def _as_user_text(layout: Layout, result: Half) -> None:
    content = result.value.get("content", result.value.get("output"))
    text = f"The result of an earlier tool call: {content_text(content) or jsontext.compact(content)}"
    is_block = result.value is not result.item
    result.value.clear()
    result.value.update({"type": "text", "text": text} if is_block else {"role": "user", "content": text})
