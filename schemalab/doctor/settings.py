"""The findings for a task's settings: its output mode, tool choice and model. Pointers lead into the request body."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from msgspec import Struct

from schemalab import wire
from schemalab.conversation.task import Task
from schemalab.doctor.facts import SETTING, Rule, Situation, rules_for
from schemalab.doctor.finding import EFFECTS, Finding, Measurement
from schemalab.doctor.measured import latest, overruled, rule_from
from schemalab.doctor.rules.sizes import count
from schemalab.doctor.scan import Hit
from schemalab.doctor.wording import finding_for
from schemalab.providers import Target

CHOICE_PLACE = "/tool_choice"


class _Request(Struct, frozen=True):
    task: Task
    target: Target

    @property
    def travels_as_tool(self) -> bool:
        return self.task.output.mode != "text" and self.target.endpoint in self.target.facts.wire.schema_as_tool

    @property
    def mode(self) -> str:
        """The mode that the request's own output field asks for."""
        return "text" if self.travels_as_tool else self.task.output.mode

    @property
    def choice(self) -> str:
        return self.task.tool_choice.kind if self.task.tool_choice and self.task.tools else "auto"

    @property
    def is_forced(self) -> bool:
        return self.choice in ("required", "named")

    @property
    def format_place(self) -> str:
        return wire.FORMATS[self.target.endpoint].layout.output_place

    def format_field(self, name: str) -> str:
        return f"{self.format_place}{'/json_schema' if self.target.endpoint == 'chat' else ''}/{name}"

    def field(self, *path: str) -> Any:
        """A field that the task has no name for."""
        imported = self.task.imported
        body = imported.body if imported and imported.endpoint == self.target.endpoint else {}
        value: Any = body | self.task.settings.extra
        for key in path:
            value = value.get(key) if isinstance(value, dict) else None
        return value


_Check = Callable[[_Request, Rule], Hit | None]
SETTING_KINDS: dict[str, _Check] = {}


def _kind(check: _Check) -> _Check:
    SETTING_KINDS[SETTING + check.__name__.lstrip("_")] = check
    return check


@_kind
def _missing_endpoint(request: _Request, rule: Rule) -> Hit | None:
    facts, endpoint = request.target.facts, request.target.endpoint
    if endpoint in facts.endpoints:
        return None
    return Hit("", provider=facts.label, endpoint=endpoint, endpoints=" or ".join(facts.endpoints))


@_kind
def _unlisted_model(request: _Request, rule: Rule) -> Hit | None:
    family, model = request.target.family, request.target.model
    return Hit("/model", model=model) if family and model not in family.models else None


@_kind
def _no_output_mode(request: _Request, rule: Rule) -> Hit | None:
    takes_none = request.target.supports("json_object") is False and request.target.supports("json_schema") is False
    return Hit(request.format_place, model=request.target.model) if takes_none and request.mode != "text" else None


@_kind
def _unsupported_mode(request: _Request, rule: Rule) -> Hit | None:
    if request.mode == "text" or request.target.supports(request.mode) is not False or _no_output_mode(request, rule):
        return None
    is_meant = not rule.values or request.mode in rule.values
    return Hit(request.format_place, model=request.target.model, mode=request.mode) if is_meant else None


@_kind
def _unsupported_tools(request: _Request, rule: Rule) -> Hit | None:
    is_unsupported = request.task.tools and request.target.supports("tools") is False
    return Hit("/tools", model=request.target.model) if is_unsupported else None


@_kind
def _mode(request: _Request, rule: Rule) -> Hit | None:
    """`keywords`, if any, is the path of a field that lifts the rule."""
    if request.mode not in rule.values or (rule.keywords and request.field(*rule.keywords)):
        return None
    lost = [request.format_place] if rule.effect == "ignored" else []
    return Hit(request.format_place, lost=lost, mode=request.mode, endpoint=request.target.endpoint)


@_kind
def _schema_with(request: _Request, rule: Rule) -> Hit | None:
    """`values` is ["tools"] or ["stream"]."""
    is_used = request.task.tools if rule.values[0] == "tools" else request.task.settings.stream
    return Hit(f"/{rule.values[0]}") if is_used and request.mode == "json_schema" else None


@_kind
def _not_strict(request: _Request, rule: Rule) -> Hit | None:
    is_lax = request.mode == "json_schema" and not request.task.output.strict
    return Hit(request.format_field("strict")) if is_lax else None


@_kind
def _format_name(request: _Request, rule: Rule) -> Hit | None:
    name = request.task.output.name
    is_bad = request.mode == "json_schema" and not re.fullmatch(rule.pattern, name)
    return Hit(request.format_field("name"), name=name) if is_bad else None


@_kind
def _output_as_tool(request: _Request, rule: Rule) -> Hit | None:
    return Hit("/tools") if request.travels_as_tool else None


@_kind
def _output_tool_not_forced(request: _Request, rule: Rule) -> Hit | None:
    is_lax = request.travels_as_tool and request.target.supports("forced_choice") is False
    return Hit(CHOICE_PLACE, model=request.target.model) if is_lax else None


@_kind
def _choice(request: _Request, rule: Rule) -> Hit | None:
    return Hit(CHOICE_PLACE) if request.choice in rule.values else None


@_kind
def _choice_without_tools(request: _Request, rule: Rule) -> Hit | None:
    choice = request.task.tool_choice
    is_idle = choice and choice.is_forced and not request.task.tools and not request.travels_as_tool
    return Hit(CHOICE_PLACE) if is_idle else None


@_kind
def _unknown_choice(request: _Request, rule: Rule) -> Hit | None:
    name = request.task.tool_choice.name if request.task.tool_choice else ""
    is_unknown = request.choice == "named" and all(tool.name != name for tool in request.task.tools)
    return Hit(CHOICE_PLACE, name=name) if is_unknown else None


@_kind
def _unsupported_forcing(request: _Request, rule: Rule) -> Hit | None:
    is_unsupported = request.is_forced and request.target.supports("forced_choice") is False
    return Hit(CHOICE_PLACE, model=request.target.model) if is_unsupported else None


@_kind
def _forcing_while_thinking(request: _Request, rule: Rule) -> Hit | None:
    return Hit(CHOICE_PLACE) if request.is_forced and request.field("thinking", "type") == "enabled" else None


@_kind
def _field(request: _Request, rule: Rule) -> Hit | None:
    return Hit(f"/{rule.keywords[0]}") if request.field(rule.keywords[0]) is not None else None


def diagnose_settings(task: Task, target: Target, *, measured: Iterable[Measurement] = ()) -> list[Finding]:
    """Worst first. Pointers are those of the request body for the target's endpoint, and lines are 0."""
    request = _Request(task, target)
    rules = rules_for(Situation.of(target, "output", task.output.strict))
    hits = [(rule, SETTING_KINDS[rule.kind](request, rule)) for rule in rules if rule.kind in SETTING_KINDS]
    findings = [finding_for(rule, hit) for rule, hit in (*hits, *_shared_totals(request, rules)) if hit]
    for measurement, subject, place in _measured_features(request, measured):
        if measurement.result != "enforced":
            lost = [place] if measurement.result == "ignored" else []
            findings.insert(0, finding_for(rule_from(measurement, subject), Hit(place, lost=lost)))
        else:
            findings = [
                overruled(found, measurement) if found.pointer == place and found.effect == "ignored" else found
                for found in findings
            ]
    return sorted(findings, key=lambda finding: EFFECTS.index(finding.effect))


def _shared_totals(request: _Request, rules: Iterable[Rule]) -> Iterator[tuple[Rule, Hit]]:
    """Limits that the output schema and the strict tools pass only together."""
    strict = [tool.parameters for tool in request.task.tools if tool.strict]
    for rule in rules:
        if rule.kind == "request_total" and strict and request.mode == "json_schema":
            counts = count(request.task.output.schema, rule), sum(count(schema, rule) for schema in strict)
            if max(counts) <= rule.limit < sum(counts):
                yield rule, Hit(request.format_field("schema"), count=sum(counts))


def _measured_features(request: _Request, measured: Iterable[Measurement]) -> Iterator[tuple[Measurement, str, str]]:
    """The measurements of what this request uses, each with its name and place."""
    choice = "named" if request.travels_as_tool else request.choice
    used = {
        request.mode: (f"the {request.mode} mode", request.format_place),
        f"tool_choice_{choice}": (f"a tool_choice of the kind “{choice}”", CHOICE_PLACE),
    }
    if request.task.tools:
        used["tools"] = ("tools", "/tools")
    measurements = latest(measured, request.target.endpoint)
    return ((measurements[feature], *used[feature]) for feature in used if feature in measurements)
