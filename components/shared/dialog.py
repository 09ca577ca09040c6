"""A dialog that works like a part of the page: it outlasts reruns, and its widgets can be tied and its clicks queued.

The messages of its actions are shown in it, where the user is looking.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import show

_OPEN = "dialog"


class _Dialog(NamedTuple):
    page: str
    title: str
    draw: Callable[[], None]
    width: Literal["small", "medium"]


def open_with(title: str, draw: Callable[[], None], width: Literal["small", "medium"] = "small") -> None:
    screen = state.screen()
    screen.values[_OPEN] = _Dialog(screen.page, title, draw, width)


def close() -> None:
    state.screen().values.pop(_OPEN, None)


def is_open() -> bool:
    screen = state.screen()
    if _OPEN in screen.values and screen.values[_OPEN].page != screen.page:
        close()
    return _OPEN in screen.values


def draw(messages: Markup) -> None:
    opened: _Dialog = state.screen().values[_OPEN]
    is_drawn = False

    @st.dialog(opened.title, width=opened.width, on_dismiss=state.on_click(close))
    def body() -> None:
        nonlocal is_drawn
        if is_drawn:  # its widgets rerun it alone, which would take in no tie and no click
            st.rerun()
        is_drawn = True
        with st.container():  # always there, so that the widgets below keep their places and the focus
            if messages:
                show(messages)
        opened.draw()

    body()
