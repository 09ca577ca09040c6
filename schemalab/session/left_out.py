"""Keeps a text that was saved without its key from being sent as though it still had it."""

from schemalab.client.secrets import MASK
from schemalab.client.secrets.names import Path
from schemalab.client.secrets.strings import strings_in
from schemalab.conversation.turns import Text
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import Workspace

_NEVER_SENT = ("fixes", "error", "editing")
_RESULTS = ("edits", "saved_results")


class LeftOut:
    """Only a mask that came with opened work counts: somebody may well type `[hidden]` into a prompt."""

    def __init__(self, workspace: Workspace) -> None:
        self._fields = masked_fields(workspace)

    def note(self, fields: set[Path]) -> None:
        self._fields |= fields

    def check(self, workspace: Workspace, *paths: Path) -> None:
        """Refuses once for the drafts at `paths`. The key may have been pasted by mistake, and be better left out."""
        opened = {field for field in self._fields for path in paths if field[: len(path)] == path}
        self._fields -= opened
        if opened and opened & masked_fields(workspace):
            raise SchemaLabError(
                f"A key was left out of this draft when it was saved, and {MASK} stands in its place. "
                "Type the key again, or send again to go on without it."
            )


def masked_fields(workspace: Workspace) -> set[Path]:
    """Without tool results and the model's turns: their keys are masked on arrival, and no model should get them."""
    masked = [(path, text) for path, text in strings_in(workspace) if MASK in text]
    prompts = _prompts(workspace) if masked else set()
    return {
        path
        for path, text in masked
        if set(path).isdisjoint(_NEVER_SENT + _RESULTS) and ("branches" not in path or text in prompts)
    }


def _prompts(workspace: Workspace) -> set[str]:
    """The texts that the user has put into any conversation."""
    drafts = [workspace.output, workspace.tools, *(work.output or work.tools for work in workspace.lessons.values())]
    turns = (turn for draft in drafts if draft for branch in draft.conversation.branches for turn in branch)
    return {part.text for turn in turns if turn.role != "assistant" for part in turn.parts if isinstance(part, Text)}
