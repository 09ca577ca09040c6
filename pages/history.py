import streamlit as st

from components.history import run_list, saved_stream
from components.shared import state

session = state.session()
runs, stream = st.tabs(["Runs", "Open a saved stream"], key="history-tab", on_change="rerun")
if runs.open:
    with runs:
        run_list.draw(session)
if stream.open:
    with stream:
        saved_stream.draw(session)
