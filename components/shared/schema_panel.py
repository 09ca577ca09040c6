"""The editors for a schema and for tools, with the doctor's findings under them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st
from markupsafe import Markup

from components.shared import importing, source_panel, state
from components.shared.editor import Mark, code_editor, marks_for
from components.shared.views.basics import NOTHING, box, notice, quiet, show, table
from components.shared.views.findings import findings_list
from schemalab.doctor.diagnose import diagnose, diagnose_tools
from schemalab.doctor.finding import Finding
from schemalab.doctor.helpers import helper_for, route_of
from schemalab.importers.sources import language_of, read_schema
from schemalab.session import actions
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import document
from schemalab.text.document import Document, DocumentError, Source
from schemalab.wire.tools import read_tools

MODES = {"text": "Text", "json_object": "JSON object", "json_schema": "JSON schema"}

_MOST_OUTLINE_ROWS = 500


@dataclass(frozen=True)
class Checked:
    """An editor's text, read and diagnosed."""

    document: Document | None = None
    error: DocumentError | None = None
    findings: list[Finding] = field(default_factory=list)
    route: str = ""  # whether source code was judged through an SDK's helper
    has_helper: bool = False  # for this target, be it turned on or off


def check_schema(session: Session, scope: str, draft: SchemaDraft) -> Checked:
    server = session.workspace.server
    target, measured = session.catalogue.target(server), session.catalogue.measured(server)

    def find(parsed: Document) -> list[Finding]:
        return diagnose(parsed, target, role="output", strict=draft.strict, measured=measured).findings

    def check() -> Checked:
        checked = _check(draft.text, read_schema, find)
        if not isinstance(source := checked.document, Source):
            return checked
        helper = helper_for(replace(source, uses_helper=True), target, "output", draft.strict)
        return replace(checked, route=route_of(source, target, "output", draft.strict), has_helper=helper is not None)

    return state.memo(f"check schema {scope}", (draft.text, draft.strict, target, measured), check)


def check_tools(session: Session, scope: str, draft: ToolsDraft) -> Checked:
    server = session.workspace.server
    target, measured = session.catalogue.target(server), session.catalogue.measured(server)

    def find(parsed: Document) -> list[Finding]:
        return diagnose_tools(parsed, read_tools(parsed), target, measured=measured).findings

    if not draft.text.strip():
        return Checked()
    return state.memo(
        f"check tools {scope}", (draft.text, target, measured), lambda: _check(draft.text, document.parse, find)
    )


def _check(text: str, read: Callable[[str], Document], find: Callable[[Document], list[Finding]]) -> Checked:
    try:
        parsed = read(text)
        return Checked(parsed, findings=find(parsed))
    except DocumentError as error:
        return Checked(error=error)


def mode_controls(scope: str, draft: SchemaDraft) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = state.tie_field(f"mode-{scope}", draft, "mode")
        st.segmented_control("Mode", list(MODES), format_func=MODES.__getitem__, required=True, key=key)
        if draft.mode == "json_schema":
            st.text_input("Name", key=state.tie_field(f"name-{scope}", draft, "name"), width=130)
            st.checkbox("Strict", key=state.tie_field(f"strict-{scope}", draft, "strict"))


def schema_editor(
    session: Session, scope: str, draft: SchemaDraft, *, height: int = 300, extra_marks: Sequence[Mark] = ()
) -> Checked:
    checked = check_schema(session, scope, draft)
    marks = [*extra_marks, *marks_for(checked.findings, checked.error)]
    marks += source_panel.marks(checked.document) if isinstance(checked.document, Source) else []
    code_editor(
        f"schema-{scope}",
        draft.text,
        lambda text: setattr(draft, "text", text),
        marks,
        height=height,
        language=language_of(draft.text),
    )
    return checked


def tools_editor(session: Session, scope: str, draft: ToolsDraft, *, height: int = 300) -> Checked:
    checked = check_tools(session, scope, draft)
    code_editor(
        f"tools-{scope}",
        draft.text,
        lambda text: setattr(draft, "text", text),
        marks_for(checked.findings, checked.error),
        height=height,
        placeholder="Tools, in the spelling of any endpoint",
    )
    return checked


def checked_view(checked: Checked, about_settings: Sequence[Finding] = (), *, is_open: bool = False) -> Markup:
    if checked.error:
        return notice(f"Line {checked.error.line}: {checked.error.cause}.", "bad")
    said = {finding.rule for finding in checked.findings}
    findings = [*(finding for finding in about_settings if finding.rule not in said), *checked.findings]
    syntax = checked.document.syntax if checked.document else "JSON"
    converted = quiet(f"Read as {syntax}; it is sent as JSON.") if syntax != "JSON" else NOTHING
    if isinstance(checked.document, Source):
        converted = quiet(checked.route.replace("`", "")) + source_panel.reading_view(checked.document)
    all_clear = "No known rule of this target rejects, ignores or changes it." if checked.document else ""
    return findings_list(findings, all_clear, is_open=is_open) + converted


def editor_tools(
    session: Session, scope: str, draft: SchemaDraft | ToolsDraft, checked: Checked, *, doctor: bool = True
) -> None:
    """The row of buttons that goes with an editor."""
    is_tools = isinstance(draft, ToolsDraft)
    name = f"{'tools' if is_tools else 'schema'}-{scope}"
    with st.container(horizontal=True):
        panel = st.popover("Outline", key=f"outline-{name}", on_change="rerun", size="small")
        if panel.open:
            with panel, st.container(width=640):
                show(_outline(checked, is_tools))
        if isinstance(draft, SchemaDraft) and isinstance(checked.document, Source):
            source_panel.controls(session, name, draft, checked.document)
            if checked.has_helper:
                key = state.tie(
                    f"helper-{name}", checked.document.uses_helper, partial(actions.use_helper, session, draft)
                )
                st.checkbox("SDK helper", key=key, help="Judge and send what the provider's SDK makes of this model.")
        importing.import_button(session, name, draft)
        if doctor:
            subject = "tools" if is_tools else "schema"
            st.button(
                "Open in the Doctor", key=f"doctor-{name}", on_click=state.on_click(_to_doctor, subject), size="small"
            )


def _to_doctor(subject: str) -> None:
    state.session().workspace.doctor.subject = "tools" if subject == "tools" else "schema"
    state.go_to("doctor")


def _outline(checked: Checked, is_tools: bool) -> Markup:
    from schemalab.schema.outline import outline

    if checked.document is None:
        return quiet("There is nothing to outline until the editor's text can be read.")
    named = [(tool.name, tool.parameters) for tool in read_tools(checked.document)] if is_tools else []
    rows: list[list[object]] = []
    for name, schema in named if is_tools else [("", checked.document.value)]:
        if name:
            rows.append([Markup("<b>{}</b>").format(name), "tool", "", ""])
        rows += [
            [
                Markup('<code title="{}">{}</code>').format(entry.description, entry.field),
                entry.type,
                {True: "required", False: "optional", None: ""}[entry.required],
                entry.constraints,
            ]
            for entry in ([] if schema is None or len(rows) > _MOST_OUTLINE_ROWS else outline(schema))
        ]
    rest = quiet(f"Only the first {_MOST_OUTLINE_ROWS} rows are shown.") if len(rows) > _MOST_OUTLINE_ROWS else NOTHING
    return box(table(["Field", "Type", "Required", "Constraints"], rows[:_MOST_OUTLINE_ROWS])) + rest
