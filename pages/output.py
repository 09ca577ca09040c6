import streamlit as st

from components.output import output_lab
from components.shared import state
from components.shared.examples import example_picker

session = state.session()
draft = session.workspace.output

left, right = st.columns(2, gap="medium")
with left:
    example_picker(session, "output", draft)
    output_lab.inputs(session, "output", draft)
with right:
    output_lab.outputs(session, "output", draft)
