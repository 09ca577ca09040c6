"""The next request: its exact body with the findings, its prompt, its other spellings, and the code that sends it."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup
from msgspec.structs import replace

from components.shared import state
from components.shared.downloading import download_whole
from components.shared.views.basics import heading, join, notice, quiet, show
from components.shared.views.code import code
from components.shared.views.findings import findings_list
from schemalab import wire
from schemalab.doctor.body import diagnose_body, request_findings
from schemalab.doctor.finding import Finding
from schemalab.doctor.helpers import as_sent, sent_for
from schemalab.errors import SchemaLabError
from schemalab.session import actions
from schemalab.session.drafts import ToolsDraft
from schemalab.session.sending import Draft, Prepared
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.document import Document


def try_prepare(session: Session, draft: Draft) -> Prepared | str:
    """The next request, or why there is none."""
    try:
        return session.prepare(draft)
    except SchemaLabError as error:
        return str(error)


def settings_findings(session: Session, prepared: Prepared | str) -> list[Finding]:
    """The body's diagnosis but for its schemas, whose findings the editors show on their own lines."""
    if isinstance(prepared, str):
        return []
    measured = session.catalogue.measured(session.workspace.server)
    return request_findings(wire.layout_of(prepared.encoded.body, prepared.target), measured)


def send_buttons(session: Session, scope: str, text: str, send: Callable[[], None]) -> None:
    """Call it inside a horizontal container."""
    flight = session.flights.get(scope)
    st.button(
        text, key=f"primary-{scope}", type="primary", on_click=send, disabled=bool(flight), icon=":material/send:"
    )
    if flight:
        st.button("Stop", key=f"stop-{scope}", on_click=session.visitor.stop, args=(scope,), icon=":material/stop:")
    else:
        show(quiet("Ctrl/Cmd+Enter"))


def request_remarks(session: Session, scope: str, prepared: Prepared | str) -> None:
    """What the user should know before sending, outside any fold."""
    remark = session.remarks.get(scope, "")
    parts = [notice(remark, "bad" if remark.startswith("Not sent") else "info")] if remark else []
    if isinstance(prepared, Prepared):
        parts += [quiet(note) for note in prepared.encoded.notes]
        if prepared.left_behind:
            parts.append(notice(f"Left behind: {'; '.join(prepared.left_behind)}.", "warn"))
    with st.container(key=f"remarks-{scope}"):
        if parts:
            show(*parts)


def next_request(session: Session, scope: str, draft: Draft, prepared: Prepared | str, *, is_open: bool) -> None:
    panel = st.expander("Next request", is_open, key=f"next-{scope}-{is_open}", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if isinstance(prepared, str):
            show(notice(prepared, "bad"))
            return
        with st.container(horizontal=True, horizontal_alignment="distribute"):
            key = state.kept("request-view", "Body")
            view = st.segmented_control(
                "View", ["Body", "Prompt", "Export"], required=True, key=key, label_visibility="collapsed", size="small"
            )
            wants_formats = st.button("All formats", key=f"formats-{scope}", size="small")
        if view == "Export":
            _export(session, scope, draft)
        elif view == "Prompt":
            from components.shared import rendered_prompt

            rendered_prompt.draw(session, scope, prepared.encoded.request)
        else:
            _body(session, draft, prepared)
    if wants_formats:
        _formats_dialog(session, prepared)


def _body(session: Session, draft: Draft, prepared: Prepared) -> None:
    show(quiet(f"POST {wire.path_of(prepared.encoded.request)}, sent as below without the indentation."))
    body, target = Document.of(prepared.encoded.body), prepared.target
    composed = prepared.composed
    if composed.schema and (sent := sent_for(composed.schema, target, "output", composed.task.output.strict)):
        had_it_gone_on = ", had it not raised" * sent.raises
        show(quiet(f"The schema is what {sent.helper.name.replace('`', '')} makes of your model{had_it_gone_on}."))
    measured = session.catalogue.measured(session.workspace.server)
    findings = state.memo(
        "next request", (body.text, target, measured), lambda: diagnose_body(body, target, measured=measured)
    )
    # The body is drawn without line numbers, and a line named here would be taken for the editor's.
    refusals = [replace(finding, line=0) for finding in findings if finding.effect == "rejected"]
    show(findings_list(refusals), code(body.text))
    if draft.imported:
        show(quiet("This is an imported request: whatever you have not changed is sent as it was."))
        st.button(
            "Drop the imported fields", on_click=state.on_click(actions.drop_import, session, draft), size="small"
        )


def _limits(encoded: wire.Encoded) -> Markup:
    remarks = [*encoded.notes, *(f"Cannot carry {lost}." for lost in encoded.left_behind)]
    return join(map(quiet, remarks or ["Expresses all of this request."]))


@st.dialog("One request in every format", width="large")
def _formats_dialog(session: Session, prepared: Prepared) -> None:
    origin = session.catalogue.origin(session.workspace.server)
    for index, endpoint in enumerate(wire.FORMATS):
        if index % 3 == 0:
            columns = st.columns(3)
        target = replace(prepared.target, endpoint=endpoint)
        encoded = wire.encode(as_sent(prepared.composed.task, prepared.composed.schema, target), target, origin)
        with columns[index % 3]:
            show(heading(endpoint), quiet(f"POST {wire.path_of(encoded.request)}"))
            show(code(jsontext.pretty(encoded.body)))
            show(_limits(encoded))


def _export(session: Session, scope: str, draft: Draft) -> None:
    from schemalab import export

    with st.container(horizontal=True, vertical_alignment="center"):
        key = state.kept("export-format", next(iter(export.FORMATS)))
        names = {name: kind.label for name, kind in export.FORMATS.items()}
        chosen = st.selectbox(
            "Format", list(names), format_func=names.__getitem__, key=key, label_visibility="collapsed"
        )
        kind = export.FORMATS[chosen]
        can_loop = isinstance(draft, ToolsDraft) and kind.can_loop
        is_loop = can_loop and st.toggle("Whole tool loop", key=state.kept("export-loop", True))
    try:
        text = export.export_draft(session, chosen, draft, loop=is_loop)
    except SchemaLabError as error:
        show(notice(str(error), "bad"))
        return
    if is_loop and isinstance(draft, ToolsDraft) and draft.saved_files:
        tools = ", ".join(draft.saved_files)
        show(notice(f"An exported tool returns text only, so the files saved for {tools} are left out.", "warn"))
    show(code(text, kind.language))
    download_whole(f"Download {kind.file_name}", text.encode(), kind.file_name, f"download-{scope}")
