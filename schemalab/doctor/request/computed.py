"""Which findings on a script's request may only be due to what it computes at run time."""

import re
from typing import Any

from msgspec.structs import replace

from schemalab.doctor.body import request_rules
from schemalab.importers.sdk_code.script import Computed, Script
from schemalab.schema.openapi_subset import snake_case
from schemalab.text import pointer
from schemalab.wire import Layout
from schemalab.wire.shapes import as_object

# No rule looks into these, bar the search for the word JSON.
_FREE_TEXT = {"text", "description", "title", "default", "system", "instructions", "input", "output", "arguments"}
_SHAPES_AN_OBJECT = {"type", "properties", "required", "$defs"}
_LIMITS_A_VALUE = re.compile(r"enum|const|pattern|format|(?:min|max)(?:imum|Length|Items)")
_SEEKS_A_WORD = re.compile(r"request\.json-")
# These set one turn beside the others.
_BETWEEN_TURNS = re.compile(
    r"request\.(?:.*(?:call|result)(?!-not-)(?:-|$)(?!id-(?:char|shape))|no-history|same-role|late-system|.*-dropped"
    r"|reasoning-alone)"
)
# These set one setting beside another.
_BETWEEN_SETTINGS = {"request.needs-another", "request.schema-unused", "request.no-mime-type", "request.no-schema"}


class Doubts:
    def __init__(self, script: Script | None, layout: Layout) -> None:
        """The layout may be of a body that a repair has changed, so placeholders are found again by their text."""
        self._layout = layout
        known = {each.text: each for each in script.computed if not each.is_gap} if script else {}
        self._gaps = [each for each in script.computed if each.is_gap] if script else []
        found = _strings(layout.body, "") if known else []
        self._values = [known[text]._replace(pointer=place) for place, text in found if text in known]
        self._shaping = self._gaps + [each for each in self._values if not self._is_only_text(each)]
        self._places = {each.pointer for each in self._values}
        self._guesses = _model_rules(layout) if script and layout.target.is_model_guessed else set()
        rules = request_rules(layout) if self._shaping else ()
        self._conditions = {rule.id: (*rule.given, *rule.unless) for rule in rules}

    def cover(self, rule: str, place: str) -> bool:
        """Whether a finding of that rule at that place is in doubt."""
        if rule in self._guesses or self._is_in_a_placeholder(place):
            return True
        if _SEEKS_A_WORD.match(rule):
            return any(self._is_said(each.pointer) for each in (*self._values, *self._gaps))
        return any(self._bears_on(each, rule, place) for each in self._shaping)

    def shape(self, holder: str) -> bool:
        """Whether more than text is unknown at or below a place."""
        return any(pointer.is_within(each.pointer, holder) for each in self._shaping)

    def without_placeholders(self) -> dict[str, Any]:
        """A body to edit and send: a placeholder stays, to be typed over, only where text is wanted."""
        unwanted = {each.pointer for each in self._shaping if not (each.is_gap or each.is_text)}
        unwanted -= {place for place in unwanted if self._is_in_turns(place) and not pointer.last(place).isdigit()}
        body: dict[str, Any] = _without(self._layout.body, "", unwanted)
        return body

    def _is_in_a_placeholder(self, place: str) -> bool:
        while place and place not in self._places:
            place = pointer.parent(place)
        return bool(place)

    def _bears_on(self, unknown: Computed, rule: str, place: str) -> bool:
        layout, name = self._layout, pointer.last(unknown.pointer)
        if unknown.pointer.count("/") > 3 and _LIMITS_A_VALUE.fullmatch(name):
            return unknown.is_gap and place == unknown.pointer
        holder = unknown.pointer if unknown.is_gap else pointer.parent(unknown.pointer)
        is_missing = self._is_missing_from(holder, place) if unknown.is_gap else False
        if is_missing or (place == holder and (holder or unknown.is_gap)):
            return True
        if pointer.is_within(unknown.pointer, layout.turns_place):
            return bool(_BETWEEN_TURNS.match(rule))
        if name in _SHAPES_AN_OBJECT or (unknown.is_gap and holder):
            node = pointer.parent(unknown.pointer) if name in _SHAPES_AN_OBJECT else holder
            if node and _is_about_fields(place, node, name):
                return True
        if pointer.is_within(unknown.pointer, layout.tools_place) and (
            name == "name" or unknown.pointer.count("/") < 4
        ):
            return pointer.is_within(place, layout.spelt(layout.choice_place)) or rule in _BETWEEN_SETTINGS
        is_a_setting = unknown.pointer.count("/") <= 2 and name != "model"
        conditions = " ".join(self._conditions.get(rule, ()))
        is_consulted = bool(conditions) and (unknown.is_gap or snake_case(name) in snake_case(conditions))
        return is_a_setting and (is_consulted or rule in _BETWEEN_SETTINGS)

    def _is_missing_from(self, holder: str, place: str) -> bool:
        if not pointer.is_within(place, holder) or place == holder:
            return False
        return self._layout.get(pointer.child(holder, pointer.split(place.removeprefix(holder))[0])) is None

    def _is_in_turns(self, place: str) -> bool:
        return place.startswith(f"{self._layout.turns_place}/")

    def _is_said(self, place: str) -> bool:
        return pointer.is_within(place, self._layout.turns_place) or place in ("", "/system", "/instructions")

    def _is_only_text(self, unknown: Computed) -> bool:
        name = pointer.last(unknown.pointer)
        if "/parts/" in unknown.pointer and name == "text":  # a part of any kind is taken for text
            return unknown.is_text
        if name != "content" or unknown.is_text:
            return name in (*_FREE_TEXT, "content")
        # It may be a list of calls or results, unless its turn can hold none.
        turns = self._layout.members(self._layout.body, self._layout.turns_key)
        roles = []
        for place, turn in turns:
            roles.append(as_object(turn).get("role"))
            if pointer.is_within(unknown.pointer, place):
                break
        is_of_a_turn = unknown.pointer.count("/") == 3
        return not is_of_a_turn or "assistant" not in roles or roles[-1] in ("system", "developer", "tool")


def _model_rules(layout: Layout) -> set[str]:
    """Those that hold only if the model is like the provider's typical one."""
    named = type(layout)(layout.body, replace(layout.target, is_model_guessed=False))
    effects = {rule.id: rule.effect for rule in request_rules(named)}
    return {rule.id for rule in request_rules(layout) if effects.get(rule.id) != rule.effect}


def _is_about_fields(place: str, node: str, unknown: str) -> bool:
    """An object's fields, the list of those required and its type are judged together."""
    if unknown == "$defs":
        return place.endswith("/$ref")
    holders = (node, f"{node}/required", *([f"{node}/properties"] if unknown != "properties" else []))
    return place == node or (pointer.parent(place) in holders and not place.endswith("/additionalProperties"))


def _strings(value: Any, place: str) -> list[tuple[str, str]]:
    if isinstance(value, list | dict):
        members = value.items() if isinstance(value, dict) else enumerate(value)
        return [found for key, each in members for found in _strings(each, pointer.child(place, key))]
    return [(place, value)] if isinstance(value, str) else []


def _without(value: Any, place: str, unwanted: set[str]) -> Any:
    if not isinstance(value, list | dict):
        return value
    members = value.items() if isinstance(value, dict) else enumerate(value)
    places = ((key, each, pointer.child(place, key)) for key, each in members)
    kept = {key: _without(each, here, unwanted) for key, each, here in places if here not in unwanted}
    return kept if isinstance(value, dict) else list(kept.values())
