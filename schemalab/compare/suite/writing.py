"""A Suite -> one file that holds all that it needs, and no key."""

import base64
from collections.abc import Callable
from typing import Any

import msgspec

from schemalab.client.secrets import Keyring
from schemalab.compare.cases import Case
from schemalab.compare.suite.model import VERSION, Suite
from schemalab.conversation.attachments import PDF, Attachment
from schemalab.conversation.task import Settings, ToolChoice
from schemalab.errors import SchemaLabError
from schemalab.text.document import Document, DocumentError, Source, parse_request
from schemalab.text.folding import FileSource
from schemalab.text.yamltext import write_yaml


def write_suite(suite: Suite, keyring: Keyring, files: FileSource = lambda digest: None) -> str:
    """What has its default is left out. `files` gives the attachments that were folded."""

    def hide(value: Any) -> Any:
        return keyring.hide(value, ("content",))  # where a field named api_key is data

    settings = keyring.hide(_changed(msgspec.to_builtins(suite.settings), msgspec.to_builtins(Settings())))
    written = {
        "version": VERSION,
        **_changed(keyring.hide_known(_grid(suite)), _grid(Suite(()))),
        **({"settings": settings} if settings else {}),
        **_changed(hide(_task(suite)), _task(Suite(()))),
        "cases": [_case(case, hide, files) for case in suite.cases],
    }
    text = write_yaml(written)
    try:
        parse_request(text, name="suite.yaml")
    except DocumentError as error:
        raise SchemaLabError(f"As one file, this suite could not be opened again: {error.cause}.") from None
    return text


def _grid(suite: Suite) -> dict[str, Any]:
    return {
        "models": [msgspec.to_builtins(model) for model in suite.models],
        "modes": list(Suite.modes if suite.tools else suite.modes),
        "repeats": suite.repeats,
        "threshold": suite.threshold,
    }


def _task(suite: Suite) -> dict[str, Any]:
    return {
        "system": suite.system,
        **({"schema_name": suite.schema_name, "strict": suite.strict} if suite.schema else {}),
        "schema": _inline(suite.schema),
        "tools": _inline(suite.tools),
        "tool_choice": _tool_choice(suite.tool_choice if suite.tools else None),
    }


def _changed(values: dict[str, Any], defaults: dict[str, Any]) -> dict[str, Any]:
    usual = {"schema_name": Suite.schema_name, "strict": Suite.strict} | defaults
    return {key: value for key, value in values.items() if value != usual.get(key)}


def _inline(document: Document | None) -> Any:
    """Code stays code, so that it goes through each provider's SDK helper as before."""
    return f"{document.text.rstrip()}\n" if isinstance(document, Source) else document and document.value


def _tool_choice(choice: ToolChoice | None) -> Any:
    return choice and ({"name": choice.name} if choice.kind == "named" else choice.kind)


def _case(case: Case, hide: Callable[[Any], Any], files: FileSource) -> dict[str, Any]:
    written = {
        "name": hide(case.name) or None,
        "prompt": hide(case.prompt),
        "expect": hide(case.expect) if case.expects_fields else None,
        "calls": hide(case.calls),
        "attachments": [_attachment(each, files) for each in case.attachments] or None,
    }
    return {key: value for key, value in written.items() if value is not None}


def _attachment(attachment: Attachment, files: FileSource) -> dict[str, str]:
    if attachment.url:
        source = {"url": Keyring().hide(attachment.url), "media_type": attachment.media_type}
    elif data := attachment.content(files):
        is_told_by_content = attachment.is_image or attachment.media_type == PDF
        media_type = "" if is_told_by_content else attachment.media_type
        source = {"media_type": media_type, "base64": base64.encodebytes(data).decode()}
    else:
        raise SchemaLabError(f"A suite cannot hold {attachment.title}, whose content is not here. Attach it again.")
    return {
        key: value for key, value in {"name": attachment.name, "detail": attachment.detail, **source}.items() if value
    }
