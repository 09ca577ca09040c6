"""The ipywidgets stepper."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
from msgspec.structs import replace

from schemalab.client.job import Job
from schemalab.conversation.turns import Call
from schemalab.errors import SchemaLabError
from schemalab.notebook.conversation import Conversation
from schemalab.notebook.views import render
from schemalab.session.drafts import Snapshot
from schemalab.verdict import CallCheck

_WIDE = {"width": "98%"}


class Stepper:
    """A reply is awaited on a thread of its own, so that the kernel is free to hear Stop."""

    def __init__(self, conversation: Conversation) -> None:
        self._conversation = conversation
        self._job: Job | None = None
        self._rounds, self._status, self._cards = widgets.HTML(), widgets.HTML(), widgets.VBox()
        self._message = widgets.Text(placeholder="Add a message (optional)", layout=_WIDE)
        self._next = self._button("Next round", self._send, button_style="primary")
        self._stop = self._button("Stop", lambda: self._job.stop() if self._job else None, disabled=True)
        buttons = widgets.HBox([self._next, self._stop])
        self.box = widgets.VBox([self._rounds, self._cards, self._status, self._message, buttons])
        self._draw()

    def _draw(self) -> None:
        self._shown = len(self._conversation.rounds)
        self._fields: list[tuple[Any, Any]] = []
        self._rounds.value = self._conversation._repr_html_(with_last_calls=False)
        self._cards.children = [self._card(*numbered) for numbered in enumerate(self._conversation._waiting)]

    def _card(self, index: int, call: Call) -> Any:
        results = self._conversation._results
        check, can_run = CallCheck(call, results.verdicts[call]), results.can_run(call)
        what, verb = (
            ("it on its server", "Run on server") if call.name in results.served else ("the function", "Run function")
        )
        default = f"run {what}" if can_run else "" if check.verdict.valid else "tell the model its fault"
        text = widgets.Textarea(placeholder=f"Result, or empty to {default}" if default else "Result", layout=_WIDE)
        failed = widgets.Checkbox(description="Send as a failure", indent=False)
        self._fields.append((text, failed))
        run = [self._button(verb, partial(self._fill, index, call))] if can_run else []
        return widgets.VBox([widgets.HTML(render("call", check=check)), text, widgets.HBox([*run, failed])])

    def _button(self, label: str, action: Callable[[], object], **options: Any) -> Any:
        def click(_: object) -> None:
            try:
                action()
            except Exception as error:  # raised from a callback, it would only reach Jupyter's log
                text = str(error) if isinstance(error, SchemaLabError) else f"{type(error).__name__}: {error}"
                self._status.value = render("note", text=text, tone="bad")

        button = widgets.Button(description=label, **options)
        button.on_click(click)
        return button

    def _catch_up(self) -> None:
        if self._shown != len(self._conversation.rounds):
            self._draw()
            raise SchemaLabError("The conversation went on in another cell. This is where it stands now.")

    def _fill(self, index: int, call: Call) -> None:
        self._catch_up()
        result, (text, failed) = self._conversation._results.result(call), self._fields[index]
        text.value, failed.value = result.content, result.failed

    def _send(self) -> None:
        if self._job:
            return
        self._catch_up()
        cards = zip(self._conversation._waiting, self._fields, strict=True)
        results = [self._given(call, text.value, failed.value) for call, (text, failed) in cards]
        job, snapshot = self._conversation._begin(results, self._message.value, None)
        self._set_job(job)
        threading.Thread(target=self._receive, args=(job, snapshot), name="schemalab-stepper", daemon=True).start()

    def _given(self, call: Call, text: str, failed: bool) -> object:
        """An edit of what a server gave keeps its images."""
        results = self._conversation._results
        if call.name in results.served and call in results.ran:
            return replace(results.ran[call], content=text, failed=failed)
        return RuntimeError(text or "The tool failed.") if failed else text or None

    def _receive(self, job: Job, snapshot: Snapshot) -> None:
        try:
            answer = self._conversation._finish(job, snapshot, partial(setattr, self._status, "value"))
            if answer in self._conversation.rounds:
                self._message.value = self._status.value = ""
                self._draw()
            else:
                self._status.value = answer._repr_html_()
        finally:
            self._set_job(None)

    def _set_job(self, job: Job | None) -> None:
        self._job, self._next.disabled, self._stop.disabled = job, job is not None, job is None
