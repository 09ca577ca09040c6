"""Whether the branches of a union plainly exclude each other, so that `oneOf` and `anyOf` mean the same."""

from typing import Any

from schemalab.doctor.keywords import identity, listed_values, properties_of, required_of, type_of
from schemalab.schema.vocabulary import TYPES
from schemalab.schema.walk import declared_types

Conjuncts = list[dict[str, Any]]  # schemas that all hold of one value


def possible_types(conjuncts: Conjuncts) -> set[str]:
    """Here "number" stands for the numbers that are not integers."""
    possible = set(TYPES)
    for node in conjuncts:
        if types := declared_types(node):
            possible &= {*types, "integer"} if "number" in types else set(types)
        if (values := listed_values(node)) is not None:
            possible &= set(map(type_of, values))
    return possible


def are_disjoint(branches: list[Conjuncts]) -> bool:
    """True is certain; False means that they may overlap."""
    types = [possible_types(branch) for branch in branches]
    for name in TYPES:
        rivals = [branch for branch, possible in zip(branches, types, strict=True) if name in possible]
        if len(rivals) > 1 and not _values_differ(rivals) and not (name == "object" and _tags_differ(rivals)):
            return False
    return True


def _values_differ(branches: list[Conjuncts]) -> bool:
    seen: set[Any] = set()
    for branch in branches:
        values = next((values for node in branch if (values := listed_values(node)) is not None), None)
        if values is None or not seen.isdisjoint(own := set(map(identity, values))):
            return False
        seen |= own
    return True


def _tags_differ(branches: list[Conjuncts]) -> bool:
    def tag(branch: Conjuncts, name: str) -> Conjuncts:
        return [sub for node in branch if isinstance(sub := properties_of(node).get(name), dict)]

    always = set.intersection(*({name for node in branch for name in required_of(node)} for branch in branches))
    return any(_values_differ([tag(branch, name) for branch in branches]) for name in always)
