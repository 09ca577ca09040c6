"""The Doctor's Fix: what would change for one target or several, with Apply and Undo."""

from collections.abc import Callable

import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.basics import fold, join, notice, quiet, sentence, show, stack, tag
from components.shared.views.findings import findings_list
from components.shared.views.source import diff
from schemalab import providers
from schemalab.doctor.advice import is_advisable
from schemalab.doctor.finding import Finding
from schemalab.doctor.fix import Fix, Meaning, can_fix
from schemalab.doctor.helpers import native_target
from schemalab.errors import SchemaLabError
from schemalab.providers import Target
from schemalab.session import actions, fixing
from schemalab.session.drafts import FixStep, SchemaDraft
from schemalab.session.session import Session
from schemalab.text.document import Document, Source
from schemalab.text.jsondiff import json_stretches
from schemalab.text.linediff import stretches
from schemalab.text.plural import count

_MEANING_TONES = {"keeps": "good", "widens": "warn", "narrows": "warn", "reshapes": "info"}
_FIXES_IN_VIEW = 6
_MOST_LISTED = 200


def draw(session: Session, draft: fixing.Fixable, written: Document, target: Target, findings: list[Finding]) -> None:
    """`written` is the draft's text, read."""
    targets = [target, *_other_targets(target, written)]
    in_source = is_advisable(written) and not st.toggle(
        "Replace the code with JSON Schema", key=state.kept("fix-as-json", False)
    )
    singly = len(targets) == 1 and (in_source or not isinstance(written, Source))
    fixable = [each for each in findings if singly and (each.lines if in_source else can_fix(each))]
    choices: dict[str, tuple[str, str] | None] = {"All findings": None}
    for finding in fixable[:_MOST_LISTED]:
        choices[f"Line {finding.line}: {finding.message.replace('`', '')}"] = (finding.rule, finding.pointer)
    with st.container(horizontal=True, vertical_alignment="center"):
        key = f"fix-choice-{hash(tuple(choices))}"
        only = choices[st.selectbox("What to fix", list(choices), key=key, label_visibility="collapsed")]
        inputs = (draft.text, isinstance(draft, SchemaDraft) and draft.strict, targets, only, in_source)
        step, view = state.memo("fix", inputs, lambda: _proposal(draft, targets, only, in_source))
        apply = state.on_click(actions.apply_fix, session, draft, step)
        st.button("Apply", type="primary", on_click=apply, disabled=step is None)
        st.button("Undo", on_click=state.on_click(actions.undo_fix, session, draft), disabled=not draft.fixes)
    applied = "Fixed. Answers are now also mapped back and judged against your original."
    replaces = "Apply puts a JSON Schema in place of your code, to send with no SDK helper. Undo brings the code back."
    is_replacing = step and isinstance(written, Source) and not in_source
    show(
        *([notice(applied, "good")] if fixing.standing(draft) else []),
        *([notice(replaces)] if is_replacing else []),
        view,
    )


def _other_targets(target: Target, written: Document) -> list[Target]:
    labels = {each.name: each.label for each in providers.everyone() if each.name != providers.GENERIC}
    names = st.multiselect(
        "Also for",
        list(labels),
        format_func=labels.__getitem__,
        key=state.kept("fix-also-for", []),
        placeholder=f"For {target.facts.label} alone. Add providers to get one schema that all of them take.",
        label_visibility="collapsed",
    )
    return [native_target(written, providers.target(name)) for name in names if name != target.provider]


def _proposal(
    draft: fixing.Fixable, targets: list[Target], only: tuple[str, str] | None, in_source: bool
) -> tuple[FixStep | None, Markup]:
    try:
        proposal = fixing.propose(draft, *targets, only=only, in_source=in_source)
    except SchemaLabError as error:
        return None, notice(str(error), "bad")
    left = {target: [each for each in found if each.effect != "note"] for target, found in proposal.left.items()}
    parts = [quiet(f"For {', '.join(map(str, targets))}.")] if len(targets) > 1 else []
    parts += [notice(collision.message.replace("`", ""), "bad") for collision in proposal.collisions]
    if proposal.fixes:
        lines = _changes(proposal.fixes[:_MOST_LISTED], proposal.field_of)
        rest = lines[_FIXES_IN_VIEW:]
        parts.append(stack(lines[:_FIXES_IN_VIEW]))
        parts += [fold(f"{len(rest)} more", stack(rest))] if rest else []
        parts += [quiet(f"Only the first {_MOST_LISTED} are listed.")] if len(proposal.fixes) > _MOST_LISTED else []
        align = stretches if in_source else json_stretches
        parts.append(diff(proposal.before, proposal.step.after, ("Now", "After the fix"), align=align))
    else:
        nothing = f"There is nothing to fix for {'these targets' if len(targets) > 1 else 'this target'}."
        parts.append(quiet("What is left has no automatic fix." if any(left.values()) else nothing))
    for target, found in left.items():
        whose = f" for {target.facts.label}" if len(targets) > 1 else ""
        parts += [fold(f"{count(len(found), 'finding')} would remain{whose}", findings_list(found))] if found else []
    return proposal.step if proposal.fixes else None, join(parts)


def _changes(fixes: list[Fix], field_of: Callable[[Fix], str]) -> list[Markup]:
    """Each kind of change once, with the fields that it was made to."""
    fields: dict[tuple[str, Meaning], list[str]] = {}
    for fix in fixes:
        fields.setdefault((fix.summary, fix.meaning), []).append(field_of(fix))
    return [_change(summary, meaning, names) for (summary, meaning), names in fields.items()]


def _change(summary: str, meaning: Meaning, fields: list[str]) -> Markup:
    names = (Markup("<code>{}</code>").format(name) if name else "the root" for name in dict.fromkeys(fields))
    effect = tag(f"{meaning} the accepted values", _MEANING_TONES[meaning])
    is_named = all(f"`{name}`" in summary for name in fields)
    where = "" if is_named else Markup(" In {}.").format(Markup(", ").join(names))
    return Markup("<div>{} {}{}</div>").format(effect, sentence(summary), where)
