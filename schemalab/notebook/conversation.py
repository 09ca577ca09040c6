"""Tool-call rounds, one step at a time."""

import dataclasses
import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.client.job import Job
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import ToolChoice
from schemalab.conversation.turns import Call, Turn
from schemalab.conversation.turns import Conversation as Branches
from schemalab.errors import SchemaLabError
from schemalab.notebook import live
from schemalab.notebook.answer import Answer, await_review
from schemalab.notebook.asked import Asked
from schemalab.notebook.attaching import Attach, as_attachments
from schemalab.notebook.inputs import as_editor_text, as_text
from schemalab.notebook.mcp import McpServer, ServerTools
from schemalab.notebook.views import render
from schemalab.session.compose import compose_tools, read_tool_list, with_prompts
from schemalab.session.drafts import Snapshot, ToolsDraft
from schemalab.stepper import loop
from schemalab.stepper.rounds import round_of
from schemalab.stepper.servers import ServerResults
from schemalab.text.plural import count

if TYPE_CHECKING:
    from schemalab.notebook.lab import Lab

_CHOICES = {kind: ToolChoice(kind) for kind in ("auto", "required", "none")}


class Conversation:
    """A prompt and tools, and the `rounds` so far. `Lab.conversation` makes one."""

    def __init__(
        self, lab: "Lab", prompt: str, tools: Any, asked: Asked, system: str, attachments: tuple[Attachment, ...]
    ) -> None:
        self._lab = lab
        self._asked = asked
        listed = tools if isinstance(tools, list | tuple) else [tools]
        servers = [each for each in listed if isinstance(each, McpServer)]
        listed = [each for each in listed if not isinstance(each, McpServer)]
        text = as_editor_text(listed if servers else tools)
        own, _ = read_tool_list(text)  # a fault shows now, not at the first step
        self._servers = ServerTools(servers, (tool.name for tool in own))
        if servers:
            text = as_editor_text([*listed, *self._servers.definitions()])
        self._draft = ToolsDraft(text=text, schema=asked.draft)
        self._checks = asked.checks(listed)
        by_name = {each.__name__: each for each in listed if inspect.isroutine(each)}
        self._turns = with_prompts((), as_text(system), as_text(prompt), attachments, last=False)
        self._rounds: list[Answer] = []
        self._results = ServerResults(by_name, {}, served=self._servers.served())  # of the round that waits

    @property
    def rounds(self) -> list[Answer]:
        """The model's replies so far."""
        return list(self._rounds)

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The calls that wait for a result, each with its `id`, `name` and `arguments`."""
        return [{"id": call.id, "name": call.name, "arguments": call.parsed_arguments()} for call in self._waiting]

    def step(
        self,
        results: Sequence[Any] | None = None,
        *,
        message: str = "",
        attach: Attach = (),
        tool_choice: str | None = None,
    ) -> Answer:
        """Send the next round. If it brings no whole reply, the conversation stays where it was.

        `results` has an entry for each waiting call: text, JSON data, an exception to report a failure, or None to run
        the tool, as a function or on its server. An invalid call is never run: the model is told its fault.
        """
        return self._finish(*self._begin(results, message, tool_choice, attach), live.cell_output())

    def run(self, max_rounds: int = 8) -> Answer:
        """Step until the model calls no tool, a request fails, or `max_rounds` more were sent. Gives the last reply."""
        if max_rounds < 1:
            raise SchemaLabError("max_rounds must be at least 1.")
        for rounds_run in range(1, max_rounds + 1):
            answer = self.step()
            if loop.why_stop(answer.verdict, rounds_run, max_rounds):
                break
        return answer

    def widget(self) -> Any:
        """An ipywidgets stepper for this conversation, with editable results and a Next round button."""
        try:
            from schemalab.notebook.widget import Stepper
        except ImportError:
            raise SchemaLabError("The stepper needs ipywidgets: install it, or Schema Lab's notebook extra.") from None
        return Stepper(self).box

    def __repr__(self) -> str:
        return f"<Conversation: {count(len(self._rounds), 'round')}, {count(len(self._waiting), 'call')} waiting>"

    def _repr_html_(self, with_last_calls: bool = True) -> str:
        reviews = {answer._review.exchange.id: answer._review for answer in self._rounds}
        return render("rounds", turns=self._turns, reviews=reviews, with_last_calls=with_last_calls)

    @property
    def _waiting(self) -> list[Call]:
        round_ = round_of(self._turns)
        return round_.waiting if round_ else []

    def _begin(
        self, results: Sequence[Any] | None, message: str, tool_choice: str | None, attach: Attach = ()
    ) -> tuple[Job, Snapshot]:
        turns = self._next_turns(results, as_text(message or ""), as_attachments(attach))
        choice = None if tool_choice is None else _CHOICES.get(tool_choice, ToolChoice("named", tool_choice))
        draft = replace(self._draft, choice=choice, conversation=Branches((turns,)))
        server = self._lab._server
        return self._lab._start(compose_tools(draft, server, turns).task, self._asked), Snapshot(server, tools=draft)

    def _finish(self, job: Job, snapshot: Snapshot, paint: live.Paint | None) -> Answer:
        review = await_review(job, snapshot, self._asked.written, self._checks, paint)
        answer = Answer(review, self._asked)
        if review.gave_a_turn:
            self._turns = (*review.composed.task.turns, review.turn(self._lab._connection.origin))
            verdicts = {check.call: check.verdict for check in review.for_author.verdict.calls}
            # Calls that came with a refusal were not judged one by one, and must not run.
            verdicts = {call: verdicts.get(call, review.verdict) for call in self._waiting}
            self._results = dataclasses.replace(self._results, verdicts=verdicts, ran={})
            self._rounds.append(answer)
        return answer

    def _next_turns(self, given: Sequence[Any] | None, message: str, files: tuple[Attachment, ...]) -> tuple[Turn, ...]:
        round_, waiting = round_of(self._turns), self._waiting
        if given is not None and not (isinstance(given, list | tuple) and len(given) == len(waiting)):
            raise SchemaLabError(f"results must be a list with one entry for each waiting call: {len(waiting)}.")
        if round_ is None:
            return (*self._turns, Turn.say("user", message, files)) if message or files else self._turns
        self._results = dataclasses.replace(self._results, served=self._servers.served())
        results = self._results.overridden(dict(zip(waiting, given or (), strict=False)))
        if lacking := loop.why_not_ready(round_, results, message, files):
            raise SchemaLabError(lacking)
        return loop.turns_after(round_, results, message, files)
