"""Why a step's check can never be met. A teacher should hear that before the class does."""

from collections.abc import Iterator
from typing import get_args

from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.facts import Situation
from schemalab.doctor.rulebook import common_rules
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.lessons.model import Check, Exercise, Lesson, Outcome
from schemalab.lessons.setups import as_text
from schemalab.schema.validation import Validator
from schemalab.text.document import Document
from schemalab.text.jsontext import excerpt

Obstacle = tuple[str, str]  # the condition, and what is wrong with it

_OF_TOOLS = ("tool_choice", "results", "failed_results", "calls")
_FOREIGN: dict[Exercise, tuple[str, ...]] = {
    "output": ("mask", *_OF_TOOLS),
    "tools": ("mask",),
    "decoding": ("asks", "cause", "stream", *_OF_TOOLS),
}
_ALWAYS_MET = {"stream": False, "tool_choice": "auto"}
_OF_JSON: set[Outcome] = {"valid", "invalid", "unchecked"}
_OF_CALLS: set[Outcome] = {"calls", "bad_calls"}
_OUTCOMES: dict[Exercise, set[Outcome]] = {
    "output": set(get_args(Outcome)) - {"masked", "calls"},
    "tools": set(get_args(Outcome)) - {"masked"},
    "decoding": {"masked", *_OF_JSON},
}


def obstacles(lesson: Lesson, index: int) -> Iterator[Obstacle]:
    check, exercise = lesson.plan.steps[index].check, lesson.plan.exercise
    for name in _FOREIGN[exercise]:
        if getattr(check, name) not in (getattr(Check(), name), _ALWAYS_MET.get(name)):
            yield name, f"the exercise `{exercise}` has no `{name}`"
    yield from _of_verdict(check, exercise)
    yield from _of_answer(check)
    yield from _of_names(lesson, index)
    yield from _of_solution(lesson, index)


def _of_verdict(check: Check, exercise: Exercise) -> Iterator[Obstacle]:
    if not (left := set(check.verdicts)):
        return
    limits: list[tuple[bool, set[Outcome], str]] = [
        (True, _OUTCOMES[exercise], f"in the exercise `{exercise}`"),
        (check.mode == "text", left - _OF_JSON - {"not_json", "fenced"}, "in the mode `text`"),
        (check.mode in ("json_object", "json_schema"), left - {"text"}, f"in the mode `{check.mode}`"),
        (check.parses is False, left - _OF_JSON, "for an answer that does not parse"),
        (bool(check.calls), _OF_CALLS | {"no_call", "call_as_text"}, "for a reply with calls"),
        (bool(check.says or check.answer or check.parses), left - {"rejected", "unavailable"}, "for an answer"),
    ]
    for holds, possible, where in limits:
        if holds and not (left := left & possible):
            yield "verdict", f"the verdict is never {' or '.join(check.verdicts)} {where}"
            return


def _of_answer(check: Check) -> Iterator[Obstacle]:
    if both := [value for value in check.allows if Validator({"enum": check.forbids}).accepts(value)]:
        yield "forbids", f"{excerpt(both[0])} is both allowed and forbidden"
    if check.answer is None:
        return
    if check.parses is False:
        yield "parses", "an answer that does not parse cannot fit `answer`"
    findings = diagnose(Document.of(check.answer_schema), providers.target("generic"), role="output").findings
    yield from (("answer", finding.message.rstrip(".")) for finding in findings if finding.rule == "unsatisfiable")


def _of_names(lesson: Lesson, index: int) -> Iterator[Obstacle]:
    """A student may be asked to write a tool, so its name need only appear somewhere."""
    step, target = lesson.plan.steps[index], providers.target()
    rules = {rule.id.partition("/")[0] for rule in common_rules(Situation.of(target, "output"))}
    causes = sorted(rule for rule in rules if rule.startswith("reply."))
    if step.check.cause and step.check.cause not in causes:
        yield "cause", f"a cause is one of {', '.join(causes)}"
    if step.check.model and not any(step.check.model in family.models for family in target.facts.families):
        yield "model", f"the sandbox has no model {excerpt(step.check.model)}"
    told = " ".join(
        [as_text(lesson.setup(index + 1).tools), lesson.text, *(s.task + s.hint for s in lesson.plan.steps)]
    )
    yield from (("calls", f"the lesson has no tool {excerpt(name)}") for name in step.check.calls if name not in told)


def _of_solution(lesson: Lesson, index: int) -> Iterator[Obstacle]:
    """Only what the step's own solution sets is held to its check."""
    step = lesson.plan.steps[index]
    for name in ("model", "endpoint", "stream", "mode", "mask"):
        wanted = getattr(step.check, name)
        if wanted is not None and step.solution.get(name, wanted) != wanted:
            yield name, f"its solution sets another `{name}`"
    if "schema" not in step.solution or not (step.check.allows or step.check.forbids):
        return
    try:
        solved = Validator(read_schema(as_text(step.solution["schema"])).value)
    except SchemaLabError as error:
        yield "allows", f"its solution's schema cannot be read ({error})"
        return
    yield from (("allows", f"its solution forbids {excerpt(v)}") for v in step.check.allows if not solved.accepts(v))
    yield from (("forbids", f"its solution allows {excerpt(v)}") for v in step.check.forbids if solved.accepts(v))
