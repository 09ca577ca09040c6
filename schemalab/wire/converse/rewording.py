from typing import Any

from schemalab.conversation.turns import Turn
from schemalab.wire.converse.request import is_own_call
from schemalab.wire.shapes import as_object, as_objects


def reword(message: dict[str, Any], turn: Turn) -> dict[str, Any] | None:
    arguments = [call.parsed_arguments() for call in turn.calls]
    if None in arguments:
        return None
    blocks = [block for block in as_objects(message.get("content")) if not block.keys() & {"text", "citationsContent"}]
    places = [index for index, block in enumerate(blocks) if is_own_call(as_object(block.get("toolUse")))]
    for index, given in zip(places, arguments, strict=False):
        blocks[index] = {"toolUse": blocks[index]["toolUse"] | {"input": given}}
    if turn.text.strip():
        blocks.insert(places[0] if places else len(blocks), {"text": turn.text})
    return message | {"content": blocks}
