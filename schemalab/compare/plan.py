"""What a comparison will send, known in full before anything is sent."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from typing import Literal, NamedTuple

from msgspec.structs import replace

from schemalab import limits, pricing, wire
from schemalab.client.job import Client
from schemalab.compare.cases import Case
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output, Task, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.doctor.body import diagnose_settings
from schemalab.doctor.helpers import as_sent
from schemalab.errors import SchemaLabError
from schemalab.providers import GENERIC, Target
from schemalab.schema.recognise import why_no_schema
from schemalab.schema.validation import Validator
from schemalab.session.compose import prompts_of, with_prompts
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.text.plural import count
from schemalab.verdict import Check

Mode = Literal["prompt", "json_object", "json_schema", "tool", "tools"]
MODES: dict[Mode, str] = {  # the ways to ask for an answer that fits a schema
    "prompt": "Prompt only",
    "json_object": "JSON object",
    "json_schema": "JSON schema",
    "tool": "Forced tool",
}
WITH_TOOLS: Mode = "tools"  # the one mode of a task that has tools: it is sent as it stands
USUAL_MODES = ("prompt", "json_object", "json_schema")
INSTRUCTION = "Answer with JSON that matches this JSON Schema, and nothing else:"


class Cell(NamedTuple):
    """Its fields are the columns that name a row of results."""

    connection: str
    model: str
    endpoint: Endpoint
    mode: Mode

    @property
    def mode_sent(self) -> Mode:
        """A format with no JSON mode gets the very request of "prompt"."""
        return "prompt" if self.mode == "json_object" and not _has_json_mode(self.endpoint) else self.mode

    @property
    def title(self) -> str:
        title = MODES.get(self.mode_sent, "Tool calls")
        return title if self.mode_sent == self.mode else f"{title} (no JSON mode)"

    def __str__(self) -> str:
        return f"{self.title} · {self.endpoint} · {self.model} · {self.connection}"


class Candidate(NamedTuple):
    """A model on one endpoint."""

    client: Client
    target: Target


class Slot(NamedTuple):
    """One request of a plan. `case` is an index, and `repeat` counts from 1."""

    cell: Cell
    case: int
    repeat: int


class Omission(NamedTuple):
    """A case that is not sent in a cell. Without its attachment it would be another question, and count as wrong."""

    cell: Cell
    case: int
    refusal: str  # such as "a.pdf (ollama takes no PDF)"

    def __str__(self) -> str:
        return f"Case {self.case + 1} is not sent, since it would leave behind {self.refusal}."


@dataclass(frozen=True)
class Plan:
    """`task` holds the schema that every answer is judged by, whatever its mode sends."""

    task: Task
    cases: Sequence[Case]
    cells: dict[Cell, Candidate]
    repeats: int
    checks: Mapping[str, Check] = field(default_factory=dict)  # a Python caller's own, beside the schema
    written: Document | None = None  # what the schema was read from: code goes through each target's SDK helper

    @staticmethod
    def of(
        task: Task,
        cases: Sequence[Case],
        candidates: Sequence[Candidate],
        modes: Sequence[str],
        repeats: int,
        written: Document | None = None,
    ) -> "Plan":
        if unknown := [mode for mode in modes if mode not in MODES]:
            raise SchemaLabError(f"Unknown mode {unknown[0]!r}; choose from {', '.join(MODES)}.")
        modes_sent = [WITH_TOOLS] if task.tools else [mode for mode in MODES if mode in modes]
        if not (cases and candidates and modes_sent and isinstance(repeats, int) and repeats >= 1):
            raise SchemaLabError("A comparison needs at least one prompt, model, endpoint, mode and repeat.")
        _check_judgeable(task)
        servers = {(client.connection.name, client.connection.origin) for client, _ in candidates}
        namesakes = Counter(name for name, _ in servers)
        cells = {}
        for candidate, mode in product(candidates, modes_sent):
            connection, target = candidate.client.connection, candidate.target
            name = connection.name if namesakes[connection.name] == 1 else connection.origin
            cells[Cell(name, target.model, target.endpoint, mode)] = candidate
        plan = Plan(task, cases, cells, repeats, written=written)
        if not plan.requests:
            raise SchemaLabError(f"There is nothing to send. {plan.omissions[0]}")
        plan._check_bounds()
        plan._check_extra()
        return plan

    def _check_extra(self) -> None:
        """An extra field has the last word, so it could have answers reported under the wrong model or case."""
        extra, marker = self.task.settings.extra, "a prompt that no extra field holds"
        marked = dataclasses.replace(self, cases=[Case(marker)])
        for cell in self.cells if extra else ():
            if (model := wire.model_of(self.encode(cell).request)) != cell.model and model in extra.values():
                raise SchemaLabError(f"An extra field would send the requests for {cell.model} to {model}. Remove it.")
            if marker.encode() not in wire.serialise(marked.encode(cell).request.body):
                raise SchemaLabError("An extra field would take the place of every case's prompt. Remove it.")

    def _check_bounds(self) -> None:
        """A host refuses the whole comparison now, rather than a part of it later."""
        gates = {cell: client.gate for cell, (client, _) in self.cells.items() if client.gate}
        longest = max(range(len(self.cases)), key=lambda index: self.cases[index].size)
        omitted = sum(each.cell in gates for each in self.omissions)
        for cell, gate in gates.items():
            gate.require((len(gates) * len(self.cases) - omitted) * self.repeats)
            gate.check(self.encode(cell, longest).request)

    @cached_property
    def omissions(self) -> list[Omission]:
        if len(self.cells) * len(self.cases) > limits.BATCH_REQUESTS:
            return []  # such a grid is refused, and must be refused quickly
        earlier = with_prompts(self.task.turns, "", "", (), last=True)
        shared = [attachment for turn in earlier for attachment in turn.attachments]
        found = []
        for (index, case), cell in product(enumerate(self.cases), self.cells):
            refusal = wire.FORMATS[cell.endpoint].attaching.refusal
            if refused := next(
                filter(None, (refusal(each, cell.endpoint) for each in (*shared, *case.attachments))), ""
            ):
                found.append(Omission(cell, index, refused))
        return found

    @cached_property
    def _sent(self) -> list[tuple[Cell, int]]:
        """One round."""
        omitted = {(cell, case) for cell, case, _ in self.omissions}
        return [
            (cell, case) for case, cell in product(range(len(self.cases)), self.cells) if (cell, case) not in omitted
        ]

    @property
    def requests(self) -> int:
        return (len(self.cells) * len(self.cases) - len(self.omissions)) * self.repeats

    def slots(self) -> Iterator[Slot]:
        """Round by round, so that a comparison that is stopped has sampled its cells evenly."""
        for repeat, (cell, case) in product(range(1, self.repeats + 1), self._sent):
            yield Slot(cell, case, repeat)

    def task_for(self, mode: Mode, case: int = 0) -> Task:
        """The modes with no field for a schema get it in the system prompt."""
        task, output = self.task, self.task.output
        system = prompts_of(task.turns, last=True)[0]
        if mode in ("prompt", "json_object"):
            system = f"{system}\n\n{INSTRUCTION}\n{jsontext.compact(output.schema)}".removeprefix("\n\n")
            task = replace(task, output=Output("text" if mode == "prompt" else mode))
        elif mode == "tool":
            tool = Tool(output.name, "Give the final answer.", output.schema, output.strict or None)
            task = replace(task, output=Output(), tools=(tool,), tool_choice=ToolChoice("named", tool.name))
        turns = with_prompts(task.turns, system, self.cases[case].prompt, self.cases[case].attachments, last=True)
        return replace(task, turns=turns)

    def encode(self, cell: Cell, case: int = 0) -> wire.Encoded:
        client, target = self.cells[cell]
        written = self.written if cell.mode in ("json_schema", "tool", WITH_TOOLS) else None
        task = as_sent(self.task, written, target, "tool" if cell.mode == "tool" else "output")
        sent = dataclasses.replace(self, task=task).task_for(cell.mode, case)
        return wire.encode(sent, target, client.connection.origin)

    def estimate(self) -> pricing.Estimate | None:
        """None where no model has a known price."""
        return pricing.estimate(
            pricing.Planned(self.cells[cell].client.connection, self.encode(cell, case).request, self.repeats)
            for cell, case in self._sent
        )

    def announcement(self) -> str:
        """What is about to be sent, where, and what it may cost."""
        origins = ", ".join(dict.fromkeys(client.connection.origin for client, _ in self.cells.values()))
        sending = f"Sending {count(self.requests, 'request')} to {origins}."
        return f"{sending} {self.estimate() or ''}".strip()

    def departures(self) -> list[str]:
        """Where a target gets other than what was asked: a case is omitted, or a field or some reasoning is lost."""
        encoded = ((cell, self.encode(cell, case)) for cell, case in self._sent)
        lost = (
            f"Left behind for {cell.model} on {cell.endpoint}: {part}."
            for cell, each in encoded
            for part in each.left_behind
        )
        nearest = (wire.reasoning_remark(self.task.settings, target) for _, target in self.cells.values())
        return list(dict.fromkeys([*map(str, self.omissions), *lost, *filter(None, nearest)]))

    def warnings(self) -> list[str]:
        refused = (f"Likely to be rejected in {cell}: {why}" for cell, why in self.expected_rejections().items())
        return [*self.departures(), *refused]

    def expected_rejections(self) -> dict[Cell, str]:
        """The cells whose endpoint or mode the doctor expects to be refused, and why. They are still sent."""
        tasks = {mode: self.task_for(mode) for mode in {cell.mode for cell in self.cells}}
        return {
            cell: finding.message
            for cell, candidate in self.cells.items()
            for finding in diagnose_settings(tasks[cell.mode], candidate.target)
            if finding.effect == "rejected"
        }


@cache
def _has_json_mode(endpoint: Endpoint) -> bool:
    turns, target = (Turn.say("user", "Hello"),), Target(GENERIC, "model", endpoint)
    return wire.encode(Task(turns, Output("json_object")), target).body != wire.encode(Task(turns), target).body


def _check_judgeable(task: Task) -> None:
    """No request is spent on a schema that can judge no answer."""
    if task.output.mode == "json_schema" or not task.tools:
        if reason := why_no_schema(task.output.schema):
            raise reason
        Validator(task.output.schema)
