"""A pasted command names a server, which need not be the sidebar's."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import notice, show
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile
from schemalab.session import actions
from schemalab.session.session import Session


def offer(session: Session, request: RequestFile, provider: str) -> None:
    try:
        connection = session.access.connection(session.workspace.server)
    except SchemaLabError:
        return
    if request.base_url not in ("", connection.base_url) and not session.access.host:
        show(notice(f"The command goes to {request.base_url}, but the sidebar is set to {connection.name}.", "warn"))
        st.button("Use the command's server", on_click=state.on_click(actions.aim_at, session, request, provider))
