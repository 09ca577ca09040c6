import streamlit as st

from components import state, tools_lab
from components.examples import example_picker

session = state.session()
draft = session.workspace.tools

left, right = st.columns(2, gap="medium")
with left:
    example_picker(session, "tools", draft)
    tools_lab.inputs(session, "tools", draft)
with right:
    tools_lab.outputs(session, "tools", draft)
