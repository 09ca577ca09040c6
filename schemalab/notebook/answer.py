"""One request, and what came of it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from schemalab.client.job import Job
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.importers.sources.python.live import is_type
from schemalab.notebook.asked import Asked
from schemalab.notebook.checks import parse_as
from schemalab.notebook.live import Paint, follow
from schemalab.notebook.validation import Verdict
from schemalab.notebook.views import render
from schemalab.session.diagnosis import explain_rejection
from schemalab.session.drafts import Snapshot
from schemalab.session.runs import Run
from schemalab.text import jsontext
from schemalab.text.document import Document
from schemalab.verdict import Check


class Choice(NamedTuple):
    text: str
    value: Any
    verdict: Verdict


class Answer:
    """A reply and its verdict. A rejection or an invalid answer is an Answer too: look at `verdict`."""

    def __init__(self, review: Review, asked: Asked) -> None:
        reply = review.for_author.reply.as_json()
        self._review = review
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
