"""Setting `strict` on every tool of a list at once."""

from schemalab.doctor.subjects import replaced
from schemalab.session.compose import read_tool_list
from schemalab.session.drafts import ToolsDraft
from schemalab.session.session import Session
from schemalab.text import jsontext, pointer


def set_strict(session: Session, draft: ToolsDraft, strict: bool) -> None:
    """`strict` is a field of each tool, so this rewrites the text, as JSON."""
    with session.replacing("set strict"):
        tools, parsed = read_tool_list(draft.text)
        if parsed:
            holders = (pointer.parent(tool.name_pointer) for tool in tools if not tool.built_in)
            changes = {place: pointer.lookup(parsed.value, place) | {"strict": strict} for place in holders}
            draft.text = jsontext.pretty(replaced(parsed.value, changes))
