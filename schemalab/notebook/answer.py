"""One request, and what came of it."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from schemalab.client.job import Job
from schemalab.conversation.turns import Turn
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.importers.sources.python.live import is_type
from schemalab.notebook.asked import Asked
from schemalab.notebook.attaching import Attach, as_attachments
from schemalab.notebook.checks import parse_as
from schemalab.notebook.inputs import as_text
from schemalab.notebook.live import Paint, follow
from schemalab.notebook.validation import Verdict
from schemalab.notebook.views import render
from schemalab.session import retrying
from schemalab.session.diagnosis import explain_rejection
from schemalab.session.drafts import Snapshot
from schemalab.session.runs import Run
from schemalab.stepper import loop
from schemalab.stepper.results import TypedResults
from schemalab.stepper.retry import turns_after_retry
from schemalab.stepper.rounds import Round, round_count
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.verdict import Check


class Choice(NamedTuple):
    text: str
    value: Any
    verdict: Verdict


class Sender(NamedTuple):
    """How an answer's conversation goes on."""

    origin: str  # of the server that gave it
    send: Callable[[tuple[Turn, ...]], "Answer"]


class Answer:
    """A reply and its verdict. A rejection or an invalid answer is an Answer too: look at `verdict`."""

    def __init__(self, review: Review, asked: Asked, sender: Sender | None = None) -> None:
        reply = review.for_author.reply.as_json()
        self._review = review
        self._sender = sender
        self._schema = asked.given
        self.helper = asked.helper(review.target)
        self.verdict = Verdict(**vars(review.verdict))
        self.value: Any = asked.meant_by(review.for_author.verdict.value)
        self.text: str = reply["text"]
        self.reasoning: str = reply["reasoning"]
        self.calls: list[dict[str, Any]] = reply["calls"]
        self.usage: dict[str, int | None] | None = reply["usage"]
        self.choices: list[Choice] = [
            Choice(said.text, asked.meant_by(judged.value), Verdict(**vars(shown)))
            for (said, judged), (_, shown) in zip(review.for_author.choices, review.choices, strict=True)
        ]
        self.request: dict[str, Any] = review.body
        self.simulated = review.exchange.simulated

    @property
    def cost(self) -> float | None:
        """In dollars, as the server reports it or at list prices. None where it is not known."""
        return known.dollars if (known := self._review.cost()) else None

    @cached_property
    def findings(self) -> list[Finding]:
        """What the doctor says of the request. After a rejection, the likeliest cause comes first."""
        return explain_rejection(self._review).explanation.findings

    def parse(self) -> Any:
        """The valid answer, as an instance if the schema was a class or a hint. Any other raises SchemaLabError."""
        if self.verdict.kind != "valid":
            raise SchemaLabError(f"No valid JSON answer: {self.verdict.title}. {self.verdict.fault}".strip())
        return parse_as(self._schema, self.value) if is_type(self._schema) else self.value

    @cached_property
    def retry_message(self) -> str:
        """What `retry` tells the model. It is empty unless JSON was asked for, and the answer is at fault."""
        return retrying.message_for(self._review.for_author)

    def retry(self) -> "Answer":
        """Send the answer back with its faults, once, and give the next."""
        if not self.retry_message:
            raise SchemaLabError(f"There is no fault to send back: {self.verdict.title}. {self.verdict.fault}".strip())
        round_, sender = self._going_on()
        return sender.send(turns_after_retry(round_, self.retry_message))

    def follow_up(self, message: str, *, attach: Attach = ()) -> "Answer":
        """Send the conversation so far and one more message, under the same schema. This answer stays as it is."""
        round_, sender = self._going_on()
        said = as_text(message), as_attachments(attach)
        if round_.waiting:
            raise SchemaLabError("The model called a tool. Use `Lab.conversation` to give it results.")
        if lacking := loop.why_not_ready(round_, TypedResults({}), *said):
            raise SchemaLabError(lacking)
        return sender.send(loop.turns_after(round_, TypedResults({}), *said))

    def _going_on(self) -> tuple[Round, Sender]:
        review, sender = self._review, self._sender
        if sender is None:
            raise SchemaLabError("This answer is a round of a conversation. Go on with its `step(message=...)`.")
        if not review.gave_a_turn:
            raise SchemaLabError(f"There is no whole answer to go on from: {self.verdict.title}. Ask again.")
        sent = review.composed.task.turns
        return Round(round_count(sent) + 1, sent, review.turn(sender.origin), ()), sender

    def __repr__(self) -> str:
        label = " (simulated)" if self.simulated else ""
        return f"<Answer{label} {self.verdict.kind}: {jsontext.excerpt(self._review.answer_text, 200)}>"

    def _repr_html_(self) -> str:
        refused = self.verdict.kind == "rejected" and [each for each in self.findings if each.effect == "rejected"]
        causes = render("findings", found=refused, target=self._review.target) if refused else ""
        return render("answer", review=self._review) + causes


def await_review(
    job: Job, snapshot: Snapshot, schema: Document | None, checks: Mapping[str, Check], paint: Paint | None
) -> Review:
    """Streams the reply into `paint`, and leaves one line there: the Answer draws the rest.

    `schema` gives problems their lines. The snapshot holds only the JSON Schema of a class.
    """
    follow(job, lambda: render("live", reply=job.reply(), exchange=job.exchange()), paint)
    review = replace(Run.of(Review.of_job(job), snapshot), checks=checks)
    if schema and review.written:
        review = replace(review, written=replace(review.written, schema=schema))
    if paint:
        label = "Simulated reply" if review.exchange.simulated else "Reply"
        paint(render("note", text=f"{label} after {review.exchange.seconds:.1f} s: {review.verdict.title}"))
    return review
