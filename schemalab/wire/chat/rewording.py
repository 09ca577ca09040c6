from typing import Any

from schemalab.conversation.turns import Turn
from schemalab.wire.shapes import as_object, as_objects


def reword(message: dict[str, Any], turn: Turn) -> dict[str, Any]:
    calls = [
        entry | {"function": as_object(entry.get("function")) | {"arguments": call.arguments}}
        for entry, call in zip(as_objects(message.get("tool_calls")), turn.calls, strict=False)
    ]
    kept = {name: value for name, value in message.items() if name != "refusal"}
    return kept | {"content": turn.text or None} | ({"tool_calls": calls} if calls else {})
