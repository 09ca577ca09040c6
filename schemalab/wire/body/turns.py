"""Checks of the turns: their spelling, their roles and content, and what calls and results carry."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from functools import partial
from itertools import pairwise
from typing import Any

from schemalab.text import jsontext, pointer
from schemalab.wire.body import edits
from schemalab.wire.body.fault import OBJECT, STRING_OR_ARRAY, Fault, member_type_faults, retyping
from schemalab.wire.body.layout import Half, Layout
from schemalab.wire.body.pairs import IdFaults, pair_faults
from schemalab.wire.body.translation import other_layouts, translate_turn
from schemalab.wire.shapes import as_object, as_text, prompt_text

SPEAKERS = ("system", "developer", "user", "assistant")
ROLES = (*SPEAKERS, "tool", "function")
_SAME_ROLES = (("user", "human"), ("assistant", "model", "ai", "bot"))

TurnFaults = Callable[[Layout, dict[str, Any], str], Iterable[Fault]]


def turn_faults(layout: Layout, own_faults: TurnFaults, id_faults: IdFaults | None = None) -> Iterator[Fault]:
    """`own_faults` checks one turn, given with its pointer. Calls are paired only once all are in this spelling."""
    yield from member_type_faults(layout.turns, layout.turns_place)
    others, is_mixed = other_layouts(layout), False
    for place, turn in layout.members(layout.body, layout.turns_key):
        if foreign := _foreign_turn(layout, others, turn, place):
            is_mixed = True
            yield foreign
        else:
            yield from own_faults(layout, turn, place)
    if not is_mixed:
        yield from pair_faults(layout, id_faults)


def _foreign_turn(layout: Layout, others: list[Layout], turn: dict[str, Any], place: str) -> Fault | None:
    own = {half.pointer for half in layout.halves(turn, place)}
    for other in others:
        for half in other.halves(turn, place):
            if half.pointer not in own and not (own and half.member is turn):  # Gemini has the role `tool` too
                is_whole = half.member is turn or other.results_are_parts
                mend = partial(translate_turn, layout, turn, other)
                at = half.pointer if is_whole else pointer.parent(half.pointer)
                at += "/role" * (half.member is turn and "role" in turn)  # which is all that makes it a result
                return Fault("foreign-turn", at, mend, spelling=other.target.endpoint)
    return None


def role_faults(turn: dict[str, Any], place: str, roles: Container[Any] = ROLES) -> Iterator[Fault]:
    if (role := turn.get("role")) not in roles:
        name = as_text(role).strip().lower()
        alike = next((names for names in _SAME_ROLES if name in names), (name,))
        meant = next((each for each in alike if each and each in roles), None)
        mend = partial(turn.update, role=meant) if meant else None
        yield Fault("role", place + "/role" * ("role" in turn), mend, value=jsontext.excerpt(role))


def system_turn_faults(layout: Layout, turn: dict[str, Any], place: str, roles: Container[Any]) -> Iterator[Fault]:
    """The role's faults, in a format that keeps the system prompt apart from the turns."""
    if turn.get("role") in ("system", "developer"):
        yield Fault("system-turn", place, partial(_to_system_prompt, layout, turn))
    else:
        yield from role_faults(turn, place, roles)


def _to_system_prompt(layout: Layout, turn: dict[str, Any]) -> None:
    edits.splice(layout.turns, turn)
    layout.add_instruction(prompt_text(turn.get(layout.parts_key, turn.get("content"))))


def content_type_faults(turn: dict[str, Any], place: str) -> Iterator[Fault]:
    if not isinstance(content := turn.get("content"), str | list | None):
        serialise = partial(turn.update, content=jsontext.compact(content))
        yield Fault("wrong-type", f"{place}/content", serialise, name="content", wanted=STRING_OR_ARRAY.words)


def missing_content_faults(turn: dict[str, Any], place: str) -> Iterator[Fault]:
    if turn.get("content") is None and not turn.keys() & {"tool_calls", "function_call", "refusal", "audio"}:
        yield Fault("no-content", place + "/content" * ("content" in turn), partial(turn.update, content=""))


def text_type_faults(layout: Layout, turn: dict[str, Any], place: str, own: str) -> Iterator[Fault]:
    """`own` is the `type` of a text part in this turn."""
    for at, part in layout.members(turn, "content", place):
        if (kind := part.get("type")) in ("text", "input_text", "output_text") and kind != own:
            yield Fault("text-part-type", f"{at}/type", partial(part.update, type=own), kind=kind, own=own)


def part_type_faults(layout: Layout, turn: dict[str, Any], place: str, foreign: Mapping[str, str]) -> Iterator[Fault]:
    """`foreign` has the other formats' types of part, each with this format's. Any other type is no fault."""
    for at, part in layout.members(turn, "content", place):
        if "type" not in part:
            yield Fault("untyped-part", at)
        elif own := foreign.get(as_text(part["type"])):
            yield Fault("foreign-part", f"{at}/type", kind=part["type"], own=own)


def order_faults(layout: Layout) -> Iterator[Fault]:
    """Orders of roles that some models' templates refuse."""
    for (_, earlier), (place, turn) in pairwise(layout.members(layout.body, layout.turns_key)):
        before, role = earlier.get("role"), turn.get("role")
        if (before, role) == ("tool", "user"):
            yield Fault("user-after-result", place, partial(_acknowledge, layout, turn))
        elif role == "system" != before:
            yield Fault("late-system-turn", place, partial(_to_system_prompt, layout, turn))
        elif role == before and role in ("user", "assistant"):
            yield Fault("same-role-twice", place)


def _acknowledge(layout: Layout, turn: dict[str, Any]) -> None:
    layout.turns.insert(edits.position(layout.turns, turn), {"role": "assistant", "content": "I have the result."})


def bare_text_faults(layout: Layout, holder: dict[str, Any], key: str, place: str, own: str) -> Iterator[Fault]:
    """Text that stands at `key`, where the format wants a list of parts at `own`. `place` is the holder's."""
    if isinstance(holder.get(key), str):
        yield Fault("text-not-parts", f"{place}/{key}", partial(_to_parts, layout, holder, key, own), own=own)


def _to_parts(layout: Layout, holder: dict[str, Any], key: str, own: str) -> None:
    holder[key] = [layout.text_part(holder[key])]
    edits.rename(holder, key, own, holder[key])


def result_text_faults(result: Half, key: str, absent: str | None = None) -> Iterator[Fault]:
    """`absent` is what a missing field stands for."""
    given = result.value.get(key, absent)
    is_parts = isinstance(given, list) and all("type" in as_object(part) for part in given)
    if not isinstance(given, str) and not is_parts:
        mend = partial(result.value.update, {key: "" if given is None else jsontext.compact(given)})
        yield Fault("result-not-text", result.at(key), mend)


def arguments_text_faults(function: dict[str, Any], place: str) -> Iterator[Fault]:
    if not isinstance(arguments := function.get("arguments"), str):
        mend = partial(function.update, arguments=jsontext.compact({} if arguments is None else arguments))
        yield Fault("arguments-not-text", place + "/arguments" * ("arguments" in function), mend)
    elif not _is_json(arguments):
        kept = jsontext.compact({"unparsed": arguments} if arguments.strip() else {})
        yield Fault("arguments-not-json", f"{place}/arguments", partial(function.update, arguments=kept))


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def arguments_object_faults(call: Half, key: str, absent: dict[str, Any] | None = None) -> Iterator[Fault]:
    if not isinstance(given := call.value.get(key, absent), dict):
        mend = retyping(call.value, key, OBJECT) if given else partial(call.value.update, {key: {}})
        yield Fault("input-not-object", call.at(key), mend, name=key)
