"""In-place edits of a body. Members of a list are found by identity, since earlier edits move them."""

from typing import Any

from schemalab.text import pointer
from schemalab.wire.body.layout import Layout
from schemalab.wire.shapes import as_object


def position(members: list[Any], member: Any) -> int:
    return next((index for index, each in enumerate(members) if each is member), len(members))


def splice(members: list[Any], member: Any, *replacements: Any) -> None:
    index = position(members, member)
    members[index : index + 1] = replacements


def remove_part(layout: Layout, turn: dict[str, Any], part: Any) -> None:
    """A turn that this empties goes too."""
    parts = turn[layout.parts_key]
    if isinstance(parts, list):
        splice(parts, part)
    if parts is part or not parts:
        splice(layout.turns, turn)


def rename(holder: dict[str, Any], old: str, new: str, value: Any) -> None:
    """Keeps the key's position. Where `new` is there already, it wins."""
    entries = [(new, holder.get(new, value)) if key == old else (key, each) for key, each in holder.items()]
    holder.clear()
    holder.update(entries)


def holder_of(layout: Layout, place: str) -> dict[str, Any]:
    """The object that holds a field, made where it is missing."""
    holder = layout.body
    for step in pointer.split(pointer.parent(place)):
        key = layout.key_in(holder, step)
        holder[key] = as_object(holder.get(key))
        holder = holder[key]
    return holder


def put(layout: Layout, place: str, value: Any) -> None:
    holder = holder_of(layout, place)
    holder[layout.key_in(holder, pointer.last(place))] = value


def move(layout: Layout, holder: dict[str, Any], old: str, place: str, value: Any) -> None:
    """Move a field of `holder` to `place`. What is there already wins."""
    home = holder_of(layout, place)
    new = layout.key_in(home, pointer.last(place))
    if home is holder:
        rename(holder, old, new, value)
    else:
        holder.pop(old, None)
        home.setdefault(new, value)
