"""/v1/models as a table to search, sort and pick from."""

from typing import TYPE_CHECKING, Any

import streamlit as st

from components.shared import state
from components.shared.views.basics import notice, quiet, show
from components.shared.views.code import code
from schemalab.client import models
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.plural import count
from schemalab.text.spreadsheet import to_csv

if TYPE_CHECKING:
    import pandas as pd

_NEEDS = {
    "tools": "tools",
    "json_object": "json_object",
    "json_schema": "json_schema",
    "forced_choice": "forced choice",
}
# The sign and the word carry the answer; the colour only repeats it.
_ANSWERS = {
    "yes": ("✓ yes", "rgba(26, 158, 85, 0.3)"),
    "no": ("✕ no", "rgba(229, 72, 77, 0.3)"),
    "unknown": ("?", "gray"),
}


def draw(session: Session) -> None:
    server, catalogue = session.workspace.server, session.catalogue
    listing = catalogue.listing(server)
    if listing is None or not listing.models:
        _empty(session, listing)
        return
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
    _grid(session, f"models-{hash(repr(inputs))}", state.memo("model grid", inputs, lambda: _at_a_glance(table)))
    with st.container(horizontal=True, vertical_alignment="center"):
        show(
            quiet(
                f"{len(table)} of {count(len(listing.models), 'model')}. Tick a row (Shift+Space) to use that model. "
                '? is unknown. "Reported" is from this server\'s list, "documented" from the provider\'s manual.'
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


def _at_a_glance(table: "pd.DataFrame") -> "pd.DataFrame":
    """Each "yes (documented)" becomes a short answer, and a row's evidence moves to a column of its own."""
    shown = table.copy()
    for name in _NEEDS:
        shown[name] = [[_ANSWERS[cell.split()[0]][0]] for cell in table[name]]
    shown["evidence"] = [_evidence(cells) for cells in table[list(_NEEDS)].to_numpy().tolist()]
    return shown


def _evidence(cells: list[str]) -> str:
    by_source: dict[str, list[str]] = {}
    for title, cell in zip(_NEEDS.values(), cells, strict=True):
        if source := cell.partition(" ")[2].strip("()"):
            by_source.setdefault(source, []).append(title)
    if len(by_source) < 2:
        return next(iter(by_source), "")
    rarer, usual = sorted(by_source, key=lambda source: len(by_source[source]))
    return f"{usual} ({', '.join(by_source[rarer])}: {rarer})"


def _grid(session: Session, key: str, table: "pd.DataFrame") -> None:
    """The tick is the sidebar's model, whichever of the two was changed."""
    server, catalogue, ids = session.workspace.server, session.catalogue, table["model"].tolist()

    in_use, values = catalogue.model(server), state.screen().values
    rows = [ids.index(in_use)] if in_use in ids else []
    key = f"{key}-{values.setdefault('model-unticks', 0)}"

    def use(picked: Any) -> None:
        values["model-cursor"] = {key: picked["selection"]["cells"]}
        if rows and not picked["selection"]["rows"]:
            values["model-unticks"] += 1  # a new table, since the browser ignores a selection that it was sent before
        for row in picked["selection"]["rows"]:
            if row not in rows:
                catalogue.choose_model(server, ids[row])

    # The arrow keys move from the selected cell, and a table that has a tick selects none by itself.
    cells = values.get("model-cursor", {}).get(key) or [(row, "model") for row in rows]
    ticked = {"selection": {"rows": rows, "columns": [], "cells": cells}}
    others = [name for name in table.columns if name not in ("model", *_NEEDS) and table[name].notna().any()]
    columns = st.column_config
    answers, colours = zip(*_ANSWERS.values(), strict=True)
    st.dataframe(
        table,
        key=state.tie(key, ticked, use),
        hide_index=True,
        on_select="rerun",
        selection_mode=["single-row", "single-cell"],
        row_height=28,
        height=min(400, 38 + 28 * max(len(table), 2)),
        placeholder="",
        column_order=["model", *_NEEDS, *others],
        column_config={
            "model": columns.TextColumn(width=250),
            **{
                name: columns.MultiselectColumn(title, options=answers, color=colours) for name, title in _NEEDS.items()
            },
            "context": columns.NumberColumn(format="localized"),
            "input_price": columns.NumberColumn("$ per million in"),
            "output_price": columns.NumberColumn("$ per million out"),
        },
    )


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
