"""A batch of requests while it runs."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import NOTHING, count, quiet, show
from schemalab.client.batch import Background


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
