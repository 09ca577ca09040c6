"""One request, and what came of it."""

from typing import Any

from schemalab.client.job import Job
from schemalab.errors import SchemaLabError
from schemalab.history.review import Review
from schemalab.notebook.live import Paint, follow
from schemalab.notebook.validation import Verdict
from schemalab.notebook.views import render
from schemalab.session.drafts import Snapshot
from schemalab.session.runs import Run
from schemalab.text import jsontext


class Answer:
    """A reply and its verdict. A rejection or an invalid answer is an Answer too: look at `verdict`."""

    def __init__(self, review: Review, schema: Any = None) -> None:
        reply = review.for_author.reply.as_json()
        self._review = review
        self._schema = schema
        self.verdict = Verdict(**vars(review.verdict))
        self.value: Any = review.for_author.verdict.value
        self.text: str = reply["text"]
        self.reasoning: str = reply["reasoning"]
        self.calls: list[dict[str, Any]] = reply["calls"]
        self.usage: dict[str, int | None] | None = reply["usage"]
        self.request: dict[str, Any] = review.body
        self.simulated = review.exchange.simulated

    def parse(self) -> Any:
        """The valid answer, as an instance if the schema was a Pydantic model. Any other raises SchemaLabError."""
        if self.verdict.kind != "valid":
            raise SchemaLabError(f"No valid JSON answer: {self.verdict.title}. {self.verdict.fault}".strip())
        if not hasattr(self._schema, "model_validate_json"):
            return self.value
        try:
            return self._schema.model_validate_json(jsontext.compact(self.value))
        except ValueError as error:  # from a validator that the schema does not express
            raise SchemaLabError(str(error)) from error

    def __repr__(self) -> str:
        label = " (simulated)" if self.simulated else ""
        return f"<Answer{label} {self.verdict.kind}: {jsontext.excerpt(self._review.answer_text, 200)}>"

    def _repr_html_(self) -> str:
        return render("answer", review=self._review)


def await_review(job: Job, snapshot: Snapshot, paint: Paint | None) -> Review:
    """Streams the reply into `paint`, and leaves one line there: the Answer draws the rest."""
    follow(job, lambda: render("live", reply=job.reply(), exchange=job.exchange()), paint)
    review = Run.of(Review.of_job(job), snapshot)
    if paint:
        label = "Simulated reply" if review.exchange.simulated else "Reply"
        paint(render("note", text=f"{label} after {review.exchange.seconds:.1f} s: {review.verdict.title}"))
    return review
