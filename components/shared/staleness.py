"""The label on a result whose input has changed."""

import streamlit as st

from components.shared.views.basics import notice, show


def stale_label(staleness: str) -> None:
    with st.container():  # always there, so that what follows keeps its place and its state
        if staleness:
            show(notice(staleness, "warn"))
