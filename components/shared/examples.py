"""The row of one-click examples."""

import streamlit as st

from components.shared import state
from schemalab.session import actions, examples
from schemalab.session.opening import Page
from schemalab.session.sending import Draft
from schemalab.session.session import Session


def example_picker(session: Session, page: Page, draft: Draft) -> None:
    current = examples.name_of(draft)

    def load(chosen: str | None) -> None:
        if name := chosen or current:  # a click on the selected one starts it afresh
            state.on_click(actions.load_example, session, page, name)()

    names = examples.output_names() if page == "output" else examples.tools_names()
    key = state.tie(f"example-{page}", current, load)
    st.pills("Examples", names, key=key, disabled=page in session.flights, size="small")
