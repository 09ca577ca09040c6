import streamlit as st

from components.shared import state
from components.shared.examples import example_picker
from components.tools import mcp_panel, tools_lab

session = state.session()
draft = session.workspace.tools
mcp_panel.take_in(session, draft)

left, right = st.columns(2, gap="medium")
with left:
    example_picker(session, "tools", draft)
    tools_lab.inputs(session, "tools", draft)
    mcp_panel.draw(session, draft)
with right:
    tools_lab.outputs(session, "tools", draft)
