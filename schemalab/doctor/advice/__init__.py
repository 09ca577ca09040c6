"""What to write in a Pydantic or Zod source so that a finding goes away, and what the program must then do."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeGuard

from msgspec.structs import replace

from schemalab.doctor.advice.model import Advice, Trouble, trouble_of
from schemalab.doctor.finding import Finding
from schemalab.errors import SchemaLabError
from schemalab.schema import worktime
from schemalab.schema.walk import walk
from schemalab.text.document import Document, Origin, Source

__all__ = ["Advice", "advice_for", "advised", "is_advisable"]

_MOST_ADVISED = 200
_AT_THE_ROOT = ("helper.raises", "helper.closes-map")  # others there with no remedy are about its size, or the request


def is_advisable(document: Document) -> TypeGuard[Source]:
    """TypeScript's types are gone when a program runs, so there is nothing in them to change."""
    return isinstance(document, Source) and document.syntax != "TypeScript"


def advised(source: Source, findings: list[Finding]) -> list[Finding]:
    """The findings, with the advice in place of what their `fix` says of JSON Schema."""
    found = advice_for(source, findings)
    return [
        replace(each, fix=found[each].sentence, lines=found[each].lines(source.text)) if each in found else each
        for each in findings
    ]


def advice_for(source: Source, findings: Iterable[Finding]) -> dict[Finding, Advice]:
    """Notes get none. Several findings on one field may share theirs."""
    loud = [
        finding
        for finding in findings
        if finding.effect != "note" and (finding.pointer or finding.remedy or finding.rule in _AT_THE_ROOT)
    ][:_MOST_ADVISED]
    if not loud or not (advise := _adviser(source)):
        return {}
    subschemas = dict(walk(source.value))
    by_origin: dict[Origin, list[Trouble]] = defaultdict(list)
    for trouble in filter(None, (trouble_of(source, subschemas, finding) for finding in loud)):
        by_origin[trouble.origin].append(trouble)
    found: dict[Finding, Advice] = {}
    for troubles in by_origin.values():
        worktime.check()
        found |= {each.finding: advice for each in troubles if (advice := advise(each, troubles))}
    return found


@lru_cache(maxsize=4)  # the portability grid asks once for each target
def _adviser(source: Source) -> Callable[[Trouble, list[Trouble]], Advice | None] | None:
    """Each language's parser is loaded only for that language."""
    if not is_advisable(source):
        return None
    try:
        if source.syntax.startswith("Zod"):
            from schemalab.doctor.advice import zod, zod_code

            script = zod_code.ZodCode(source)
            return lambda trouble, _: zod.advise(script, trouble)
        from schemalab.doctor.advice import python, python_code

        module = python_code.PythonCode(source)
    except SchemaLabError:  # an imported class may have no text that we can read
        return None
    return lambda trouble, of_its_field: python.advise(module, trouble, of_its_field)
