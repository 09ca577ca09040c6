"""The next request of a page's draft, as code."""

from schemalab.export.formats import export
from schemalab.session.drafts import ToolsDraft
from schemalab.session.sending import Draft
from schemalab.session.session import Session


def export_draft(session: Session, format_key: str, draft: Draft, *, loop: bool) -> str:
    prepared = session.prepare(draft)
    task, target = prepared.composed.task, prepared.target
    as_tool = task.output.mode == "json_schema" and target.endpoint in target.facts.wire.schema_as_tool
    tools = draft if isinstance(draft, ToolsDraft) else ToolsDraft()
    return export(
        format_key,
        connection=session.access.connection(session.workspace.server),
        request=prepared.encoded.request,
        loop=loop,
        results=tools.saved_results,
        max_rounds=tools.round_limit,
        answer_tool=task.output.name if as_tool else "",
    )
