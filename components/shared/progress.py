"""Requests and batches while they run."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import NOTHING, label, quiet, show
from schemalab.client.batch import Background
from schemalab.session.session import Session
from schemalab.text.plural import count


def batch_progress(name: str, running: Background[Any], so_far: Callable[[], Markup] = lambda: NOTHING) -> None:
    """A Stop button and a bar, kept current until the batch ends."""
    st.button("Stop", key=f"stop-{name}", on_click=running.stop, icon=":material/stop:")
    slot, batch = st.empty(), running.batch
    drawn: list[object] = [None]

    def draw() -> None:
        if drawn[0] != (moment := (batch.sent, batch.finished)):
            drawn[0] = moment
            slowed = f" Slowed down after {count(batch.rate_limits, 'rate limit')}." if batch.rate_limits else ""
            bar = Markup('<progress value="{}" max="{}"></progress>').format(batch.finished, batch.budget)
            done = quiet(f"{batch.finished} of at most {count(batch.budget, 'request')} done.{slowed}")
            show(bar, done, so_far(), into=slot)

    state.watch(running, draw)


def running_elsewhere(session: Session) -> None:
    """Work goes on, and spends, whichever page is open. So every page that does not show it offers Stop."""
    watching = state.screen().watching
    shown = watching[0] if watching else None
    if _stops(session, shown):
        _stop_buttons(session, shown)


@st.fragment(run_every=2)
def _stop_buttons(session: Session, shown: object) -> None:
    for name, stop in _stops(session, shown).items():
        text = f"Stop what is running: {label(name)}"
        st.button(text, key=f"elsewhere-{name}", on_click=stop, icon=":material/stop:", size="small")


def _stops(session: Session, shown: object) -> dict[str, Callable[[], None]]:
    visitor = session.visitor
    with visitor.lock:
        flights = {name: partial(visitor.stop, name) for name, each in visitor.flights.items() if each.job is not shown}
        if visitor.mcp.under_way() and not (shown and state.screen().page == "Tools"):
            flights["MCP server"] = partial(visitor.mcp.stop)
        return flights | {name: each.stop for name, each in visitor.batches.items() if not (each.done or each is shown)}
