"""The Doctor's view of a schema or a tool list: its editor, and what the model receives."""

from functools import partial

import streamlit as st
from markupsafe import Markup
from msgspec.structs import replace

from components.doctor import fixes, portability
from components.shared import rendered_prompt, request_panel, schema_panel, state
from components.shared.measurements import clear_button
from components.shared.views.basics import (
    box,
    heading,
    notice,
    preformatted,
    quiet,
    sentence,
    show,
    stack,
)
from components.shared.views.source import json_diff
from components.shared.views.tree import json_tree
from schemalab.doctor import reception
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.witness import Witness
from schemalab.providers import Target
from schemalab.session import fixing, strictness
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.wire.tools import read_tools

_VIEWS = ["As received", "Prompt", "Fix", "Portability"]
_AT_FIRST, _IN_FULL = (3, 80), (50, 5000)  # witnesses, and rows of the diff
_MOST_TREE_LINES = 40  # a longer witness is plain text: the browser pays for a tree even while it is folded


def draw(session: Session, draft: fixing.Fixable) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(gap="xsmall"):
        settings = st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute")
        if isinstance(draft, SchemaDraft):
            checked = schema_panel.schema_editor(session, "output", draft, height=380)
        else:
            checked = schema_panel.tools_editor(session, "tools", draft, height=380)
        with settings:
            if isinstance(draft, SchemaDraft):
                st.checkbox("Strict", key=state.tie_field("strict-doctor", draft, "strict"))
            else:
                _strict_tools(session, draft, checked.document)
            clear_button(session)
        schema_panel.editor_tools(session, "doctor", draft, checked, doctor=False)
        show(schema_panel.checked_view(checked, is_open=True))
    with right:
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            key = state.kept("doctor-view", _VIEWS[0])
            view = st.segmented_control("View", _VIEWS, required=True, key=key, label_visibility="collapsed")
            st.button("Try it", on_click=state.on_click(_try, draft), icon=":material/arrow_forward:", type="tertiary")
        if checked.document is None:
            show(notice("Paste a schema or tools on the left. Once they can be read, their examination appears here."))
            return
        target = session.catalogue.target(session.workspace.server)
        role: Role = "output" if isinstance(draft, SchemaDraft) else "tool"
        strict = draft.strict if isinstance(draft, SchemaDraft) else None
        if view == "As received":
            _received(checked.document, target, role, strict, checked.findings)
        elif view == "Prompt":
            _prompt(session, draft)
        elif view == "Fix":
            fixes.draw(session, draft, checked.document, target, checked.findings)
        else:
            portability.draw(session, checked.document, target, role, strict)


def _strict_tools(session: Session, draft: ToolsDraft, parsed: Document | None) -> None:
    flags = [bool(tool.strict) for tool in (read_tools(parsed) if parsed else ()) if not tool.built_in]
    key = state.tie("strict-tools", bool(flags) and all(flags), partial(strictness.set_strict, session, draft))
    some = f" ({sum(flags)} of {len(flags)} tools)" if any(flags) and not all(flags) else ""
    st.checkbox(f"Strict{some}", key=key, disabled=not flags, help="Writes `strict` into every tool.")


def _prompt(session: Session, draft: fixing.Fixable) -> None:
    """Of the request that Try it leads to."""
    page = (
        replace(session.workspace.output, schema=replace(draft, mode="json_schema"))
        if isinstance(draft, SchemaDraft)
        else draft
    )
    prepared = request_panel.try_prepare(session, page)
    if isinstance(prepared, str):
        show(notice(prepared, "bad"))
    else:
        rendered_prompt.draw(session, "tools" if page is draft else "output", prepared.encoded.request)


def _try(draft: fixing.Fixable) -> None:
    if isinstance(draft, SchemaDraft):
        draft.mode = "json_schema"
    state.go_to("output" if isinstance(draft, SchemaDraft) else "tools")


def _received(parsed: Document, target: Target, role: Role, strict: bool | None, findings: list[Finding]) -> None:
    """The search for witnesses is the slow part, so it comes last and ends with those in view."""
    key = state.kept("received-in-full", False)
    most, rows = _IN_FULL if st.session_state[key] else _AT_FIRST
    seen = state.memo(
        "reception", (parsed.text, target, role, strict), lambda: reception.reception(parsed, target, role, strict)
    )
    show(_outlook(seen, target, findings))
    above_diff = st.container()
    show(state.memo("received diff", (seen, rows), lambda: _difference(seen, rows)))
    st.toggle("More witnesses, and the whole diff", key=key)
    if proofs := state.memo("proofs", (seen, findings, most), lambda: _proofs(seen, findings, most)):
        show(heading("Witnesses: answers that it allows and you forbid"), proofs, into=above_diff)


def _outlook(seen: reception.Reception, target: Target, findings: list[Finding]) -> Markup:
    who = f"{target.model} on {target.endpoint}"
    if any(finding.effect == "rejected" and finding.rule.startswith("helper.") for finding in findings):
        return notice(f"The SDK's helper raises on this, so your program sends nothing to {who}.", "bad")
    if any(finding.effect == "rejected" for finding in findings):
        return notice(f"{who} is expected to reject this, and then the model receives nothing.", "bad")
    if seen.rewritten:
        return quiet(f"{who} receives a rewritten version, and no error tells you.")
    if any(finding.effect != "note" for finding in findings):
        return notice(f"No rewrite is known for {who}, but mind the findings on the left.", "warn")
    return notice(f"As far as is known, {who} receives this as written.", "good")


def _difference(seen: reception.Reception, rows: int) -> Markup:
    folded = "Repeats are shown folded: a $comment marks where a definition is written out again."
    return quiet(folded if seen.has_folds else "") + json_diff(
        seen.written, seen.folded, ("As written", "As received"), rows
    )


def _proofs(seen: reception.Reception, findings: list[Finding], most: int) -> Markup:
    found = seen.witnesses(findings, most)
    return stack(_witness(*pair) for pair in sorted(found.items(), key=lambda pair: pair[0].line))


def _witness(finding: Finding, witness: Witness) -> Markup:
    html = Markup('<details class="witness"><summary><b>Line {}:</b> {}</summary>{}</details>')
    text = jsontext.pretty(witness.value)
    answer = json_tree(witness.value) if text.count("\n") < _MOST_TREE_LINES else preformatted(text)
    return html.format(finding.line, sentence(witness.sentence), box(answer))
