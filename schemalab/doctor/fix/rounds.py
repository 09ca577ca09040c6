"""Applies remedies to one schema, stage by stage, until no finding has one left."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from schemalab.doctor.fix import objects, optional, references, spelling, unions, untyped, values
from schemalab.doctor.fix.booleans import spell_out
from schemalab.doctor.fix.draft import REMEDIES, TYPING, Draft, Edit, Meaning, Node, Outcome
from schemalab.doctor.scan import Scan, Site
from schemalab.doctor.wording import remedy_for
from schemalab.schema import worktime
from schemalab.schema.walk import children
from schemalab.text import pointer

__all__ = ["Choice", "Fix", "mend", "objects", "optional", "references", "spelling", "unions", "untyped", "values"]

_MAX_ROUNDS = 400  # a round mends at least one level, and a schema has at most 128
_MOVE_NOTHING = ("const_to_enum", "inclusive_bound", "respell_type", "at_least_one", "plain_pattern")


@dataclass(frozen=True)
class Fix:
    rule: str
    pointer: str  # into the input as written
    summary: str
    meaning: Meaning  # what it does to the accepted values
    field: str = ""  # of a change to source code, such as `Invoice.taxes`

    def as_json(self) -> dict[str, str]:
        fields = {"rule": self.rule, "pointer": self.pointer, "summary": self.summary, "meaning": self.meaning}
        return fields | ({"field": self.field} if self.field else {})


class Choice(NamedTuple):
    """Which findings to mend."""

    only: tuple[str, str] | None = None  # the rule and pointer of a single one
    spared: frozenset[tuple[str, str]] = frozenset()  # rules and keywords to leave, unless they are rejected
    barred: str = ""  # a rule to leave, whatever its effect

    def takes(self, rule: str, place: str, *, is_rejection: bool = True) -> bool:
        is_spared = not is_rejection and (rule, pointer.last(place)) in self.spared
        return self.only in (None, (rule, place)) and rule != self.barred and not is_spared


class _Job(NamedTuple):
    rule: str
    pointer: str
    remedy: str
    edit: Edit


def mend(draft: Draft, at: str, chosen: Choice) -> list[Fix]:
    fixes: list[Fix] = []
    is_settled = False
    for _ in range(_MAX_ROUNDS):
        stages: dict[int, list[_Job]] = defaultdict(list)
        for job in _jobs(draft, at, chosen):
            stages[REMEDIES[job.remedy][0] if isinstance(job.edit.node, Node) else TYPING].append(job)
        done: list[Fix] = []
        for _, jobs in sorted(stages.items()):
            if not is_settled and (mover := next(filter(_may_move_schemas, jobs), None)):
                done += _settle(draft, mover.rule, at)
                is_settled = jobs[0].remedy != "respell_keyword"  # which may bring more references into view
            # Deepest first: an edit may copy or move what is beneath it.
            jobs.sort(key=lambda job: -job.edit.site.place.count("/"))
            done += [fix for job in jobs for fix in _apply(job, at)]
            if done:
                break
        if not done:
            break
        fixes += done
        draft.prune()
        # One finding takes one round, unless that has only turned `true` into `{}`.
        if chosen.only and not any(job.edit.site.node is True for jobs in stages.values() for job in jobs):
            break
    return list(dict.fromkeys(fixes))


def _jobs(draft: Draft, at: str, chosen: Choice) -> Iterator[_Job]:
    flagged: dict[int, set[str]] = defaultdict(set)
    names: dict[tuple[int, str], list[str]] = defaultdict(list)
    for rule, hit in Scan(draft.root, draft.situation).run(for_fixing=True):
        worktime.check()
        if hit.site is None or not (remedy := remedy_for(rule, hit)):
            continue
        keyword, name = hit.fields.get("keyword", ""), hit.fields.get("meant", hit.fields.get("name", ""))
        flagged[id(hit.site)].add(keyword)
        if chosen.takes(rule.id, at + hit.pointer, is_rejection=rule.effect == "rejected"):
            names[id(hit.site), remedy].append(name)
            edit = Edit(draft, hit.site, keyword, name, flagged[id(hit.site)], names[id(hit.site), remedy])
            yield _Job(rule.id, hit.pointer, remedy, edit)


def _may_move_schemas(job: _Job) -> bool:
    keyword, node = job.edit.keyword, job.edit.node
    if job.remedy == "describe" and keyword in node:
        return keyword == "$anchor" or any(children({keyword: node[keyword]}))
    return job.remedy not in _MOVE_NOTHING and isinstance(job.edit.draft.root, Node)


def _settle(draft: Draft, rule: str, at: str) -> list[Fix]:
    summary = "Pointed the reference at a definition of the root."
    return [Fix(rule, f"{at}{node.origin}/$ref", summary, "keeps") for node in draft.settle_references()]


def _apply(job: _Job, at: str) -> list[Fix]:
    worktime.check()
    site, draft = job.edit.site, job.edit.draft
    outcome: Outcome | None
    if isinstance(site.node, Node):
        place = site.node.origin + job.pointer.removeprefix(site.place)
        outcome = REMEDIES[job.remedy][1](job.edit)
    elif site.parent:
        place = site.parent.node.origin + job.pointer.removeprefix(site.parent.place)
        outcome = spell_out(site)
    elif site.node is True:
        place, draft.root = "", Node()
        outcome = REMEDIES[job.remedy][1](Edit(draft, Site(draft.root, "")))
    else:
        return []
    effects = [outcome[:2], outcome.also] if outcome else []
    return [Fix(job.rule, at + place, *effect) for effect in effects if effect]
