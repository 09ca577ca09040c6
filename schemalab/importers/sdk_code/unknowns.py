"""Placeholders for what a script computes, and for its own functions, classes and instances."""

import re
from typing import Any

from schemalab.importers.sdk_code import syntax
from schemalab.importers.sdk_code.memory import Names, Scope
from schemalab.wire.sdk.values import Placeholder

# A label stops before any literal, so that no key, nor a part of one, can be in it.
_LABEL = re.compile(r"(?:await |new )?(?P<label>[A-Za-z_$](?:[\w$.]|\[\d{1,3}\]){0,60})?")


class Defined(Placeholder):
    definition: syntax.Function | syntax.Class
    scope: Scope
    members: Names
    is_instance: bool = False
    receiver: "Defined | None" = None  # of a method

    def member(self, name: Any) -> Any:
        value = self.members[name]
        is_method = isinstance(value, Defined) and isinstance(value.definition, syntax.Function)
        return changed(value, receiver=self) if is_method and self.is_instance else value


def unknown(text: str, at: syntax.At, **known: Any) -> Placeholder:
    found = _LABEL.match(text, at.span.start, at.span.end)
    label, is_whole = (found["label"] or "", found.end() == at.span.end) if found else ("", False)
    return Placeholder(f"${{{label}{'' if is_whole else '…'}}}", at.span, native=at.native, **known)


def named(value: Any, name: str) -> Any:
    """A placeholder is called by the name that the script has for it."""
    return changed(value, f"${{{name}}}") if type(value) is Placeholder and not value.is_text else value


def changed(placeholder: Placeholder, text: str = "", **known: Any) -> Any:
    return type(placeholder)(text or placeholder, **vars(placeholder) | known)
