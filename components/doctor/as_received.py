"""The Doctor's view of a schema or a tool list: as received, and its fix."""

import streamlit as st
from markupsafe import Markup

from components.doctor import fixes, portability
from components.shared import schema_panel, state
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
from components.shared.views.source import diff
from components.shared.views.tree import json_tree
from schemalab.doctor import reception
from schemalab.doctor.finding import Finding, Role
from schemalab.doctor.witness import Witness
from schemalab.providers import Target
from schemalab.session import fixing
from schemalab.session.drafts import SchemaDraft
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.document import Document

_VIEWS = ["As received", "Fix", "Portability"]
_AT_FIRST, _IN_FULL = (3, 80), (50, 5000)  # witnesses, and rows of the diff
_MOST_TREE_LINES = 40  # a longer witness is plain text: the browser pays for a tree even while it is folded


def draw(session: Session, draft: fixing.Fixable) -> None:
    left, right = st.columns([2, 3], gap="medium")
    with left, st.container(gap="xsmall"):
        if isinstance(draft, SchemaDraft):
            checked = schema_panel.schema_editor(session, "output", draft, height=380)
        else:
            checked = schema_panel.tools_editor(session, "tools", draft, height=380)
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
        elif view == "Fix":
            fixes.draw(session, draft, target, checked.findings)
        else:
            portability.draw(session, checked.document, target, role, strict)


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
    if any(finding.effect == "rejected" for finding in findings):
        return notice(f"{who} is expected to reject this, and then the model receives nothing.", "bad")
    if seen.rewritten:
        return quiet(f"{who} receives a rewritten version, and no error tells you.")
    if any(finding.effect != "note" for finding in findings):
        return notice(f"No rewrite is known for {who}, but mind the findings on the left.", "warn")
    return notice(f"As far as is known, {who} receives this as written.", "good")


def _difference(seen: reception.Reception, rows: int) -> Markup:
    folded = "Repeats are shown folded: a $comment marks where a definition is written out again."
    return quiet(folded if seen.has_folds else "") + diff(
        jsontext.pretty(seen.written), jsontext.pretty(seen.folded), ("As written", "As received"), rows
    )


def _proofs(seen: reception.Reception, findings: list[Finding], most: int) -> Markup:
    found = seen.witnesses(findings, most)
    return stack(_witness(*pair) for pair in sorted(found.items(), key=lambda pair: pair[0].line))


def _witness(finding: Finding, witness: Witness) -> Markup:
    html = Markup('<details class="witness"><summary><b>Line {}:</b> {}</summary>{}</details>')
    text = jsontext.pretty(witness.value)
    answer = json_tree(witness.value) if text.count("\n") < _MOST_TREE_LINES else preformatted(text)
    return html.format(finding.line, sentence(witness.sentence), box(answer))
