"""The portability grid: one schema against every provider, family and endpoint."""

import streamlit as st

from components.shared import state
from components.shared.cell_grid import cell_grid
from components.shared.views.basics import heading, label, notice, quiet, show
from components.shared.views.findings import findings_list
from schemalab import providers
from schemalab.doctor.finding import Role
from schemalab.doctor.grid import Cell, better_target, portability
from schemalab.providers import Target
from schemalab.session.session import Session
from schemalab.text.document import Document

_SIGNS = {"rejected": "✕", "ignored": "!", "changed": "~"}
_ROLES: dict[Role, str] = {"output": "As an output schema", "tool": "As a tool"}


def draw(session: Session, parsed: Document, target: Target, role: Role, strict: bool | None) -> None:
    # Strict is the output's switch; as a tool, a schema is judged the way that tools are usually sent.
    loosened = None if strict else strict
    all_key = state.kept("portability-all", False)
    also = providers.names() if st.session_state[all_key] else ()
    measured = session.catalogue.measured(session.workspace.server)
    grid = state.memo(
        "portability",
        (parsed.text, loosened, also, target, measured),
        lambda: portability(parsed, strict=loosened, also=also, in_use=target, measured=measured),
    )
    _advice(session, better_target(grid, target, role), target, role)
    roles = [each for each in _ROLES if any(cell.role == each for cell in grid.cells)]
    shown = roles[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(roles) > 1:
            key = state.kept("portability-role", shown)
            st.segmented_control(
                "Role", roles, format_func=_ROLES.__getitem__, required=True, key=key, label_visibility="collapsed"
            )
            shown = st.session_state[key]
        st.toggle("All providers", key=all_key)
    cells = {(cell.label, cell.column): cell for cell in grid.cells if cell.role == shown}
    labels, columns = (list(dict.fromkeys(names)) for names in zip(*cells, strict=True))
    rows = [[name, *(_state(cells.get((name, column))) for column in columns)] for name in labels]
    picked = cell_grid("portability", ["Target", *columns], rows)
    cell = picked and cells.get((labels[picked[0]], picked[1]))
    if cell:
        title = f"{cell.label} on {cell.target.endpoint}, {_ROLES[cell.role].lower()}"
        all_clear = "No known rule rejects, ignores or changes it."
        show(heading(title), findings_list(cell.findings, all_clear, is_open=True))
    else:
        probed = ", with what was measured of it" if measured else ""
        show(quiet(f"The first row is the model in use{probed}. Click a cell to see its findings."))


def _state(cell: Cell | None) -> str:
    if cell is None:
        return ""
    if cell.is_whole:
        return "✓ whole" if cell.is_known else "? unknown"
    if cell.is_ignored_whole:
        return "✕ not enforced"
    worst = cell.findings[0].effect
    return f"{_SIGNS[worst]} {worst} ({sum(finding.effect == worst for finding in cell.findings)})"


def _advice(session: Session, better: tuple[Target, Role, str] | None, target: Target, role: Role) -> None:
    if better is None:
        show(notice("No known target takes this whole. See Fix for a version that yours does.", "warn"))
        return
    whole, whole_role, name = better
    where = f"{whole.model or name} on {whole.endpoint}"
    with st.container(horizontal=True, vertical_alignment="center"):
        how = "" if whole_role == role else f", {_ROLES[whole_role].lower()}"
        show(notice(f"{where} takes it whole{how}.", "good"))
        if (whole.provider, whole_role) == (target.provider, role) and whole != target:
            st.button(f"Use {label(where)}", on_click=state.on_click(_use, session, whole))


def _use(session: Session, target: Target) -> None:
    server = session.workspace.server
    server.model, server.endpoint = target.model, target.endpoint
