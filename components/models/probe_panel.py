"""Measuring what the model in use really enforces."""

import streamlit as st

from components.shared import inspector, result, state
from components.shared.cell_grid import cell_grid
from components.shared.measurements import clear_button
from components.shared.progress import batch_progress
from components.shared.staleness import stale_label
from components.shared.views.basics import heading, label, notice, quiet, show
from schemalab import probe, providers
from schemalab.client.connection import SANDBOX
from schemalab.doctor.finding import Measurement
from schemalab.history.review import Review
from schemalab.probe import drafting
from schemalab.session.drafts import CUSTOM, ServerDraft
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.text.plural import count

_SIGNS = {"enforced": "✓", "ignored": "!", "rejected": "✕", "inconclusive": "?"}


def draw(session: Session) -> None:
    latest, current = drafting.latest(session), drafting.current(session)
    show(
        heading(f"Probe {session.catalogue.model(session.workspace.server)}"),
        quiet("Small requests whose prompt pulls against a constraint. The results become the doctor's evidence."),
    )
    staleness = latest.basis.staleness(drafting.basis_now(session), "the last probe") if latest else ""
    stale_label(staleness and f"{staleness} Its results are not shown here.")
    if latest and not latest.done:
        batch_progress("probe", latest)
        return
    _controls(session, session.workspace.server)
    if current and not current.is_evidence:
        show(notice("This probe ran with an injected fault, so its results are not kept as evidence.", "warn"))
    if current and (trouble := current.error or current.batch.halt_reason):
        show(notice(f"{trouble} What finished is kept.", "warn"))
    if current and (failures := probe.failures(current.seen)):
        show(notice(failures, "bad"))
    if measurements := drafting.measurements(session):
        _results(session, measurements, current.seen if current else [])


def _controls(session: Session, server: ServerDraft) -> None:
    offered, is_custom = session.catalogue.endpoints(server), server.preset == CUSTOM
    with st.container(horizontal=True, vertical_alignment="bottom"):
        # A custom URL offers every format, and a probe of them all would mostly pay for 404s.
        key = state.kept(f"probe-endpoints-{'-'.join(offered)}", [server.endpoint] if is_custom else list(offered))
        endpoints = st.pills("Endpoints", offered, selection_mode="multi", key=key)
        key = state.kept("probe-features", [])
        only = st.multiselect("Features", probe.FEATURES, format_func=probe.label, key=key, placeholder="All")
        plan = probe.plan(endpoints, only)
        st.button(
            f"Probe: at most {count(plan.budget, 'request')} to {label(session.access.presets()[server.preset])}",
            key="start-probe",
            type="primary",
            on_click=state.on_click(drafting.start, session, plan),
            disabled=not plan.budget,
        )
        clear_button(session)
    inputs = (
        session.catalogue.origin(server),
        session.catalogue.target(server),
        plan,
        session.catalogue.prices(server),
    )
    if cost := state.memo("probe cost", inputs, lambda: drafting.estimate(session, plan)):
        show(quiet(cost))


def _results(session: Session, latest: dict[tuple[str, str], Measurement], seen: list[probe.Probed]) -> None:
    target = session.catalogue.target(session.workspace.server)
    found = probe.grid(target.provider, target.model, target.reported, list(latest.values()))
    rows = {(row.feature, row.endpoint): row for row in found}
    features = [feature for feature in probe.FEATURES if any(feature == measured for measured, _ in latest)]
    endpoints = [endpoint for endpoint in providers.ENDPOINTS if any(endpoint == measured for _, measured in latest)]
    header = ["Feature", "Advertised"]
    header += [f"{endpoint}: {source}" for endpoint in endpoints for source in ("documented", "measured")]
    table = []
    for feature in features:
        own = [rows.get((feature, endpoint)) for endpoint in endpoints]
        advertised = next((row.advertised for row in own if row and row.advertised), "")
        table.append([probe.label(feature), advertised, *(text for row in own for text in _texts(row))])
    is_simulated = session.workspace.server.preset == SANDBOX
    disagreements = f"≠ marks {count(sum(row.disagrees for row in found), 'disagreement')} with what is claimed."
    if all(each.result == "inconclusive" for each in latest.values()):
        disagreements = "Nothing was learnt, so there is nothing to compare with what is claimed."
    show(quiet(f"{'Simulated. ' if is_simulated else ''}{disagreements} Click a cell to open its exchanges."))
    picked = cell_grid("probe-grid", header, table)
    if picked and (place := (features[picked[0]], picked[1].partition(":")[0])) in latest:
        _exchanges(session, latest[place], seen)


def _texts(row: probe.Row | None) -> tuple[str, str]:
    if row is None:
        return "", ""
    sign = "≠" if row.disagrees else _SIGNS.get(row.measured, "")
    return row.documented, f"{sign} {row.measured}".strip()


def _exchanges(session: Session, measurement: Measurement, seen: list[probe.Probed]) -> None:
    show(heading(f"{probe.label(measurement.feature)} on {measurement.endpoint}: {measurement.result}"))
    probed = next((each for each in reversed(seen) if each.measurement == measurement), None)
    if probed is None:
        show(quiet(f"Measured on {measurement.date}. Its exchanges are in History."))
        return
    show(quiet(probed.reason))
    for number, exchange in enumerate(probed.exchanges, 1):
        review, scope = Run.of(Review.of_exchange(exchange)), f"probe-{number}"
        with st.container(border=True):
            result.result(session, scope, review)
            inspector.inspector(scope, review, f"Inspect request {number} of {len(probed.exchanges)}")
