"""The row of one-click examples."""

import streamlit as st

from components import state
from schemalab import examples, moves
from schemalab.session import Draft, Session
from schemalab.workspace.opening import Page


def example_picker(session: Session, page: Page, draft: Draft) -> None:
    current = examples.name_of(draft)

    def load(chosen: str | None) -> None:
        if name := chosen or current:  # a click on the selected one starts it afresh
            state.on_click(moves.load_example, session, page, name)()

    names = examples.output_names() if page == "output" else examples.tools_names()
    key = state.tie(f"example-{page}", current, load)
    st.pills("Examples", names, key=key, disabled=page in session.flights, size="small")
