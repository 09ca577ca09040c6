"""How a target wants the reasoning setting spelt, from the `[[reasoning]]` tables of the providers' files."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import asdict, replace

from schemalab.providers import GENERIC, ReasoningSpelling, Target, load
from schemalab.providers.recognise import provider_of_model


@lru_cache(maxsize=64)
def reasoning_spelling(target: Target) -> ReasoningSpelling:
    """Each table that fits is laid over those before it."""
    spelling = ReasoningSpelling()
    if target.reported.reasoning is False:
        return spelling
    for table, traits in _tables(target):
        is_here = not table.endpoints or target.endpoint in table.endpoints
        if is_here and table.trait in (None, *traits) and re.search(table.match or "", target.model):
            spelling = replace(spelling, **{name: value for name, value in asdict(table).items() if value is not None})
    return spelling


def _tables(target: Target) -> Iterator[tuple[ReasoningSpelling, frozenset[str]]]:
    """The formats' own, then the provider's, then what another maker says of its model wherever that is served."""
    lineage = dict.fromkeys(filter(None, (GENERIC, target.facts.builds_on, target.provider)))
    for name in lineage:
        yield from ((table, target.traits) for table in load(name).reasoning)
    model = target.model.rpartition("/")[2]
    maker = provider_of_model(model)
    if maker in set(load(GENERIC).signs.upstreams.values()) - lineage.keys() and (family := load(maker).family(model)):
        yield from ((table, family.traits) for table in load(maker).reasoning if table.trait)
