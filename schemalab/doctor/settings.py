"""The kinds of rule for what a request asks, in whichever format: its output mode, tool choice and model."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from msgspec import Struct

from schemalab.conversation.task import Output, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.doctor.facts import SETTING, Rule
from schemalab.doctor.finding import Finding, Measurement
from schemalab.doctor.measured import Probed, latest, weighed
from schemalab.doctor.rules.sizes import count
from schemalab.doctor.scan import Hit
from schemalab.doctor.wording import finding_for
from schemalab.providers import Target


class Places(Struct, frozen=True):
    """Where the findings point."""

    model: str
    output: str
    details: str  # the object with the output's name and `strict`, in a format that has one
    tools: str
    choice: str


class Ask(Struct, frozen=True):
    target: Target
    output: Output
    tools: Sequence[Tool]
    tool_choice: ToolChoice | None
    places: Places

    @property
    def travels_as_tool(self) -> bool:
        return self.output.mode != "text" and self.target.endpoint in self.target.facts.wire.schema_as_tool

    @property
    def mode(self) -> str:
        """The mode that the request's own output field asks for."""
        return "text" if self.travels_as_tool else self.output.mode

    @property
    def choice(self) -> str:
        return self.tool_choice.kind if self.tool_choice and self.tools else "auto"

    def detail(self, name: str) -> str:
        return f"{self.places.details}/{name}" if self.places.details else self.places.output


_Check = Callable[[Ask, Rule], Hit | None]
SETTING_KINDS: dict[str, _Check] = {}
_ABOUT_EVERY_USE = frozenset(
    SETTING + name
    for name in ("mode", "choice", "no_output_mode", "unsupported_mode", "unsupported_tools", "unsupported_forcing")
)


def _kind(check: _Check) -> _Check:
    SETTING_KINDS[SETTING + check.__name__.lstrip("_")] = check
    return check


@_kind
def _missing_endpoint(ask: Ask, rule: Rule) -> Hit | None:
    facts, endpoint = ask.target.facts, ask.target.endpoint
    if endpoint in facts.endpoints:
        return None
    return Hit("", provider=facts.label, endpoint=endpoint, endpoints=" or ".join(facts.endpoints))


@_kind
def _model(ask: Ask, rule: Rule) -> Hit | None:
    """The rule's conditions say which."""
    return Hit(ask.places.model, model=ask.target.model)


@_kind
def _unlisted_model(ask: Ask, rule: Rule) -> Hit | None:
    family, model = ask.target.family, ask.target.model
    return Hit(ask.places.model, model=model) if family and model not in family.models else None


@_kind
def _no_output_mode(ask: Ask, rule: Rule) -> Hit | None:
    takes_none = ask.target.supports("json_object") is False and ask.target.supports("json_schema") is False
    return Hit(ask.places.output, model=ask.target.model) if takes_none and ask.mode != "text" else None


@_kind
def _unsupported_mode(ask: Ask, rule: Rule) -> Hit | None:
    if ask.mode == "text" or ask.target.supports(ask.mode) is not False or _no_output_mode(ask, rule):
        return None
    is_meant = not rule.values or ask.mode in rule.values
    return Hit(ask.places.output, model=ask.target.model, mode=ask.mode) if is_meant else None


@_kind
def _unsupported_tools(ask: Ask, rule: Rule) -> Hit | None:
    is_unsupported = ask.tools and ask.target.supports("tools") is False
    return Hit(ask.places.tools, model=ask.target.model) if is_unsupported else None


@_kind
def _mode(ask: Ask, rule: Rule) -> Hit | None:
    if ask.mode not in rule.values:
        return None
    lost = [ask.places.output] if rule.effect == "ignored" else []
    return Hit(ask.places.output, lost=lost, mode=ask.mode, endpoint=ask.target.endpoint, model=ask.target.model)


@_kind
def _not_strict(ask: Ask, rule: Rule) -> Hit | None:
    return Hit(ask.detail("strict")) if ask.mode == "json_schema" and not ask.output.strict else None


@_kind
def _format_name(ask: Ask, rule: Rule) -> Hit | None:
    is_bad = ask.mode == "json_schema" and not re.fullmatch(rule.pattern, ask.output.name)
    return Hit(ask.detail("name"), name=ask.output.name) if is_bad else None


@_kind
def _output_as_tool(ask: Ask, rule: Rule) -> Hit | None:
    return Hit(ask.places.tools) if ask.travels_as_tool else None


@_kind
def _output_tool_not_forced(ask: Ask, rule: Rule) -> Hit | None:
    is_lax = ask.travels_as_tool and ask.target.supports("forced_choice") is False
    return Hit(ask.places.choice, model=ask.target.model) if is_lax else None


@_kind
def _choice(ask: Ask, rule: Rule) -> Hit | None:
    return Hit(ask.places.choice, model=ask.target.model) if ask.choice in rule.values else None


@_kind
def _choice_without_tools(ask: Ask, rule: Rule) -> Hit | None:
    is_idle = ask.tool_choice and ask.tool_choice.is_forced and not ask.tools and not ask.travels_as_tool
    return Hit(ask.places.choice) if is_idle else None


@_kind
def _unknown_choice(ask: Ask, rule: Rule) -> Hit | None:
    """A built-in tool may bring tools that the request does not list."""
    name = ask.tool_choice.name if ask.tool_choice else ""
    is_unknown = ask.choice == "named" and all(tool.name != name and not tool.built_in for tool in ask.tools)
    return Hit(ask.places.choice, name=name) if is_unknown else None


@_kind
def _unsupported_forcing(ask: Ask, rule: Rule) -> Hit | None:
    is_unsupported = ask.choice in ("required", "named") and ask.target.supports("forced_choice") is False
    return Hit(ask.places.choice, model=ask.target.model) if is_unsupported else None


def setting_findings(ask: Ask, rules: Sequence[Rule], measured: Iterable[Measurement] = ()) -> list[Finding]:
    """`rules` are those whose conditions hold."""
    hits = [(rule, SETTING_KINDS[rule.kind](ask, rule)) for rule in rules if rule.kind in SETTING_KINDS]
    findings = [finding_for(rule, hit) for rule, hit in (*hits, *_shared_totals(ask, rules)) if hit]
    general = {
        rule.id for rule in rules if rule.effect == "ignored" or (rule.kind in _ABOUT_EVERY_USE and not rule.given)
    }
    return weighed(findings, {probe.place: probe for probe in _probed(ask, measured)}, general)


def _shared_totals(ask: Ask, rules: Iterable[Rule]) -> Iterator[tuple[Rule, Hit]]:
    """Limits that the output schema and the strict tools pass only together."""
    strict = [tool.parameters for tool in ask.tools if tool.strict]
    for rule in rules:
        if rule.kind == "request_total" and strict and ask.mode == "json_schema":
            counts = count(ask.output.schema, rule), sum(count(schema, rule) for schema in strict)
            if max(counts) <= rule.limit < sum(counts):
                yield rule, Hit(ask.detail("schema"), count=sum(counts))


def _probed(ask: Ask, measured: Iterable[Measurement]) -> Iterator[Probed]:
    """The measured features that this request uses. Of two at one place, the later says more."""
    choice, mode = "named" if ask.travels_as_tool else ask.choice, ask.output.mode
    used = {
        f"tool_choice_{choice}": (f"a tool_choice of the kind “{choice}”", ask.places.choice),
        mode: (f"the {mode} mode", ask.places.choice if ask.travels_as_tool else ask.places.output),
    }
    if ask.tools:
        used["tools"] = ("tools", ask.places.tools)
    measurements = latest(measured, ask.target.endpoint)
    return (Probed(measurements[feature], *used[feature]) for feature in used if feature in measurements)
