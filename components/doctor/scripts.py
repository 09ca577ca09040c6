"""What the Doctor read out of SDK code: which call, what it computes at run time, and the body that it sends."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import fold, quiet, show
from components.shared.views.code import code
from schemalab.importers.request_file import RequestFile
from schemalab.session import pasted_request
from schemalab.session.drafts import DoctorDraft
from schemalab.text import jsontext


def draw(draft: DoctorDraft, request: RequestFile) -> None:
    if not (script := request.script):
        return
    if len(script.calls) > 1:
        names = {number: str(site) for number, site in enumerate(script.calls, 1)}
        key = state.tie("doctor-call", script.index + 1, lambda number: pasted_request.pick_call(draft, number))
        st.selectbox("Call", list(names), format_func=names.__getitem__, key=key)
    body = jsontext.pretty(request.keyring.hide(request.body))
    show(quiet(script.summary), fold("The body that the SDK sends", code(body)))
