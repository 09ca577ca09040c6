"""Carrying the whole workspace in and out, and undoing whatever replaced it."""

from collections.abc import Callable
from urllib.parse import urlsplit

import streamlit as st

from components.shared import state
from components.shared.views.basics import label, notice, quiet, show
from components.shared.views.code import code
from schemalab.errors import SchemaLabError
from schemalab.session import workspace_file
from schemalab.session.drafts import Workspace
from schemalab.session.session import Session


def draw(session: Session) -> None:
    panel = st.expander("Workspace", key="workspace", on_change="rerun")
    if panel.open:
        with panel:
            _transfer(session)
    if change := label(session.last_change):
        st.button(f"Undo: {change}", icon=":material/undo:", on_click=state.on_click(session.undo), size="small")


def upload(title: str, name: str, take: Callable[[bytes, str], object]) -> None:
    """A file picker that hands over one file's bytes and name, then empties itself."""
    screen = state.screen()
    key = f"{name}-{screen.values.setdefault(f'uploads {name}', 0)}"

    def receive() -> None:
        if uploaded := st.session_state.get(key):
            screen.values[f"uploads {name}"] += 1
            screen.actions.append(lambda: take(uploaded.getvalue(), uploaded.name))

    st.file_uploader(title, key=key, on_change=receive)


def open_link() -> None:
    if token := st.query_params.get("w"):
        try:
            _open(workspace_file.from_link(token))
        except SchemaLabError as error:
            state.tell(str(error), "bad")
        del st.query_params["w"]  # else a reload would open it over the user's later work


def _open(workspace: Workspace) -> None:
    changed = state.session().open_workspace(workspace, "open a workspace")
    state.tell(f"Opened the workspace. Nothing was sent. {changed}", "good")


def _transfer(session: Session) -> None:
    workspace, secrets = session.workspace, session.access.secrets()
    st.download_button(
        "Download",
        lambda: workspace_file.to_file(workspace, secrets),
        "workspace.json",
        "application/json",
        width="stretch",
    )
    upload("Open a workspace", "workspace-file", lambda data, _: _open(workspace_file.from_file(data)))
    try:
        page = urlsplit(str(st.context.url or ""))._replace(query="", fragment="").geturl()
        link = f"{page}?w={workspace_file.to_link(workspace, secrets)}"
    except SchemaLabError as error:
        show(notice(str(error), "warn"))
        return
    show(quiet("Or copy a link. Neither holds a key."), code(link, "text"))
