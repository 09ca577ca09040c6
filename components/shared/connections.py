"""The list of connections, and remembering one by name."""

from functools import partial

import streamlit as st

from components.shared import dialog, local_servers, state
from components.shared.views.basics import label, quiet, show
from schemalab import limits
from schemalab.client.connection import SANDBOX
from schemalab.session import actions, connecting
from schemalab.session.session import Session

_NAMED = "★ "  # before a user's name for a connection, which may also be a preset's
_NAME_FIELD = "connection-name"


def picker(session: Session) -> None:
    server, catalogue = session.workspace.server, session.catalogue
    presets, ready = session.access.presets(), session.access.ready()
    name = catalogue.name_of(server)
    titles = {SANDBOX: presets[SANDBOX]} | {_NAMED + each: _NAMED + each for each in catalogue.remembered.names()}
    titles |= {preset: f"{presets[preset]} · ready" for preset in ready}
    titles |= {preset: title for preset, title in presets.items() if preset not in ready}
    key = state.tie("preset", _NAMED + name if name else server.preset, partial(_choose, session))
    with st.container(gap=None):
        st.selectbox("Connection", list(titles), format_func=titles.__getitem__, key=key)
        with st.container(horizontal=True, horizontal_alignment="distribute", gap=None, key="connection-links"):
            if not session.access.host:
                local_servers.find_button(session, "sidebar", "tertiary")
            if server.preset != SANDBOX:
                opening = state.on_click(_open, session, name)
                st.button("Edit" if name else "Remember", on_click=opening, size="small", type="tertiary")
        if name and not catalogue.remembered.is_as_remembered(name, catalogue.choices(server)):
            update = state.on_click(_remember, session, name, name)
            st.button(f"Update {label(name)}", on_click=update, size="small", help="Remember this model and endpoint.")


def _choose(session: Session, option: str) -> None:
    if option in session.access.presets():
        actions.choose_preset(session, option)
    else:
        connecting.choose_remembered(session, option.removeprefix(_NAMED))


def _open(session: Session, name: str) -> None:
    state.screen().values[_NAME_FIELD] = name
    dialog.open_with("Remembered connection" if name else "Remember this connection", partial(_form, session, name))


def _form(session: Session, name: str) -> None:
    values, remembered = state.screen().values, session.catalogue.remembered

    def save() -> None:
        _remember(session, values[_NAME_FIELD])

    def rename() -> None:
        remembered.add(values[_NAME_FIELD], remembered.named(name), replacing=name)
        dialog.close()

    key = state.kept(_NAME_FIELD, "")
    st.text_input("Connection name", key=key, max_chars=limits.CONNECTION_NAME_CHARACTERS, autocomplete="off")
    show(quiet("Its address, rules, model and endpoint are kept. Its key and extra headers are not."))
    with st.container(horizontal=True):
        text, confirm = ("Rename", rename) if name else ("Save", save)
        st.button(text, key="confirm-connection", type="primary", on_click=state.on_click(confirm))
        if name:
            st.button("Save as another", on_click=state.on_click(save))
            st.button("Forget", on_click=state.on_click(_forget, session, name))


def _remember(session: Session, name: str, replacing: str = "") -> None:
    session.access.remember_keys()
    catalogue = session.catalogue
    catalogue.remembered.add(name, catalogue.choices(session.workspace.server), replacing=replacing)
    dialog.close()


def _forget(session: Session, name: str) -> None:
    session.catalogue.remembered.forget(name)
    dialog.close()
    state.tell(f"Forgot {name}. The sidebar still holds its settings, so you can remember it again.")
