"""A reply event by event: what each meant, the phases and gaps, and the answer at any moment."""

from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import pairwise

from schemalab import wire
from schemalab.conversation.exchange import Exchange
from schemalab.conversation.reply import Event
from schemalab.conversation.task import Task
from schemalab.schema.onset import first_fault
from schemalab.text import jsontext

_SHORTEST_GAP = 0.1


@dataclass
class Phase:
    """Reasoning, text, a refusal or one call. `steps[n]` is the event that brought it to `lengths[n]` characters."""

    label: str
    tool: str | None = None
    steps: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    pieces: list[str] = field(default_factory=list)

    def text_at(self, step: int) -> str:
        return jsontext.mend("".join(self.pieces[: bisect_left(self.steps, step + 1)]))


class Timeline:
    """Steps count from 0. It can be fed a running exchange again and again, and reads each chunk once."""

    def __init__(self) -> None:
        self._decoder = wire.Decoder(keep_steps=True)
        self._chunks_read = 0
        self._steps_read = 0
        self._closed = False
        self._phases: dict[str | int, Phase] = {}

    @staticmethod
    def of_body(body: bytes) -> "Timeline":
        timeline = Timeline()
        timeline._decoder = wire.decode_body(body, keep_steps=True)
        return timeline._place_new_steps()

    def update(self, exchange: Exchange) -> "Timeline":
        self._decoder.expected = exchange.endpoint
        for chunk in exchange.chunks[self._chunks_read :]:
            self._decoder.feed(chunk.data, chunk.seconds)
            self._chunks_read += 1
        if exchange.ending != "running" and not self._closed:
            self._closed = True
            self._decoder.close(exchange.status, whole=exchange.ending == "complete")
        return self._place_new_steps()

    def _place_new_steps(self) -> "Timeline":
        for index in range(self._steps_read, len(self.steps)):
            for event in self.steps[index].events:
                self._place(index, event)
        self._steps_read = len(self.steps)
        return self

    def _place(self, step: int, event: Event) -> None:
        if event.kind == "call":
            phase = self._phases[event.call] = Phase(f"call {event.call + 1}: {event.text}", event.text)
        elif event.kind == "arguments":
            phase = self._phases[event.call]
        elif event.kind in ("text", "commentary", "reasoning", "refusal"):
            phase = self._phases.setdefault(event.kind, Phase(event.kind))
        else:
            return
        piece = "" if event.kind == "call" else event.text
        phase.lengths.append((phase.lengths[-1] if phase.lengths else 0) + len(piece))
        phase.steps.append(step)
        phase.pieces.append(piece)

    @property
    def steps(self) -> list[wire.Step]:
        return self._decoder.steps

    @property
    def endpoint(self) -> str | None:
        return self._decoder.endpoint

    @property
    def phases(self) -> list[Phase]:
        return list(self._phases.values())

    @property
    def first_delta(self) -> float | None:
        return self._decoder.first_delta

    def gaps(self, most: int = 5) -> list[tuple[float, float]]:
        """The longest silences between events, of those far longer than is usual in this stream."""
        pauses = sorted((b.seconds - a.seconds, a.seconds) for a, b in pairwise(self.steps))
        threshold = max(_SHORTEST_GAP, 4 * pauses[(len(pauses) - 1) // 2][0]) if len(pauses) > 1 else _SHORTEST_GAP
        return sorted((start, start + length) for length, start in pauses[-most:] if length >= threshold)

    def first_invalid(self, task: Task) -> tuple[int, str] | None:
        """The step at which the answer, or a call's arguments, first broke its schema; and how."""
        schemas = {tool.name: tool.parameters or True for tool in task.tools}
        output = task.output
        expected = {"text": None, "json_object": {"type": "object"}, "json_schema": output.schema}[output.mode]
        found = []
        for phase in self.phases:
            if phase.tool is not None:
                schema = schemas.get(phase.tool, expected or True)
            else:  # text beside calls is a preamble, not the answer
                is_answer = phase.label == "text" and all(other.tool is None for other in self.phases)
                schema = expected if is_answer else None
            if schema is not None and (fault := first_fault(schema, "".join(phase.pieces))):
                found.append((phase.steps[min(bisect_left(phase.lengths, fault[0]), len(phase.steps) - 1)], fault[1]))
        return min(found, default=None)


def describe_step(step: wire.Step) -> str:
    return jsontext.mend("; ".join(map(_describe, step.events))) or "no content"


def _describe(event: Event) -> str:
    match event.kind:
        case "call":
            return f"call {event.call + 1} opens: {event.text}"
        case "arguments":
            return f"call {event.call + 1} arguments {jsontext.excerpt(event.text)}"
        case "text" | "commentary" | "reasoning" | "refusal":
            return f"{event.kind} {jsontext.excerpt(event.text)}"
        case "choice":
            return f"choice {event.call + 1} {jsontext.excerpt(event.text)}"
        case "done":
            return "end of stream"
    return f"{event.kind}: {event.text[:300]}"
