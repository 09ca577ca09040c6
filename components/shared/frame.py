"""What happens around every page."""

import time
from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from components.shared import dialog, progress, sidebar, state, workspace_menu
from components.shared.views.basics import join, notice, show
from schemalab.errors import SchemaLabError

_ASSETS = Path(__file__).parent / "assets"
_PAGES = Path(__file__).parents[2] / "pages"
_TITLES = {
    "output": "Structured output",
    "tools": "Tools",
    "doctor": "Doctor",
    "models": "Models",
    "compare": "Compare",
    "learn": "Learn",
    "history": "History",
}
_FRAME_SECONDS = 0.05


def pages() -> list[StreamlitPage]:
    return [st.Page(_PAGES / f"{name}.py", title=title, default=name == "output") for name, title in _TITLES.items()]


def run_page(page: StreamlitPage) -> None:
    st.set_page_config(f"{page.title} · Schema Lab", layout="wide", initial_sidebar_state=270)
    screen = state.screen()
    state.begin_run(page.title)
    workspace_menu.open_link()
    session = screen.session
    if destination := screen.destination:
        screen.destination = None
        st.switch_page(_PAGES / f"{destination}.py")
    with st.container(key="top", gap=None):
        st.html(_chrome(), unsafe_allow_javascript=True)
        warnings = [session.visitor.trouble, *session.drafts.notices()]
        messages = join(notice(text, tone) for tone, text in screen.messages)
        if shown := join([*(notice(text, "warn") for text in warnings if text), "" if dialog.is_open() else messages]):
            show(shown)
    with st.sidebar:
        sidebar.draw(session)
    try:
        page.run()
    except SchemaLabError as error:
        show(notice(str(error), "bad"))
    with st.sidebar:
        progress.running_elsewhere(session)
    if dialog.is_open():
        dialog.draw(messages)
    state.end_drawing()
    _finish_run(screen)


def _finish_run(screen: state.Screen) -> None:
    """Whatever has to wait comes last, so that the whole page is on screen and in use meanwhile."""
    if screen.watching and not dialog.is_open():  # whose widgets could not interrupt this run
        source, draw = screen.watching
        cost, ended = 0.0, False
        while not ended:
            ended = source.wait(max(_FRAME_SECONDS, 2 * cost))
            state.allow_interruption()
            started = time.perf_counter()
            draw()
            cost = time.perf_counter() - started
        time.sleep(_FRAME_SECONDS)  # the last frame should paint before the whole page is drawn again
        st.rerun()
    session = screen.session
    if session.catalogue.is_due(session.workspace.server):
        session.catalogue.fetch(session.workspace.server)
        st.rerun()


@cache
def _chrome() -> str:
    names = ("style.css", "catch_up.js", "page.js")
    style, *scripts = ((_ASSETS / name).read_text(encoding="utf-8") for name in names)
    return f"<span hidden></span><style>{style}</style><script>{''.join(scripts)}</script>"
