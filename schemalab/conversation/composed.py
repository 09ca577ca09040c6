"""A task, with the texts that it was written in."""

from dataclasses import dataclass

from schemalab.conversation.task import Task
from schemalab.text.document import Document


@dataclass(frozen=True)
class Composed:
    """`schema` and `tools` are the documents that the task's were read from; they give problems their lines."""

    task: Task
    schema: Document | None = None
    tools: Document | None = None
    left_behind: tuple[str, ...] = ()
    answer_is_a_call: bool = False  # its one tool is only a way to ask for an answer
