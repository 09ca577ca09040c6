"""Version 1 of the database kept each section of the workspace, and each lesson, as a note."""

from typing import Any

import msgspec

from schemalab.history.store import Store
from schemalab.session import draft_upgrades
from schemalab.session.drafts import LessonWork, Workspace


class _Progress(msgspec.Struct):
    """A lesson's note in version 1."""

    draft: dict[str, Any]
    done: list[int] = []
    attempt: str = ""
    gained: list[int] = []


def read_notes(store: Store, workspace: Workspace) -> tuple[list[str], str]:
    """Fills `workspace`. Gives the names of the notes that were read, and why one could not be."""
    read, trouble = [], ""
    for name in store.note_names():
        kind, _, subject = name.partition(" ")
        data = store.note(name) or b""
        try:
            if kind == "draft" and subject in workspace.__struct_fields__:
                old = msgspec.convert(draft_upgrades.upgraded({subject: msgspec.json.decode(data)}), Workspace)
                setattr(workspace, subject, getattr(old, subject))
            elif kind == "lesson":
                workspace.lessons[subject] = _lesson(subject.partition(" ")[0], data)
            elif name == "last lesson":
                workspace.last_lesson = data.decode(errors="replace")
            else:
                continue
            read.append(name)
        except msgspec.DecodeError as error:
            trouble = f"The saved {name} cannot be read, and is left as it is: {error}"
    return read, trouble


def _lesson(exercise: str, data: bytes) -> LessonWork:
    old = msgspec.json.decode(data, type=_Progress)
    done = {step: old.attempt if step in old.gained else "" for step in old.done}
    draft = draft_upgrades.upgraded_section(exercise, old.draft)
    return msgspec.convert({exercise: draft, "done": done, "attempt": old.attempt}, LessonWork)
