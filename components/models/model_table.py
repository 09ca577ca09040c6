"""/v1/models as a table to search, sort and pick from."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import count, notice, quiet, show
from components.shared.views.code import code
from schemalab.client import models
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.spreadsheet import to_csv

_NEEDS = {
    "tools": "tools",
    "json_object": "json_object",
    "json_schema": "json_schema",
    "forced_choice": "forced choice",
}


def draw(session: Session) -> None:
    server, catalogue = session.workspace.server, session.catalogue
    listing = catalogue.listing(server)
    if listing is None or not listing.models:
        _empty(session, listing)
        return
    values = state.screen().values
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input("Search", key=state.kept("model-search", ""), width=200, placeholder="Model or family")
        needs = st.pills(
            "The task needs",
            list(_NEEDS),
            format_func=_NEEDS.__getitem__,
            selection_mode="multi",
            key=state.kept("model-needs", []),
        )
        keep_unknown = st.checkbox("Keep unknown", key=state.kept("model-keep-unknown", False))
    provider = session.access.facts(server).name
    inputs = (id(listing), provider, search, needs, keep_unknown)
    table = state.memo(
        "model table",
        inputs,
        lambda: models.filter_models(models.models_table(listing, provider), search, needs, keep_unknown),
    )
    key = f"models-{hash(repr(inputs))}"
    priced = st.column_config.NumberColumn
    selection = st.dataframe(
        table,
        key=key,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-row",
        row_height=28,
        height=min(400, 38 + 28 * max(len(table), 2)),
        placeholder="",
        column_order=[name for name in table.columns if table[name].notna().any()] or None,
        column_config={
            "model": st.column_config.TextColumn(width=250),
            "forced_choice": "forced choice",
            "input_price": priced("$ per million in"),
            "output_price": priced("$ per million out"),
        },
    )
    rows = selection["selection"]["rows"]
    if values.get("model picked") != (key, rows):
        values["model picked"] = (key, rows)
        if rows:
            server.model = table["model"].iloc[rows[0]]
            st.rerun()  # the sidebar is already drawn
    with st.container(horizontal=True, vertical_alignment="center"):
        show(
            quiet(
                f"{len(table)} of {count(len(listing.models), 'model')}. Tick a row to use that model. "
                '"Reported" comes from this server\'s list, "documented" from the provider\'s documentation.'
            )
        )
        st.button("Reload", on_click=state.on_click(catalogue.ask, server), size="small")
        st.download_button("Download CSV", lambda: to_csv(table), "models.csv", "text/csv", size="small")
    if listing.error:
        show(notice(f"The list is incomplete. {listing.error}", "warn"))
    model = listing.find(catalogue.model(server))
    panel = st.expander("Raw entry of the model in use", key="raw-entry", on_change="rerun")
    if panel.open:
        with panel:
            show(code(jsontext.pretty(model.entry)) if model else quiet("The model in use is not in this list."))


def _empty(session: Session, listing: models.Listing | None) -> None:
    server = session.workspace.server
    if session.catalogue.is_due(server):
        show(notice("Loading the model list…"))
        return
    if listing is None:
        show(notice("The model list of this connection has not been loaded yet."))
    else:
        show(
            notice(
                f"{listing.error or 'The server lists no models.'} You can type a model's id in the sidebar.", "warn"
            )
        )
    st.button("Load models", key="load-models", type="primary", on_click=state.on_click(session.catalogue.ask, server))
