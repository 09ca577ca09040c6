"""Holds an attempt to a step's check, and says in words what is not met."""

from collections import Counter
from collections.abc import Iterator

from schemalab import verdict
from schemalab.doctor.received import receive
from schemalab.lessons.attempt import Attempt
from schemalab.lessons.model import Check, Outcome
from schemalab.schema.validation import SchemaError, Validator
from schemalab.text import jsontext
from schemalab.text.jsontext import excerpt

_WORDS = {
    "text": "Text",
    "json_object": "JSON object",
    "json_schema": "JSON schema",
    "written": "As written",
    "received": "As received",
    True: "on",
    False: "off",
}
_WIDTH = 160


def unmet(check: Check, attempt: Attempt) -> list[str]:
    """One sentence for each condition that fails. What was sent comes first, as it explains what came back."""
    about_request = [*_settings(check, attempt), *_schema(check, attempt), *_results(check, attempt)]
    return about_request or list(_reply(check, attempt))


def _settings(check: Check, attempt: Attempt) -> Iterator[str]:
    target = attempt.target
    # A lesson cannot know the models of a real connection, nor ask for an endpoint that it lacks.
    pairs = {
        "The model": (check.model if attempt.simulated else None, target.model),
        "The endpoint": (check.endpoint if check.endpoint in target.facts.endpoints else None, target.endpoint),
        "Stream": (check.stream, attempt.stream),
        "The mode": (check.mode, attempt.mode),
        "The mask": (check.mask, attempt.mask),
        "The tool choice": (check.tool_choice, attempt.tool_choice),
    }
    for name, (wanted, used) in pairs.items():
        if wanted is not None and wanted != used:
            yield f"{name} was {_WORDS.get(used, used)}; this step needs {_WORDS.get(wanted, wanted)}."
    if check.asks.casefold() not in attempt.asked.casefold():
        yield f"The prompt does not say {excerpt(check.asks)}."


def _schema(check: Check, attempt: Attempt) -> Iterator[str]:
    if not check.allows and not check.forbids:
        return
    if attempt.schema is None:
        yield "No schema was sent. Choose the mode JSON schema."
        return
    try:
        written = Validator(attempt.schema)
        received = Validator(receive(attempt.schema, attempt.target, strict=attempt.strict).enforced)
    except SchemaError as error:
        yield str(error)
        return
    for value in check.allows:
        if not written.accepts(value):
            yield f"Your schema forbids {excerpt(value, _WIDTH)}, which it should allow."
        elif not received.accepts(value):
            yield f"Your schema allows {excerpt(value, _WIDTH)}, but the one that the model receives forbids it."
    for value in check.forbids:
        if written.accepts(value):
            yield f"Your schema allows {excerpt(value, _WIDTH)}, which it should forbid."
        elif received.accepts(value):
            yield f"Your schema forbids {excerpt(value, _WIDTH)}, but the one that the model receives allows it."


def _results(check: Check, attempt: Attempt) -> Iterator[str]:
    if (sent := len(attempt.results)) < check.results:
        yield f"Tool results in the request: {sent}. This step needs {check.results}."
    elif (failed := sum(result.failed for result in attempt.results)) < check.failed_results:
        yield f"Results marked as failed: {failed}. This step needs {check.failed_results}."


def _reply(check: Check, attempt: Attempt) -> Iterator[str]:
    wanted = check.verdicts
    if wanted and attempt.outcome not in wanted:
        yield f"The verdict was {_title(attempt.outcome)}; this step needs {' or '.join(map(_title, wanted))}."
        return
    if check.cause and attempt.causes[:1] != (check.cause,):
        yield f"The likeliest cause was {next(iter(attempt.causes), 'none')}; this step needs {check.cause}."
    if Counter(check.calls) - Counter(attempt.calls):
        yield f"The model called {', '.join(attempt.calls) or 'nothing'}; this step needs {', '.join(check.calls)}."
    if check.says.casefold() not in attempt.text.casefold():
        yield f"The answer does not say {excerpt(check.says)}."
    try:
        value = jsontext.parse_strict(attempt.text)
    except ValueError:
        if check.parses or check.answer is not None:
            yield "The answer does not parse as JSON."
        return
    if check.parses is False:
        yield "This answer happens to parse as JSON; this step needs one that does not."
    for problem in Validator(check.answer_schema).problems(value)[:3]:
        yield f"In the answer{f', at {problem.pointer}' if problem.pointer else ''}: {problem.message}."


def _title(outcome: Outcome) -> str:
    return "“Masked”" if outcome == "masked" else f"“{verdict.title_of(outcome)}”"
