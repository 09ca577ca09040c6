"""A case: what is asked, and what a right answer has."""

from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from schemalab.compare import expectations
from schemalab.compare.expectations import MISSING, ExpectationError, Mismatch, Path
from schemalab.compare.expectations.possible import check_calls_possible, check_possible
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.task import Task
from schemalab.history.review import Review
from schemalab.schema import worktime


class Case(Struct, frozen=True, omit_defaults=True):
    """`expect` and `calls` are JSON data, as a suite spells them. None expects nothing; `calls=[]` expects no call."""

    prompt: str
    name: str = ""
    expect: Any = None
    calls: Any = None
    attachments: tuple[Attachment, ...] = ()

    @property
    def label(self) -> str:
        return self.name or self.prompt or ", ".join(each.title for each in self.attachments)

    @property
    def size(self) -> int:
        return len(self.prompt.encode(errors="replace")) + sum(each.size for each in self.attachments)

    @property
    def expects_fields(self) -> bool:
        return self.expect is not None and self.expect != {}

    @property
    def has_expectations(self) -> bool:
        return self.expects_fields or self.calls is not None

    def check_spelling(self) -> None:
        """Raises ExpectationError, whose pointer starts with /expect or /calls."""
        expectations.check_fields(self.expect, "/expect")
        if self.calls is not None:
            expectations.check_calls(self.calls, "/calls")

    @worktime.limited()
    def check(self, task: Task) -> None:
        """Raises ExpectationError for what is misspelt, or what no valid answer to `task` could meet."""
        self.check_spelling()
        if self.expects_fields:
            has_schema = task.output.mode == "json_schema"
            if not has_schema and isinstance(self.expect, dict) and next(expectations.fields_in(self.expect)):
                cause = "Without a schema the answer is text, which has no fields. A tool's arguments go under `calls`."
                raise ExpectationError(cause, "/expect")
            check_possible(self.expect, task.output.schema if has_schema else {"type": "string"}, "/expect")
        if self.calls is not None:
            if not task.tools:
                raise ExpectationError("Calls are expected, but there are no tools to call.", "/calls")
            check_calls_possible(self.calls, task.tools, "/calls")

    def fields(self) -> Iterator[Path]:
        if self.expects_fields:
            yield from expectations.fields_in(self.expect)
        if self.calls is not None:
            yield from expectations.call_fields(self.calls)

    @worktime.limited()
    def mismatches(self, review: Review) -> list[Mismatch]:
        """Of every choice of the reply. Raises TooCostlyError."""
        found: list[Mismatch] = []
        is_text = review.composed.task.output.mode == "text" and not review.composed.answer_is_a_call
        for reply, verdict in review.choices:
            if self.expects_fields:
                answer = verdict.value if verdict.parsed else reply.text if is_text and reply.text else MISSING
                found += expectations.field_mismatches(self.expect, answer)
            if self.calls is not None:
                found += expectations.call_mismatches(self.calls, [check.call for check in verdict.calls])
        return found
