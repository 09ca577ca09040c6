"""The next request of a page's draft, as code."""

from schemalab.doctor.helpers import as_sent
from schemalab.export.formats import export
from schemalab.session import fixing, stepper
from schemalab.session.drafts import SchemaDraft, ToolsDraft
from schemalab.session.sending import Draft, Prepared
from schemalab.session.session import Session


def export_draft(session: Session, format_key: str, draft: Draft, *, loop: bool) -> str:
    prepared = session.prepare(draft)
    task, target = prepared.composed.task, prepared.target
    as_tool = task.output.mode == "json_schema" and target.endpoint in target.facts.wire.schema_as_tool
    tools = draft if isinstance(draft, ToolsDraft) else ToolsDraft()
    saved = {name: stepper.saved_result(tools, name) for name in {*tools.saved_results, *tools.saved_failed}}
    return export(
        format_key,
        connection=session.access.connection(session.workspace.server),
        request=prepared.encoded.request,
        loop=loop,
        results={name: result.content for name, result in saved.items() if result},
        failing={name for name, result in saved.items() if result and result.failed},
        files_left_out={name: len(result.attachments) for name, result in saved.items() if result},
        max_rounds=tools.round_limit,
        answer_tool=task.output.name if as_tool else "",
        originals=_originals(prepared, draft.schema, tools),
    )


def _originals(prepared: Prepared, schema: SchemaDraft, tools: ToolsDraft) -> dict[str, fixing.Original]:
    task, found = prepared.composed.task, {}
    if steps := fixing.standing(tools):
        found = fixing.originals(steps, [tool.name for tool in task.tools if not tool.built_in])
    if task.output.mode == "json_schema" and (steps := fixing.standing(schema)):
        found |= fixing.originals(steps, [""])
    elif as_sent(task, prepared.composed.schema, prepared.target).output.schema != task.output.schema:
        found[""] = fixing.Original(task.output.schema, [])
    return found
