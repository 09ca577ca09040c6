"""What a format's checks find. How much it matters, and to whom, is for the doctor's rules to say."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from schemalab.text import jsontext

Mend = Callable[[], object]


class Fault:
    """`name` is its rule's id, less `request.`. `mend` edits the checked body; `fields` fill in the sentences."""

    def __init__(self, name: str, place: str, mend: Mend | None = None, /, **fields: object) -> None:
        self.name = name
        self.pointer = place
        self.mend = mend
        self.fields = fields


class ValueType(NamedTuple):
    words: str
    classes: tuple[type, ...]


STRING = ValueType("a string", (str,))
ARRAY = ValueType("an array", (list,))
OBJECT = ValueType("an object", (dict,))
BOOLEAN = ValueType("true or false", (bool,))
NUMBER = ValueType("a number", (int, float))
INTEGER = ValueType("an integer", (int,))
STRING_OR_ARRAY = ValueType("a string or an array", (str, list))
STRING_OR_OBJECT = ValueType("a string or an object", (str, dict))


def type_faults(holder: dict[str, Any], key: str, place: str, wanted: ValueType) -> Iterator[Fault]:
    """`place` is the holder's. Null counts as absent."""
    if holder.get(key) is not None and type(holder[key]) not in wanted.classes:
        yield Fault("wrong-type", f"{place}/{key}", retyping(holder, key, wanted), name=key, wanted=wanted.words)


def member_type_faults(members: Any, place: str) -> Iterator[Fault]:
    """For a list of objects."""
    for index, member in enumerate(members if isinstance(members, list) else ()):
        if not isinstance(member, dict):
            name = f"{place.rpartition('/')[2]}[{index}]"
            yield Fault("wrong-type", f"{place}/{index}", name=name, wanted=OBJECT.words)


def retyping(holder: dict[str, Any], key: str, wanted: ValueType) -> Mend | None:
    """Mends JSON inside a string, a lone member of what should be a list, or PHP's `[]` for an empty object."""
    value = {} if holder[key] == [] and wanted == OBJECT else holder[key]
    try:
        value = jsontext.parse_strict(value) if isinstance(value, str) else value
    except ValueError:
        return None
    value = [value] if isinstance(value, dict) and list in wanted.classes and dict not in wanted.classes else value
    value = int(value) if isinstance(value, float) and value.is_integer() else value
    return partial(holder.update, {key: value}) if type(value) in wanted.classes else None
