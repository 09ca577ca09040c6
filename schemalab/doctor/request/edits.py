"""In-place edits of a body. Members of a list are found by identity, since earlier edits move them."""

from typing import Any

from schemalab import wire
from schemalab.conversation.task import Output, Task
from schemalab.doctor.request.layout import Format, Layout
from schemalab.wire.shapes import as_object


def position(members: list[Any], member: Any) -> int:
    return next((index for index, each in enumerate(members) if each is member), len(members))


def splice(members: list[Any], member: Any, *replacements: Any) -> None:
    index = position(members, member)
    members[index : index + 1] = replacements


def remove_block(history: list[Any], message: dict[str, Any], block: Any) -> None:
    """A message that this empties goes too."""
    splice(message["content"], block)
    if not message["content"]:
        splice(history, message)


def rename(holder: dict[str, Any], old: str, new: str, value: Any) -> None:
    """Keeps the key's position. Where `new` is there already, it wins."""
    entries = [(new, holder.get(new, value)) if key == old else (key, each) for key, each in holder.items()]
    holder.clear()
    holder.update(entries)


def add_instruction(layout: Layout, text: str) -> None:
    body, field = layout.body, layout.history_field
    if layout.endpoint == "messages":
        system = body.get("system")
        joined = f"{system}\n\n{text}" if system else text
        body["system"] = [*system, {"type": "text", "text": text}] if isinstance(system, list) else joined
        return
    if not isinstance(body.get(field), list):
        body[field] = [{"role": "user", "content": body[field]}] if body.get(field) else []
    body[field].insert(0, {"role": "system", "content": text})


def remove_format(layout: Layout, found: Format) -> None:
    del found.holder[found.key]
    if not found.holder and found.holder is not layout.body:
        del layout.body[found.pointer.split("/")[1]]


def write_output(layout: Layout, output: Output) -> None:
    """Add the fields in which the target takes this output."""
    body = layout.body
    written = wire.encode(Task((), output), layout.target).body
    for field in ("response_format", "text", "output_config"):
        if field in written:
            body[field] = written[field] if field == "response_format" else as_object(body.get(field)) | written[field]
    if "tools" in written:
        if not layout.tools:
            body["tool_choice"] = written["tool_choice"]
        body["tools"] = [*(tool.written for tool in layout.tools), *written["tools"]]
    if output.mode == "json_object" and layout.endpoint == "messages":
        add_instruction(layout, "Reply with a JSON object.")
