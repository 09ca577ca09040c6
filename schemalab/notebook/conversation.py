"""Tool-call rounds, one step at a time."""

import inspect
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from schemalab.client.job import Job, assistant_turn
from schemalab.conversation.task import ToolChoice
from schemalab.conversation.turns import Conversation as Branches
from schemalab.conversation.turns import Result, Turn
from schemalab.errors import SchemaLabError
from schemalab.notebook import functions, live
from schemalab.notebook.answer import Answer, await_review
from schemalab.notebook.inputs import as_editor_text, as_schema_draft, as_text
from schemalab.notebook.validation import describe_fault
from schemalab.notebook.views import render
from schemalab.session.compose import compose_tools, read_tool_list, with_prompts
from schemalab.session.drafts import Snapshot, ToolsDraft
from schemalab.text import jsontext
from schemalab.verdict import CallCheck

if TYPE_CHECKING:
    from schemalab.notebook.lab import Lab

_CHOICES = {kind: ToolChoice(kind) for kind in ("auto", "required", "none")}


class Conversation:
    """A prompt and tools, and the `rounds` so far. `Lab.conversation` makes one."""

    def __init__(self, lab: "Lab", prompt: str, tools: Any, schema: Any, system: str, strict: bool) -> None:
        self._lab = lab
        self._schema = schema
        self._draft = ToolsDraft(text=as_editor_text(tools), schema=as_schema_draft(schema, strict))
        read_tool_list(self._draft.text)  # a fault shows now, not at the first step
        listed = tools if isinstance(tools, list | tuple) else [tools]
        self._functions = {each.__name__: each for each in listed if inspect.isroutine(each)}
        self._turns = with_prompts((), as_text(system), as_text(prompt), last=False)
        self._rounds: list[Answer] = []
        self._ran: dict[int, Result] = {}  # kept until the round is answered, so that no function runs twice

    @property
    def rounds(self) -> list[Answer]:
        """The model's replies so far."""
        return list(self._rounds)

    @property
    def calls(self) -> list[dict[str, Any]]:
        """The calls that wait for a result, each with its `id`, `name` and `arguments`."""
        calls = (check.call for check in self._waiting)
        return [{"id": call.id, "name": call.name, "arguments": call.parsed_arguments()} for call in calls]

    def step(
        self, results: Sequence[Any] | None = None, *, message: str = "", tool_choice: str | None = None
    ) -> Answer:
        """Send the next round. If it brings no whole reply, the conversation stays where it was.

        `results` has an entry for each waiting call: text, JSON data, an exception to report a failure, or None to run
        the tool's function. An invalid call is never run: the model is told its fault.
        """
        return self._finish(*self._begin(results, message, tool_choice), live.cell_output())

    def run(self, max_rounds: int = 8) -> Answer:
        """Step until the model calls no tool, a request fails, or `max_rounds` more were sent. Gives the last reply."""
        if max_rounds < 1:
            raise SchemaLabError("max_rounds must be at least 1.")
        for _ in range(max_rounds):
            answer = self.step()
            if answer not in self._rounds or not self._waiting:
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
        return f"<Conversation: {len(self._rounds)} rounds, {len(self._waiting)} calls waiting>"

    def _repr_html_(self, with_last_calls: bool = True) -> str:
        reviews = {answer._review.exchange.id: answer._review for answer in self._rounds}
        return render("rounds", turns=self._turns, reviews=reviews, with_last_calls=with_last_calls)

    @property
    def _waiting(self) -> tuple[CallCheck, ...]:
        return self._rounds[-1].verdict.calls if self._rounds else ()

    def _begin(self, results: Sequence[Any] | None, message: str, tool_choice: str | None) -> tuple[Job, Snapshot]:
        turns = (*self._turns, *self._result_turns(results), *([Turn.say("user", as_text(message))] if message else []))
        if self._rounds and not self._waiting and not message:
            raise SchemaLabError("The model has answered and waits for you. Add a message to go on.")
        choice = None if tool_choice is None else _CHOICES.get(tool_choice, ToolChoice("named", tool_choice))
        draft = replace(self._draft, choice=choice, conversation=Branches((turns,)))
        server = self._lab._server
        return self._lab._start(compose_tools(draft, server, turns).task), Snapshot(server, tools=draft)

    def _finish(self, job: Job, snapshot: Snapshot, paint: live.Paint | None) -> Answer:
        review = await_review(job, snapshot, paint)
        answer = Answer(review, self._schema)
        if review.gave_a_turn:
            turn = assistant_turn(review.exchange, review.reply, self._lab._connection.origin, review.target.model)
            self._turns, self._ran = (*review.composed.task.turns, turn), {}
            self._rounds.append(answer)
        return answer

    def _result_turns(self, given: Sequence[Any] | None) -> list[Turn]:
        """A call that carries the schema's answer waits for nothing, but a server wants a result for it too."""
        waiting = self._waiting
        given = [None] * len(waiting) if given is None else given
        if not isinstance(given, list | tuple) or len(given) != len(waiting):
            raise SchemaLabError(f"results must be a list with one entry for each waiting call: {len(waiting)}.")
        for check, value in zip(waiting, given, strict=True):
            if value is None and check.verdict.valid and check.call.name not in self._functions:
                raise SchemaLabError(f"{check.call.name} has no function to run, so it needs a result.")
        own = iter([self._result(index, value) for index, value in enumerate(given)])
        asked = [check.call for check in waiting]
        results = [next(own) if call in asked else Result(call.id, "Received.") for call in self._turns[-1].calls]
        return [Turn("tool", tuple(results))] if results else []

    def _result(self, index: int, value: Any = None) -> Result:
        call, verdict = self._waiting[index].call, self._waiting[index].verdict
        if isinstance(value, Exception):
            return Result(call.id, jsontext.compact({"error": str(value)}), failed=True)
        if value is not None:
            return Result(call.id, _as_content(value))
        if not verdict.valid:
            return self._result(index, ValueError(f"Invalid call. {describe_fault(verdict)}"))
        if index not in self._ran:
            self._ran[index] = Result(call.id, _as_content(functions.invoke(self._functions[call.name], verdict.value)))
        return self._ran[index]


def _as_content(value: Any) -> str:
    if isinstance(value, str):
        return value
    try:
        return jsontext.compact(value)
    except (TypeError, ValueError):
        return jsontext.compact(functions.plain(value))
