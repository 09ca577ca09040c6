"""What a request asked, as far as one prompt with its attachments can hold it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab import wire
from schemalab.compare.cases import Case
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Turn
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.stepper.retry import is_retry_message
from schemalab.wire.shapes import as_object, as_objects, as_text

_CONTENT = " content"  # ends the name of a part that only a turn's native form holds
_DOCUMENT = f"document{_CONTENT}"
_NO_PART_OF_A_QUESTION = ("stream", "stream_options", "user", "metadata", "store", "safety_identifier", "include")


@dataclass(frozen=True)
class Question:
    """The last thing that the user asked. A retry asks nothing new, and neither does a tool's result."""

    before: tuple[Turn, ...]
    messages: tuple[Turn, ...]
    later: tuple[Turn, ...]

    @staticmethod
    def of(task: Task, *, joins: bool) -> "Question":
        """With `joins`, messages that the user sent in a row are one question."""
        turns = task.turns
        asked = [index for index, turn in enumerate(turns) if _asks(turn, task)]
        asked = asked or [index for index, turn in enumerate(turns) if turn.role == "user"][:1]
        if not asked:
            raise SchemaLabError("This request has no message from the user, so there is no prompt to keep.")
        start, end = asked[-1], asked[-1] + 1
        while joins and start - 1 in asked:
            start -= 1
        return Question(turns[:start], turns[start:end], turns[end:])

    @property
    def case(self) -> Case:
        texts = (text for turn in self.messages for text in (*_documents(turn), turn.text) if text)
        case = Case("\n\n".join(texts), attachments=tuple(each for turn in self.messages for each in turn.attachments))
        if not (case.prompt.strip() or case.attachments):
            held = f"only {', '.join(self.lost)}, which a case cannot hold" if self.lost else "nothing"
            raise SchemaLabError(f"The user's message has {held}, so there is no prompt to keep.")
        return case

    @property
    def has_documents(self) -> bool:
        return any(text for turn in self.messages for text in _documents(turn))

    @property
    def lost(self) -> list[str]:
        """Parts of the messages that the case lacks, such as "input_audio content"."""
        return [name for name in self._extras() if name.endswith(_CONTENT)]

    @property
    def lost_options(self) -> list[str]:
        """Of its attachments, such as `citations`."""
        return [name for name in self._extras() if not name.endswith(_CONTENT)]

    def _extras(self) -> list[str]:
        names = (
            name
            for turn in self.messages
            for name in (turn.native.extras if turn.native else ())
            if not name.startswith("cache") and not (name == _DOCUMENT and _has_only_text_documents(turn))
        )
        return list(dict.fromkeys(names))


def other_fields(review: Review) -> list[str]:
    """Those of the body for which a Task has no place, such as `top_p`."""
    spec, body = wire.FORMATS[review.request.endpoint], review.body
    read = replace(wire.read_request(review.request), imported=None)
    written = wire.encode(read, review.target).body
    names = [name for name in body if name not in written and name not in spec.groups]
    for group in spec.groups:
        names += [name for name in as_object(body.get(group)) if name not in as_object(written.get(group))]
    passed_over = (*_NO_PART_OF_A_QUESTION, *(place.rpartition("/")[2] for place in spec.token_limits))
    return [name for name in names if name not in passed_over and body.get(name, True) not in (None, [], {})]


def _asks(turn: Turn, task: Task) -> bool:
    """Where a call carried the answer, a follow-up comes in one turn with that call's result."""
    if turn.role == "user" or (turn.role == "tool" and not task.tools and (turn.text or turn.attachments)):
        return bool(turn.attachments) or not is_retry_message(turn.text)
    return False


def _document_blocks(turn: Turn) -> Iterator[dict[str, Any]]:
    for item in as_objects(list(turn.native.items)) if turn.native else ():
        for block in as_objects(item.get("content")):
            if document := block if block.get("type") == "document" else as_object(block.get("document")):
                yield document


def _documents(turn: Turn) -> Sequence[str]:
    """Those that were given as text, each under its title. They are no attachments, so the prompt takes them."""
    return [
        "\n".join(filter(None, [*(as_text(document.get(key)) for key in ("title", "name", "context")), text]))
        for document in _document_blocks(turn)
        if (text := _text_of(document))
    ]


def _has_only_text_documents(turn: Turn) -> bool:
    """Apart from those that became attachments."""
    unread = sum(not _text_of(document) for document in _document_blocks(turn))
    return unread <= sum(not each.is_image for each in turn.attachments)


def _text_of(document: dict[str, Any]) -> str:
    source = as_object(document.get("source"))
    text = source.get("data") if source.get("type") == "text" else source.get("text", source.get("content"))
    pieces = [as_text(piece.get("text")) for piece in as_objects(text)]
    return as_text(text) or ("\n\n".join(pieces) if all(pieces) else "")
