"""The values in a script. They pass for plain JSON values, and also know where they were written."""

from collections.abc import Callable, Iterable
from typing import Any, Literal, Self

from schemalab.text.document import Span

KeyStyle = Literal["keyword", "entry", "derived"]  # `name=value`, `"name": value`, or not written in the script

OMITTED: Any = type("Omitted", (), {"__bool__": lambda _: False})()  # `undefined`, `NOT_GIVEN` and `omit`


class Key(str):
    span: Span
    value_span: Span
    style: KeyStyle

    def __new__(cls, name: str, span: Span, value_span: Span | None = None, style: KeyStyle = "derived") -> Self:
        key = super().__new__(cls, name)
        key.span, key.value_span, key.style = span, value_span or span, style
        return key


class Placeholder(str):
    """What only running the script would tell. Its text is such as `${question}`, or `Dear ${name},`."""

    span: Span
    is_text: bool = False  # it is known to be a string
    path: str = ""  # how it was reached, such as `openai.OpenAI().chat`
    calls: tuple[Any, ...] = ()  # the Invocations on that path
    native: Any = None  # the parser's node that made it, from which a schema may be read

    def __new__(cls, text: str, span: Span, **known: Any) -> Self:
        placeholder = super().__new__(cls, text)
        vars(placeholder).update(known, span=span)
        return placeholder


class Gap(Placeholder):
    """As a key or as a member of a list: any number of further ones may stand here."""


class Entries(dict[Any, Any]):
    def __init__(self, entries: Any, span: Span) -> None:
        super().__init__(entries)
        self.span = span
        self.origin: Any = None  # the class or the helper that made this schema

    def override(self, entries: dict[Any, Any]) -> None:
        """Like `update`, but a key that is written again has its later line."""
        for key in entries:
            self.pop(key, None)
        self.update(entries)


def renamed(key: str, name: str) -> str:
    return Key(name, key.span, key.value_span, key.style) if isinstance(key, Key) else name


def rebuilt(old: Any, entries: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """An object that stands in the place of another."""
    return Entries(entries, old.span) if isinstance(old, Entries) else dict(entries)


def spread(value: Any) -> dict[Any, Any]:
    """The entries that `**value` or `...value` gives."""
    if isinstance(value, Placeholder):
        return {Gap(value, value.span): None}
    return dict(value) if isinstance(value, dict) else {}


def move(holder: dict[str, Any], name: str, target: dict[str, Any], new_name: str) -> None:
    """Keeps the line of the key."""
    if key := next((each for each in holder if each == name), None):
        target[renamed(key, new_name)] = holder.pop(key)


def each_of(members: Any, change: Callable[[Any], Any]) -> Any:
    if not isinstance(members, list):
        return members
    return [member if isinstance(member, Gap) else change(member) for member in members]


def is_known_text(value: Any) -> bool:
    return isinstance(value, str) and not isinstance(value, Placeholder)
