"""A server's tools in the editor, beside whatever else is there. Each change can be undone."""

from collections.abc import Collection, Iterable, Sequence

from schemalab.conversation.tools import Tool
from schemalab.mcp_servers.tools import ServerTool, free_name, qualified
from schemalab.session import conversing, examples, fixing
from schemalab.session.compose import read_tool_list
from schemalab.session.drafts import ToolsDraft
from schemalab.session.mcp.links import Link
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.wire.tools import as_written, read_tool


def held(draft: ToolsDraft) -> dict[str, Tool]:
    """The editor's tools, by the names that they had before any fix. Raises SchemaLabError if it cannot be read."""
    return {before.name: tool for before, tool in _with_originals(draft)}


def take(session: Session, draft: ToolsDraft, link: Link, listed: Sequence[ServerTool]) -> str:
    """An untouched example gives way. A tool that the server has not changed stays as it was edited, or unticked."""
    if not listed:
        return f"The MCP server {link.name} lists no tools."
    is_example = any(draft.text == examples.tools(name).text for name in examples.tools_names())
    pairs = [] if is_example else _with_originals(draft)
    originals = {before.name: before for before, _ in pairs}
    others = {name for each in session.visitor.mcp.by_name.values() if each is not link for name in each.tools}
    old, new = link.tools, _named(link, listed, originals, others)
    same = {name for name, tool in new.items() if old.get(name) == tool}
    met_again = (new.keys() & originals.keys()) - old.keys()  # as after a restart
    same |= {name for name in met_again if originals[name].parameters == new[name].written.get("inputSchema")}
    unticked = old.keys() - originals.keys() if old.keys() & originals.keys() else set()
    tools = [
        tool if before.name not in new or before.name in same else read_tool(_entry(new, before.name))
        for before, tool in pairs
        if before.name in new or before.name not in old
    ]
    tools += [read_tool(_entry(new, name)) for name in new if name not in originals and name not in unticked]
    with session.replacing(f"connect to {link.name}"):
        _write(draft, tools)
        if is_example:
            draft.saved_results, draft.saved_failed, draft.saved_files = {}, {}, {}
            conversing.take_new_tools(draft)
    link.tools, link.allowed = new, link.allowed & same
    renamed = [name for name, tool in new.items() if name != tool.name]
    clash = f" Where a name was taken, the tool has its server's in front, as in {renamed[0]}." if renamed else ""
    return f"Connected to {link.name}. Its tools are in the editor.{clash}"


def tick(session: Session, draft: ToolsDraft, link: Link, names: Collection[str], is_on: bool) -> None:
    pairs = _with_originals(draft)
    tools = [tool for before, tool in pairs if is_on or before.name not in names]
    if is_on:
        missing = link.tools.keys() - {before.name for before, _ in pairs}
        tools += [read_tool(_entry(link.tools, name)) for name in names if name in missing]
    else:
        link.allowed = link.allowed.difference(names)
    with session.replacing("tick a tool" if is_on else "untick a tool"):
        _write(draft, tools)


def _with_originals(draft: ToolsDraft) -> list[tuple[Tool, Tool]]:
    """A fix may rename a tool, but keeps its place in the list."""
    tools, steps = read_tool_list(draft.text)[0], fixing.standing(draft)
    return list(zip(read_tool_list(steps[0].before)[0] if steps else tools, tools, strict=False))


def _named(
    link: Link, listed: Iterable[ServerTool], in_editor: dict[str, Tool], others: set[str]
) -> dict[str, ServerTool]:
    """Each keeps the name that it had, also from before a restart. None takes that of a different tool."""
    had = {tool.name: name for name, tool in link.tools.items()}
    named: dict[str, ServerTool] = {}
    taken = {*in_editor, *others}
    for tool in listed:
        candidates = (qualified(link.name, tool.name), tool.name)
        found = (name for name in candidates if name not in others and _is_like(in_editor.get(name), tool))
        name = had.get(tool.name) or next(found, "")
        if not name or name in named:
            name = free_name(link.name, tool.name, taken)
        named[name] = tool
        taken.add(name)
    return named


def _is_like(held_tool: Tool | None, tool: ServerTool) -> bool:
    """Tools that take nothing all have one schema, so among them only the description tells."""
    if held_tool is None:
        return False
    schema, description = tool.written.get("inputSchema"), tool.written.get("description")
    if held_tool.parameters != schema:
        return bool(description) and held_tool.description == description
    return held_tool.description == description or bool(isinstance(schema, dict) and schema.get("properties"))


def _entry(tools: dict[str, ServerTool], name: str) -> dict[str, object]:
    return tools[name].definition(name)


def _write(draft: ToolsDraft, tools: Sequence[Tool]) -> None:
    """A text that already says this keeps its layout and its comments."""
    entries = as_written(tools)
    if entries != as_written(read_tool_list(draft.text)[0]):
        read_tool_list(text := jsontext.pretty(entries))  # past a limit, nothing changes
        draft.text, draft.fixes = text, []
        if draft.choice and draft.choice.name not in ("", *(tool.name for tool in tools)):
            draft.choice = None
