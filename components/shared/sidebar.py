"""Connection, model, endpoint and sampling, for all pages."""

from collections.abc import Callable

import streamlit as st

from components.shared import connections, state, workspace_menu
from components.shared.reasoning import reasoning_setting
from components.shared.views.basics import notice, quiet, show
from schemalab import providers, sandbox, wire
from schemalab.client.connection import SANDBOX
from schemalab.client.secrets import credentials_in
from schemalab.errors import SchemaLabError
from schemalab.session import actions
from schemalab.session.drafts import CUSTOM
from schemalab.session.hosting import Allowance
from schemalab.session.session import Session
from schemalab.text.plural import count


def draw(session: Session) -> None:
    server = session.workspace.server
    connections.picker(session)
    with st.container():
        if server.preset != SANDBOX:
            _address(session)
        _model(session)
    with st.container():
        _endpoint(session)
    st.toggle("Stream", key=state.tie_field("stream", server, "stream"))
    with st.container():
        if server.preset == SANDBOX:
            faults = {"": "None", **sandbox.FAULTS}
            key = state.tie_field("fault", session.access, "fault")
            st.selectbox("Inject a fault", list(faults), format_func=faults.__getitem__, key=key)
            show(quiet("The sandbox is no language model: it follows the Shannon contract with simulated answers."))
    _settings(session)
    workspace_menu.draw(session)


def _then_list_models(session: Session, assign: Callable[[str], object]) -> Callable[[str], None]:
    def change(value: str) -> None:
        assign(value)
        session.catalogue.ask(session.workspace.server)

    return change


def _address(session: Session) -> None:
    server, access = session.workspace.server, session.access
    facts, listed = access.facts(server), access.listed(server)

    def edit_url(url: str) -> None:
        actions.choose_base_url(session, url)
        access.typed.edit_address(access.slot(server))

    edition = access.typed.show(access.slot(server))
    if allowance := access.allowance(server):
        _allowance(allowance)
    else:
        key = state.tie("base-url", server.base_url or access.own_url(server), edit_url)
        st.text_input("Base URL", key=key, placeholder=facts.url_example or "http://localhost:8080/v1")
        if credentials_in(server.base_url):
            show(quiet("This URL's credential is not saved. Paste the URL again after a reload or a restart."))
    if server.preset == CUSTOM and not access.host:
        names = {provider.name: provider.label for provider in providers.everyone()}
        key = state.tie_field("rules", server, "rules")
        st.selectbox("Provider rules", list(names), format_func=names.__getitem__, key=key)
    if not (listed and listed.key_env):
        _key(session, edition)
    try:
        access.connection(server)
    except SchemaLabError as error:
        show(notice(str(error), "warn"))


def _key(session: Session, edition: int) -> None:
    server, typed = session.workspace.server, session.access.typed
    slot = session.access.slot(server)
    key, variable = typed.keys.get(slot, ""), session.access.environment_key(server)
    elsewhere = wire.FORMATS[server.endpoint].model_list.note
    reach = f". {elsewhere}" if elsewhere else " only."
    st.text_input(
        "Key",
        key=state.tie(f"key-{edition}", key, _then_list_models(session, lambda text: typed.type_key(slot, text))),
        type="password",
        autocomplete="off",
        placeholder=f"From {variable}" if variable else "None",
        help=f"Kept in memory until you reload, and sent to this address{reach}",
    )
    if typed.left and not key:
        take_along = state.on_click(_then_list_models(session, lambda _: typed.take_along()), "")
        st.button("Use the last address's key here", on_click=take_along, size="small")


def _allowance(allowance: Allowance) -> None:
    try:
        left = count(allowance.budget.remaining(allowance.visitor), "request")
        show(quiet(f"{left} left for you, of up to {allowance.token_ceiling:,} tokens each."))
    except SchemaLabError as error:
        show(notice(str(error), "warn"))


def _model(session: Session) -> None:
    server, catalogue = session.workspace.server, session.catalogue
    model, known, listing = catalogue.model(server), catalogue.model_ids(server), catalogue.listing(server)

    def choose(chosen: str | None) -> None:
        catalogue.choose_model(server, (chosen or "").strip())

    if known:
        options = known if model in known else [model, *known]
        st.selectbox("Model", options, key=state.tie("model", model, choose), accept_new_options=True)
    else:
        st.text_input("Model", key=state.tie("model-text", model, choose))
    if listing and listing.error:
        show(notice(f"No model list, so type the model's id. {listing.error[:400]}", "warn"))
    elif listing and listing.models and not listing.find(model):
        show(quiet("This server does not list that model. Another one may answer in its place."))
    if server.preset != SANDBOX and (listing is None or listing.error):
        waiting = catalogue.is_due(server)
        text = "Loading models…" if waiting else "Load models"
        st.button(text, on_click=state.on_click(catalogue.ask, server), disabled=waiting, size="small")


def _endpoint(session: Session) -> None:
    server, access = session.workspace.server, session.access
    offered = session.catalogue.endpoints(server)
    # An opened request or workspace may be in a format that this connection lacks, and stays as it is.
    options = offered if server.endpoint in offered else (*offered, server.endpoint)
    key = state.tie_field("endpoint", server, "endpoint")
    meanings = "\n".join(f"- `{name}`: {wire.FORMATS[name].label}" for name in options)
    st.segmented_control(
        "Endpoint", options, required=True, key=key, help=meanings, width="stretch", size="small", wrap=True
    )
    auth = wire.auth_for(server.endpoint, access.facts(server).name)
    if server.endpoint not in offered:
        show(
            notice(f"This connection has no {server.endpoint} endpoint. Choose another, or another connection.", "warn")
        )
    elif auth.note and not access.host:
        show(quiet(auth.note))


def _settings(session: Session) -> None:
    server, access = session.workspace.server, session.access
    chosen = {
        f"temperature {server.temperature}": server.temperature is not None,
        f"limit {server.max_tokens}": server.max_tokens is not None,
        f"reasoning {server.reasoning}": server.reasoning not in (None, "default"),
        "extra fields": bool(server.extra.strip()),
    }
    summary = ", ".join(text for text, is_set in chosen.items() if is_set)
    panel = st.expander("Settings", key="settings", on_change="rerun")  # a label that changed would fold it
    if not panel.open:
        if summary:
            show(quiet(f"Set: {summary}."))
        return
    with panel:
        temperature = None if server.temperature is None else float(server.temperature)
        key = state.tie("temperature", temperature, lambda value: setattr(server, "temperature", value))
        st.number_input("Temperature", -1e9, 1e9, None, 0.1, format="%g", key=key, placeholder="Not sent")
        key = state.tie_field("max-tokens", server, "max_tokens")
        unset = f"The host's {allowance.token_ceiling}" if (allowance := access.allowance(server)) else "Not sent"
        st.number_input("Token limit", 0, value=None, step=64, key=key, placeholder=unset)
        reasoning_setting(server)
        key = state.tie_field("code-extra", server, "extra")
        st.text_area("Extra body fields", key=key, height=68, placeholder='{"top_p": 0.9}')
        if server.preset != SANDBOX and not access.host:
            slot = access.slot(server)
            change = _then_list_models(session, lambda text: access.typed.headers.__setitem__(slot, text))
            key = state.tie(f"code-headers {slot}", access.typed.headers.get(slot, ""), change)
            st.text_area("Extra headers", key=key, height=68, placeholder="Name: value", help="Never saved.")
            key = state.tie_field("silence", server, "silence_seconds")
            st.number_input("Time-out, in seconds of silence", 1.0, 86_400.0, step=30.0, format="%g", key=key)
