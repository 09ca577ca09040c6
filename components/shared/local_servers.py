"""The way from the sandbox to a real model."""

import time
from functools import partial
from typing import Literal

import streamlit as st
from markupsafe import Markup

from components.shared import dialog, state
from components.shared.views.basics import label, notice, paragraph, quiet, show, stack
from components.shared.views.code import code
from schemalab import providers
from schemalab.client.connection import SANDBOX
from schemalab.client.local_servers import PORTS_VARIABLE, LocalServer, ports_to_search, programs
from schemalab.session import actions, connecting, examples
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.text.plural import count

_MOST_READY_OFFERED = 3


def sandbox_note(session: Session, scope: str, run: Run) -> None:
    """Beside a page's simulated answer to a prompt of the user's own. A lesson's prompts are made for the sandbox."""
    is_simulated = run.exchange.simulated and run.exchange.was_accepted
    if not (is_simulated and scope in ("output", "tools") and examples.has_own_words(run.composed.task.turns)):
        return
    caveat = "The sandbox is no language model. It makes up values from the words of your prompt, so do not trust them."
    if session.workspace.server.preset != SANDBOX:
        show(notice(f"{caveat} Send again for this connection's answer."))
        return
    access = session.access
    if access.host:
        has_others = len(access.presets()) > 1
        show(notice(caveat + " For a real answer, choose another connection in the sidebar." * has_others))
        return
    show(notice(f"{caveat} For a real answer, connect a model."))
    with st.container(horizontal=True):
        find_button(session, scope, "secondary")
        for preset in access.ready()[:_MOST_READY_OFFERED]:
            use = state.on_click(actions.choose_preset, session, preset)
            st.button(f"Use {label(access.presets()[preset])}", key=f"use-{preset}", on_click=use, size="small")


def find_button(session: Session, place: str, kind: Literal["secondary", "tertiary"]) -> None:
    find = state.on_click(_find, session)
    st.button("Find local servers", key=f"find-{place}", on_click=find, size="small", type=kind)


def _find(session: Session) -> None:
    """With one server that is ready there is nothing to ask."""
    found = connecting.search(session)
    dialog.close()
    if found and not found[0].obstacle:
        _tell_connected(session, next(local for local in found if connecting.is_at(session, local)))
    if len(found) != 1 or found[0].obstacle:
        dialog.open_with("Local servers", partial(_results, session, found, time.time()))


def _use(session: Session, local: LocalServer) -> None:
    connecting.connect(session, local)
    dialog.close()
    _tell_connected(session, local)


def _tell_connected(session: Session, local: LocalServer) -> None:
    if local.obstacle:
        state.tell(f"{local.title} is selected, but it {local.obstacle}.", "warn")
    else:
        model = session.catalogue.model(session.workspace.server)
        state.tell(f"Connected: {local.title}, with the model {model}. No prompt was sent.", "good")


def _results(session: Session, found: list[LocalServer], moment: float) -> None:
    for local in found:
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            about = f"It {local.obstacle}." if local.obstacle else count(len(local.models), "model")
            show(Markup("<div><b>{}</b>{}</div>").format(local.title, quiet(about)))
            text = "Keep" if connecting.is_at(session, local) else "Use"
            st.button(text, key=f"use-{local.port}", on_click=state.on_click(_use, session, local))
    if all(local.obstacle for local in found):
        show(*_how_to_start(is_empty=not found))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Look again", on_click=state.on_click(_find, session))
        show(quiet(f"Last looked at {state.local_time(moment):%H:%M:%S}."))


def _how_to_start(is_empty: bool) -> list[Markup]:
    commands = [
        stack([quiet(f"With {providers.load(name).label}:"), code(program.command, "text"), quiet(program.hint)])
        for name, program in programs().items()
        if program.command
    ]
    ports = ", ".join(map(str, ports_to_search()))
    return [
        paragraph("No model server answered. " * is_empty + "Either command fetches a small model and serves it."),
        *commands,
        quiet(f"Ports searched: {ports}. For others, set {PORTS_VARIABLE} before you start the app."),
    ]
