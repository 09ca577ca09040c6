from typing import Any

from schemalab.conversation.turns import Turn
from schemalab.wire.shapes import as_objects


def reword(message: dict[str, Any], turn: Turn) -> dict[str, Any] | None:
    arguments = [call.parsed_arguments() for call in turn.calls]
    if None in arguments:
        return None
    blocks = [block for block in as_objects(message.get("content")) if block.get("type") != "text"]
    places = [index for index, block in enumerate(blocks) if block.get("type") == "tool_use"]
    for index, given in zip(places, arguments, strict=False):
        blocks[index] = blocks[index] | {"input": given}
    if turn.text.strip():
        blocks.insert(places[0] if places else len(blocks), {"type": "text", "text": turn.text})
    return message | {"content": blocks}
