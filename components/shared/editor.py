"""The code editor, with findings in its gutter."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import streamlit as st

from components.shared import state
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.text import jsontext
from schemalab.text.document import DocumentError

_KINDS = {"rejected": "error", "ignored": "warning", "changed": "warning", "note": "info"}
_MOST_MARKS = 300


@dataclass(frozen=True)
class Mark:
    line: int
    kind: str  # error, warning or info
    text: str


class _Items(tuple[object, ...]):
    """For a list, Streamlit imports pandas to see if it is a table, which delays the first page by half a second."""

    def __bool__(self) -> bool:
        return True  # or st_ace would put a list in its place


def marks_for(findings: Iterable[Finding], error: SchemaLabError | None = None) -> list[Mark]:
    marks = [Mark(finding.line, _KINDS[finding.effect], finding.message) for finding in findings if finding.line]
    return [Mark(error.line, "error", error.cause)] if isinstance(error, DocumentError) else marks


def code_editor(
    name: str,
    text: str,
    assign: Callable[[str], object],
    marks: Iterable[Mark] = (),
    *,
    height: int = 300,
    placeholder: str = "",
    language: str | None = None,
) -> None:
    from streamlit_ace import st_ace

    screen = state.screen()
    # Only a new key replaces what Ace shows, so the key holds a revision.
    # It starts from the clock, or a page that outlives a restart would keep its old text under the same key.
    revision: int = screen.values.get(f"revision {name}", time.time_ns())
    tied = screen.ties.get(f"{name}-{revision}")
    if tied is None or tied.seen != text:
        screen.ties.pop(f"{name}-{revision}", None)
        revision = screen.values[f"revision {name}"] = revision + 1
    key = f"{name}-{revision}"
    st_ace(
        value=text,
        key=key,
        language=language or "json5",  # the json mode's worker would erase our annotations
        theme="tomorrow_night" if st.context.theme.type == "dark" else "chrome",
        height=height,
        font_size=12,
        tab_size=2,
        wrap=True,
        auto_update=True,
        placeholder=placeholder,
        markers=_Items(),
        annotations=_Items(
            {"row": mark.line - 1, "column": 0, "type": mark.kind, "text": mark.text}
            for mark in list(marks)[:_MOST_MARKS]
        ),
    )
    screen.ties[key] = state.Tie(text, lambda typed: assign(jsontext.mend(typed)), is_editor=True)
