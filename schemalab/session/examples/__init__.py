"""The one-click examples, from simple to hard."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec

from schemalab.conversation.turns import Turn
from schemalab.session.drafts import OutputDraft, ToolsDraft, Workspace
from schemalab.session.workspace_file import copy_of
from schemalab.stepper.retry import is_retry


@cache
def _outputs() -> dict[str, OutputDraft]:
    return msgspec.convert(_read("output.toml"), dict[str, OutputDraft])


@cache
def _tools() -> dict[str, ToolsDraft]:
    return msgspec.convert(_read("tools.toml"), dict[str, ToolsDraft])


def _read(name: str) -> object:
    return tomllib.loads((Path(__file__).parent / name).read_text(encoding="utf-8"))


def output_names() -> list[str]:
    return list(_outputs())


def tools_names() -> list[str]:
    return list(_tools())


def output(name: str) -> OutputDraft:
    return copy_of(_outputs()[name])


def tools(name: str) -> ToolsDraft:
    return copy_of(_tools()[name])


def name_of(draft: OutputDraft | ToolsDraft) -> str | None:
    """The example whose prompt and editor the draft still holds."""
    for name, example in (_outputs() if isinstance(draft, OutputDraft) else _tools()).items():
        if _content(example) == _content(draft):
            return name
    return None


def has_own_words(turns: tuple[Turn, ...]) -> bool:
    """Whether the user has said anything but an example's prompt, or the words of a retry."""
    known = {example.prompt for example in (*_outputs().values(), *_tools().values())}
    return any(turn.role == "user" and turn.text not in known and not is_retry(turn) for turn in turns)


def _content(draft: OutputDraft | ToolsDraft) -> tuple[str, str]:
    return draft.prompt, draft.schema.text if isinstance(draft, OutputDraft) else draft.text


def first_workspace() -> Workspace:
    return Workspace(output=output(output_names()[0]), tools=tools(tools_names()[0]))
