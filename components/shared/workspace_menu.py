"""Carrying the whole workspace in and out."""

from collections.abc import Callable
from functools import partial
from urllib.parse import urlsplit

import streamlit as st

from components.shared import state, versions
from components.shared.views.basics import notice, quiet, show
from components.shared.views.code import code
from schemalab.errors import SchemaLabError
from schemalab.session import transfer, workspace_file
from schemalab.session.saving import fields
from schemalab.session.session import Session
from schemalab.session.workspace_file import Contents


def draw(session: Session) -> None:
    panel = st.expander("Workspace", key="workspace", on_change="rerun")
    if panel.open:
        with panel:
            _transfer(session)
    versions.undo_buttons(session)
    versions.draw(session)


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


def _open(contents: Contents) -> None:
    changed = transfer.open_contents(state.session(), contents)
    state.tell(f"Opened the workspace. Nothing was sent. {changed}", "good")


def _transfer(session: Session) -> None:
    data = partial(transfer.as_file, session)
    st.download_button("Download", data, "workspace.json", "application/json", on_click="ignore", width="stretch")
    if left_out := state.memo("download", transfer.file_basis(session), lambda: transfer.left_out_of_file(session)):
        show(notice(f"To stay within the limits of a workspace, the download leaves out {left_out}.", "warn"))
    upload("Open a workspace", "workspace-file", lambda data, _: _open(workspace_file.from_file(data)))
    inputs = (fields.split(session.workspace), session.visitor.keyring.revision, session.store.revision())
    try:
        token, left_out = state.memo("link", inputs, lambda: transfer.as_link(session))
    except SchemaLabError as error:
        show(notice(str(error), "warn"))
        return
    page = urlsplit(str(st.context.url or ""))._replace(query="", fragment="").geturl()
    lacks = f"To fit, the link leaves out {left_out}." if left_out else ""
    show(quiet("Or copy a link. Neither holds a key."), code(f"{page}?w={token}", "text"), quiet(lacks))
