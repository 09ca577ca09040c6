import streamlit as st

from components import history_list, saved_stream, state

session = state.session()
runs, stream = st.tabs(["Runs", "Open a saved stream"], key="history-tab", on_change="rerun")
if runs.open:
    with runs:
        history_list.draw(session)
if stream.open:
    with stream:
        saved_stream.draw(session)
