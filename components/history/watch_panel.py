"""Starts and stops watching an application, and shows the address to give it."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import fold, notice, quiet, show
from components.shared.views.code import code
from schemalab import providers, sandbox
from schemalab.client.connection import SANDBOX
from schemalab.session.drafts import CUSTOM
from schemalab.session.session import Session
from schemalab.watch import in_app
from schemalab.watch.environment import sdk_variables


def status(session: Session) -> object:
    """Changes whenever the panel would."""
    watching = in_app.current(session)
    return watching and (watching.watcher, tuple(watching.remarks))


def draw(session: Session) -> None:
    with st.container():
        if watching := in_app.current(session):
            _running(session, watching)
            return
        panel = st.expander("Watch a running application", key="watch-panel", on_change="rerun")
        if panel.open:
            with panel:
                _starter(session)


def _starter(session: Session) -> None:
    show(
        quiet(
            "Give your application an address on this machine in place of its server's. Its requests are passed on "
            "unchanged, with their own key, and each appears here with its verdict."
        )
    )
    labels = {"": "By its address"} | {facts.name: facts.label for facts in providers.everyone()}
    usual = session.catalogue.origin(session.workspace.server)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint = f"As in the sidebar: {usual}" if usual else "https://example.com/v1"
        st.text_input("The server's base URL", key=state.kept("watch-url", ""), placeholder=hint)
        key = state.kept("watch-rules", "")
        st.selectbox("Provider rules", list(labels), format_func=labels.__getitem__, key=key, width=190)
        st.number_input("Port", 1, 65535, None, key=state.kept("watch-port", None), placeholder="Any", width=110)
        st.button("Start watching", type="primary", on_click=state.on_send(_start, session))


def _start(session: Session) -> None:
    values, server = state.screen().values, session.workspace.server
    url, rules = values["watch-url"].strip(), values["watch-rules"]
    if not url:
        url = sandbox.ensure_running() if server.preset == SANDBOX else session.access.base_url(server)
        is_left_open = server.preset == CUSTOM and server.rules == providers.GENERIC
        rules = rules or ("" if is_left_open else session.access.facts(server).name)
    in_app.start(session, url, rules or None, values["watch-port"] or 0)


def _running(session: Session, watching: in_app.Watching) -> None:
    watcher, server = watching.watcher, watching.watcher.server
    with st.container(horizontal=True, vertical_alignment="center"):
        show(notice(f"Watching {server.origin}{server.path}. Give your application this base URL:", "good"))
        with st.container(key="watch-address", width=330):
            show(code(watcher.base_url, "text"))
        st.button("Stop watching", on_click=state.on_click(in_app.stop, session), icon=":material/stop:")
    variables = "\n".join(f"{name}={value}" for name, value in sdk_variables(server, watcher.origin).items())
    remarks = (notice(each.text, "warn") if each.is_trouble else quiet(each.text) for each in tuple(watching.remarks))
    show(fold("The variable and the value for each SDK", code(variables, "text")), *remarks)
