"""The kinds of rule for a body's fields, which a provider's file states by their paths, and their remedies.

A path is such as `thinking.type`, in the format's usual spelling. `*` stands for every member of a list and `-1` for
the last. In a condition, a path that starts with a dot begins beside the field that the rule found, and `@NAME` is
a beta header or the API version.
"""

import copy
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import dropwhile, product
from typing import Any, NamedTuple

from schemalab.doctor.facts import FIELD, Rule
from schemalab.doctor.scan import Hit
from schemalab.text import jsontext, pointer
from schemalab.wire import Layout
from schemalab.wire.body import edits
from schemalab.wire.body.fields import dotted
from schemalab.wire.shapes import as_object

_USUAL_TOKEN_LIMIT = 2048


class _Field(NamedTuple):
    pointer: str
    value: Any  # None where its holder lacks it
    holder: Any

    @property
    def is_set(self) -> bool:
        return self.value not in (None, "", [])

    def matches(self, pattern: str) -> bool:
        """Anything but a string is matched as JSON; a list or an object only while it is empty."""
        if self.value is None or (isinstance(self.value, dict | list) and self.value):
            return False
        return bool(re.fullmatch(pattern, self.value if isinstance(self.value, str) else jsontext.compact(self.value)))

    def fits(self, pattern: str) -> bool:
        return self.matches(pattern) if pattern else self.is_set


def _find(layout: Layout, path: str, start: _Field | None = None) -> list[_Field]:
    found = [start or _Field("", layout.body, None)]
    for step in path.split("."):
        found = [below for field in found for below in _step(layout, field, step)]
    return found


def _named(layout: Layout, rule: Rule) -> list[_Field]:
    return [field for path in rule.fields for field in _find(layout, path)]


def _step(layout: Layout, field: _Field, step: str) -> list[_Field]:
    place, value = field.pointer, field.value
    if step == "*" or step.lstrip("-").isdecimal():
        if not isinstance(value, list):
            return [field] if isinstance(value, dict) else []  # some formats let a lone member stand for a list
        members = [_Field(f"{place}/{index}", member, value) for index, member in enumerate(value)]
        return members if step == "*" else members[int(step) :][:1]
    if not isinstance(value, dict):
        return []
    key = layout.key_in(value, step)
    return [_Field(pointer.child(place, key), value.get(key), value)]


def conditions_hold(layout: Layout, rule: Rule, field: _Field | None = None) -> bool:
    """All of `given`, and none of `unless`."""

    def holds(condition: str) -> bool:
        path, _, pattern = condition.partition("=")
        if path == "model":  # it may stand in the URL
            return _Field("", layout.target.model, None).fits(pattern)
        if path.startswith("@"):
            return any(
                _Field("", value, None).fits(pattern) for name, value in layout.target.opt_ins if name == path[1:]
            )
        beside = _Field("", field and field.holder, None) if path.startswith(".") else None
        return any(each.fits(pattern) for each in _find(layout, path.removeprefix("."), beside))

    return all(map(holds, rule.given)) and not any(map(holds, rule.unless))


# Each gives the fields at fault, with the words for the rule's sentences.
_Kind = Callable[[Layout, Rule], Iterator[tuple[_Field, dict[str, Any]]]]


def _where(is_at_fault: Callable[[_Field, Rule], bool]) -> _Kind:
    return lambda layout, rule: ((field, {}) for field in _named(layout, rule) if is_at_fault(field, rule))


def _range_in_words(least: float, most: float) -> str:
    if math.isinf(least):
        return f"at most {most}"
    return f"at least {least}" if math.isinf(most) else f"from {least} to {most}"


def _out_of_range(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    for path, bounds in rule.ranges.items():
        least, most = (int(bound) if bound.is_integer() else bound for bound in bounds)
        for field in _find(layout, path):
            if type(field.value) in (int, float) and not least <= field.value <= most:
                wanted = _range_in_words(least, most)
                is_no_limit = math.isinf(most) and field.value < 1  # the least would give no answer to speak of
                nearest = max(least, _USUAL_TOKEN_LIMIT) if is_no_limit else min(max(field.value, least), most)
                yield field, {"wanted": wanted, "nearest": nearest}


def _unlisted(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    """In the objects at `fields`, or with none in the body."""
    for holder in _named(layout, rule) if rule.fields else [_Field("", layout.body, None)]:
        members = as_object(holder.value)
        listed = {layout.key_in(members, name) for name in rule.values}
        for key, value in members.items():
            if key not in listed and key not in rule.values and value is not None:
                yield _Field(pointer.child(holder.pointer, key), value, holder.value), {}


def _surplus(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    found = [field for field in _named(layout, rule) if field.fits(rule.pattern)]
    return ((field, {"count": len(found)}) for field in found[rule.limit :])


def _repeated(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    seen: set[str] = set()
    for field in _named(layout, rule):
        if isinstance(field.value, str) and field.value:
            if field.value in seen:
                yield field, {}
            seen.add(field.value)


def _late(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    """Those that match, after the first that does not."""
    rest = dropwhile(lambda field: field.matches(rule.pattern), _named(layout, rule))
    return ((field, {}) for field in rest if field.matches(rule.pattern))


def _every(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    """The first, where all match."""
    found = _named(layout, rule)
    if found and all(field.matches(rule.pattern) for field in found):
        yield found[0], {}


def _not_above(layout: Layout, rule: Rule) -> Iterator[tuple[_Field, dict[str, Any]]]:
    """Counts that do not exceed the one at the path in `values`."""
    for field, other in product(_named(layout, rule), _find(layout, rule.values[0])):
        if type(field.value) is type(other.value) is int and field.value <= other.value:
            yield field, {"other": other.value}


UNLISTED = f"{FIELD}unlisted"
FIELD_KINDS: dict[str, _Kind] = {
    f"{FIELD}present": _where(lambda field, rule: field.fits(rule.pattern)),
    f"{FIELD}mismatch": _where(lambda field, rule: field.value is not None and not field.matches(rule.pattern)),
    f"{FIELD}missing": _where(lambda field, rule: not field.is_set),
    f"{FIELD}absent": _where(lambda field, rule: field.value is None),
    f"{FIELD}repeated": _repeated,
    f"{FIELD}every": _every,
    f"{FIELD}late": _late,
    f"{FIELD}not_above": _not_above,
    f"{FIELD}range": _out_of_range,
    f"{FIELD}surplus": _surplus,
    UNLISTED: _unlisted,
}


def _remove(layout: Layout, field: _Field, to: Any) -> None:
    if isinstance(field.holder, list):
        edits.splice(field.holder, field.value)
    else:
        field.holder.pop(pointer.last(field.pointer), None)


def _rename(layout: Layout, field: _Field, to: Any) -> None:
    edits.move(layout, field.holder, pointer.last(field.pointer), pointer.join(to.split(".")), field.value)


def _set(layout: Layout, field: _Field, to: Any) -> None:
    key = pointer.last(field.pointer)
    field.holder[int(key) if isinstance(field.holder, list) else key] = to


def _set_others(layout: Layout, field: _Field, to: Any) -> None:
    layout.body.update(copy.deepcopy(to))


FIELD_REMEDIES = {"remove_field": _remove, "rename_field": _rename, "set_field": _set, "set_fields": _set_others}


def field_hits(layout: Layout, rule: Rule) -> Iterator[Hit]:
    for field, words in FIELD_KINDS[rule.kind](layout, rule):
        if conditions_hold(layout, rule, field):
            place = field.pointer if field.value is not None else pointer.parent(field.pointer)
            name, value = pointer.last(field.pointer), jsontext.excerpt(field.value)
            hit = Hit(place, name=name, path=dotted(field.pointer), value=value, **words)
            if remedy := FIELD_REMEDIES.get(rule.remedy):
                hit.mend = partial(remedy, layout, field, words.get("nearest", copy.deepcopy(rule.to)))
            yield hit
