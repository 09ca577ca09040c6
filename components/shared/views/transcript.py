"""A conversation's turns, compactly."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from components.shared.views.basics import box, clip, fold, table
from schemalab.conversation.turns import Turn

_MOST_ROWS = 200
_WIDTH = 600


def transcript(turns: Sequence[Turn], title: str) -> Markup:
    return fold(title, box(table(["Turn", "Content"], list(_rows(turns))[-_MOST_ROWS:])))


def _rows(turns: Sequence[Turn]) -> Iterator[tuple[str, Markup | str]]:
    rounds = 0
    for turn in turns:
        rounds += turn.role == "assistant"
        speaker = f"round\u00a0{rounds}" if turn.role == "assistant" else "user" if turn.role == "tool" else turn.role
        for result in turn.results:
            yield (
                "failure" if result.failed else "result",
                Markup("<code>{}</code>").format(clip(result.content, _WIDTH)),
            )
        if turn.text:
            yield speaker, clip(turn.text, _WIDTH)
        for call in turn.calls:
            yield speaker, Markup("<code>{}({})</code>").format(call.name, clip(call.arguments, _WIDTH))
