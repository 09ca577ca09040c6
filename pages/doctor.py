import streamlit as st

from components.shared import state

SUBJECTS = {"schema": "Output schema", "tools": "Tools", "request": "A failing request"}

session = state.session()
workspace = session.workspace

key = state.tie_field("subject", workspace.doctor, "subject")
st.segmented_control(
    "Examine", list(SUBJECTS), format_func=SUBJECTS.__getitem__, required=True, key=key, label_visibility="collapsed"
)
if workspace.doctor.subject == "request":
    from components.doctor import failing_request

    failing_request.draw(session, workspace.doctor)
else:
    from components.doctor import as_received

    as_received.draw(session, workspace.tools if workspace.doctor.subject == "tools" else workspace.output.schema)
