"""A reply that the user has edited, in the spelling of its origin."""

from msgspec.structs import replace

from schemalab.conversation.turns import Turn
from schemalab.wire.registry import FORMATS


def reworded(turn: Turn) -> Turn:
    """`turn` has new parts and its old native form. That form takes the new words, or else is given up.

    Some servers refuse a call whose reasoning is missing, so the reasoning and its signature stay where they can.
    """
    native = turn.native
    reword = FORMATS[native.endpoint].reword if native else None
    item = reword(native.items[0], turn) if native and reword and len(native.items) == 1 else None
    return replace(turn, native=replace(native, items=(item,)) if native and item else None)
