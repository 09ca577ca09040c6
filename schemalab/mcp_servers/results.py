"""A server's answer to a call -> the result that a model gets."""

import base64
from dataclasses import dataclass, field
from typing import Any

from schemalab import limits
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Result
from schemalab.errors import SchemaLabError
from schemalab.mcp_servers.tools import ServerTool
from schemalab.text import jsontext
from schemalab.verdict import Verdict, judge_value


@dataclass(frozen=True)
class Outcome:
    text: str
    failed: bool = False
    attachments: tuple[Attachment, ...] = ()
    check: Verdict | None = None  # of the structured content, by the tool's outputSchema
    notes: tuple[str, ...] = ()  # for the user, not for the model

    def result(self, call_id: str) -> Result:
        return Result(call_id, self.text, self.failed, self.attachments)

    @property
    def mismatch(self) -> str:
        """Why the result was not found to obey the outputSchema, or ""."""
        if self.check is None or self.check.valid:
            return ""
        what = "breaks" if self.check.kind == "invalid" else "cannot be checked by"
        return f"The result {what} the tool's outputSchema. {self.check.fault}"


def outcome_of(answer: dict[str, Any], tool: ServerTool) -> Outcome:
    if answer.get("resultType") == "input_required":
        raise SchemaLabError(f"{tool.name} asks its user a question first, which Schema Lab cannot pass on.")
    content, structured = answer.get("content") or [], answer.get("structuredContent")
    parts = _Parts()
    for block in content if isinstance(content, list) else [content]:
        parts.add(block)
    if structured is not None and not _repeats(parts.texts, structured):
        parts.texts.append(jsontext.compact(structured))
    text, failed = "\n".join(parts.texts), answer.get("isError") is True
    if len(text) > limits.MCP_RESULT_CHARACTERS:
        raise SchemaLabError(
            f"{tool.name} ran, but its text is longer than the limit of {limits.MCP_RESULT_CHARACTERS:,} characters."
        )
    check = None if failed else _check(tool.output_schema, structured)
    return Outcome(text, failed, tuple(parts.attachments), check, tuple(parts.notes))


def _check(schema: Any, structured: Any) -> Verdict | None:
    if schema is None:
        return None
    return (
        Verdict("invalid", "It has no structured content.") if structured is None else judge_value(schema, structured)
    )


def _repeats(texts: list[str], structured: Any) -> bool:
    """Whether the text is a copy of it, as the protocol advises. FastMCP wraps what is no object in `result`."""
    values = list(map(_parsed, texts))
    copies: list[Any] = [*texts, *values, texts, values]
    return bool(texts) and any(structured in (copy, {"result": copy}) for copy in copies)


def _parsed(text: str) -> Any:
    try:
        return jsontext.parse_strict(text)
    except ValueError:
        return text


@dataclass
class _Parts:
    texts: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, block: Any) -> None:
        match block:
            case str(text) | {"type": "text", "text": str(text)}:
                self.texts.append(text)
            case {"type": "image" | "audio" as kind, "data": str(data)}:
                self._add_file(data, _described(kind, block.get("mimeType")))
            case {"type": "resource", "resource": {"text": str(text)} as resource}:
                self.texts.append(f"[{_described('resource', resource.get('uri'))}]\n{text}")
            case {"type": "resource", "resource": {"blob": str(data)} as resource}:
                self._add_file(data, _described("resource", resource.get("uri"), resource.get("mimeType")))
            case {"type": "resource_link", "uri": str(uri)}:
                details = map(block.get, ("name", "mimeType", "description"))
                self.texts.append(f"[{_described('link', uri, *details)}]")
            case _:
                self.texts.append(jsontext.compact(block))
                self.notes.append("A part of the result is of no kind that MCP defines, and is given as its JSON.")

    def _add_file(self, data: str, what: str) -> None:
        try:
            self.attachments.append(Attachment.of_bytes(base64.b64decode(data)))
        except (ValueError, SchemaLabError):
            most = limits.describe_size(limits.ATTACHMENT_BYTES)
            self.texts.append(f"[{what}: left out]")
            self.notes.append(f"Left out: {what}. A result can carry only text, and images and PDFs of up to {most}.")


def _described(kind: str, *details: Any) -> str:
    return f"{kind} {', '.join(str(detail) for detail in details if detail)}".strip()
