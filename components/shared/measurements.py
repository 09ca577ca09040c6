"""Clearing what probes have measured."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import quiet, show
from schemalab.probe import drafting
from schemalab.session.session import Session
from schemalab.text.plural import count


def clear_button(session: Session) -> None:
    """Drawn only where the sidebar's model has measurements."""
    server = session.workspace.server
    if measured := session.catalogue.measured(server):
        with st.popover(f"Clear {count(len(measured), 'measurement')}", key="clear-measurements", size="small"):
            model = session.catalogue.model(server)
            show(quiet(f"The doctor will judge {model} by its rules alone. The probe's runs stay in History."))
            st.button("Clear them", type="primary", on_click=state.on_click(drafting.clear, session))
