"""Keeps a text that was saved without its key from being sent as though it still had it."""

from schemalab.client.secrets import MASK
from schemalab.client.secrets.names import Path
from schemalab.client.secrets.strings import strings_in
from schemalab.errors import SchemaLabError
from schemalab.session.drafts import Workspace

_NEVER_SENT = ("fixes", "error")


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
    return {path for path, text in strings_in(workspace) if MASK in text and set(path).isdisjoint(_NEVER_SENT)}
