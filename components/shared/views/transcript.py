"""A conversation's turns, for reading."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from components.shared.views.basics import NOTHING, clip, fold, join, tag
from components.shared.views.thumbnails import thumbnails
from schemalab.conversation.turns import Call, Result, Turn
from schemalab.session.drafts import OWN_TEXT
from schemalab.stepper.retry import is_retry_message
from schemalab.text.plural import count

_IN_VIEW = 400  # characters of one entry; the rest is folded
_MOST = 4000  # the editor shows all
_SPEAKERS = {"system": "System", "user": "You", "tool": "You", "assistant": "Model"}
_ENTRY = Markup(
    '<div class="entry {role}" data-turn="{turn}" data-part="{part}"><div class="who">{who}</div><div>{said}</div>'
    '<button aria-label="Edit {name}">Edit</button></div>'
)


def transcript(turns: Sequence[Turn]) -> Markup:
    """An entry for each text, call and result, which names its place by the turn's index and the part's."""
    entries, round_, tools = [], 0, {}
    for index, turn in enumerate(turns):
        if turn.role == "assistant":
            round_, tools = round_ + 1, {call.id: call.name for call in turn.calls}
            entries.append(Markup('<div class="round quiet">Round {}</div>').format(round_))
        for part, who, name, said in _entries(turn, tools):
            name += f" in round {round_}" if round_ else ""
            entries.append(_ENTRY.format(role=turn.role, turn=index, part=part, who=who, said=said, name=name))
    return join(entries)


def _entries(turn: Turn, tools: dict[str, str]) -> Iterator[tuple[int, str, str, Markup]]:
    """The part, who speaks, a name for the entry, and what is said. `tools` has the last calls' names, by id."""
    marks = tag("edited", "warn") if turn.edited else _retry_mark(turn.text)
    for index, part in enumerate(turn.parts):
        if isinstance(part, Result):
            tool = tools.get(part.call_id, part.call_id)
            said = _titled(
                tool, join([tag("failed", "bad") if part.failed else "", _retry_mark(part.content)]), part.content
            )
            yield index, "Result", f"what {tool} returned", said + thumbnails(part.attachments)
    if turn.text or turn.attachments or not (turn.calls or turn.results):
        name = {"system": "the system message", "assistant": "the model's text"}.get(turn.role, "your message")
        yield (
            OWN_TEXT,
            _SPEAKERS[turn.role],
            name,
            join([marks, _text(turn.text, "words"), thumbnails(turn.attachments)]),
        )
    for index, part in enumerate(turn.parts):
        if isinstance(part, Call):
            yield index, "Call", f"the call of {part.name}", _titled(part.name, marks, part.arguments)


def _retry_mark(text: str) -> Markup:
    return tag("retry", "info") if is_retry_message(text) else NOTHING


def _titled(tool: str, marks: Markup, text: str) -> Markup:
    return Markup("<b>{}</b> {} {}").format(clip(tool, 100), marks, _text(text, "words data"))


def _text(text: str, style: str) -> Markup:
    if not text:
        return Markup('<span class="quiet">no text</span>')
    span = Markup('<span class="{}">{}</span>')
    rest = text[_IN_VIEW:]
    more = fold(count(len(rest), "more character"), span.format(style, clip(rest, _MOST))) if rest else NOTHING
    return span.format(style, text[:_IN_VIEW]) + more
