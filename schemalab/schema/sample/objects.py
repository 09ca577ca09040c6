"""Which properties an object gets, and in what order they draw on the hints."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from random import Random
from typing import TYPE_CHECKING, Any

from schemalab.schema.sample import patterns
from schemalab.schema.sample.guidance import CERTAIN, GUESSED, LIKELY, POSSIBLE
from schemalab.schema.sample.scalars import made_up
from schemalab.schema.sample.shape import Shape
from schemalab.schema.sample.spot import ANY, NUMERIC, Spot

if TYPE_CHECKING:
    from schemalab.schema.sample.build import Run


def build_object(run: "Run", shape: Shape, spot: Spot, rng: Random) -> dict[str, Any]:
    names = _names(run, shape, spot, rng)
    for name in names[:100]:
        more, nodes = shape.dependents(name)
        shape = run.settle(shape.plus(nodes), spot, rng) if nodes else shape
        names += [other for other in more + (shape.required if nodes else []) if other not in names]
    members = [(name, shape.member(name), run.step(spot, shape, name)) for name in names]
    built: dict[str, Any] = {}
    for name, member, inner in sorted(members, key=lambda entry: _turn(run, *entry[1:])):
        computed = inner.field.computed(built) if inner.wanted is ANY and not inner.failures else None
        if computed is not None and run.evidence(member, inner) < CERTAIN and member.admits(computed):
            built[name] = computed
        elif not run.is_spent:
            built[name] = run.value(member, inner)
            run.characters += len(name)
    return {name: built[name] for name in names if name in built}


def _turn(run: "Run", shape: Shape, spot: Spot) -> float:
    """Sure fields take their hints first, then lists, and guesses get what is left."""
    if shape.hinted_type in ("object", "array"):
        return 1 - LIKELY
    evidence = run.evidence(shape, spot)
    could_be_an_items = shape.hinted_type in NUMERIC and spot.field.is_usual_in_items
    return -evidence / (2 if could_be_an_items and evidence < CERTAIN - 1 else 1)


def _names(run: "Run", shape: Shape, spot: Spot, rng: Random) -> list[str]:
    low, high = shape.size_range("Properties")
    naming = shape.keyword("propertyNames")
    is_spelt = isinstance(spot.wanted, dict)
    run.work -= len(shape.names) // 4

    def allowed(name: str) -> bool:
        return shape.member(name).is_possible and naming.admits(name)

    chosen = dict.fromkeys(shape.required[: max(run.work, 0)])
    chosen |= dict.fromkeys(filter(allowed, spot.wanted) if is_spelt else ())
    optional = [name for name in shape.names[:200] if name not in chosen]
    if not is_spelt:
        chosen |= dict.fromkeys(n for n in optional if _is_worth_adding(run, shape, spot, n, rng) and allowed(n))
    is_map = not shape.names and not run.is_lean(spot) and not is_spelt and not chosen
    spare = chain(optional, _new_names(run, shape, spot, rng))
    while len(chosen) < max(low, 2 * is_map) and not run.is_spent and (name := next(spare, None)) is not None:
        chosen |= {name: None} if allowed(name) else {}
    kept = sorted(chosen, key=lambda name: name not in shape.required)[:high] if len(chosen) > high else chosen
    order = {name: index for index, name in enumerate(shape.names)}
    return sorted(kept, key=lambda name: order.get(name, len(order)))


def _is_worth_adding(run: "Run", shape: Shape, spot: Spot, name: str, rng: Random) -> bool:
    inner = run.step(spot, shape, name)
    if run.failures[inner.place] > 2 or spot.failures % 3 == 2 or spot.recursion:
        return False
    member = shape.member(name)
    if run.evidence(member, inner) > (POSSIBLE if run.small else GUESSED):
        return True
    if run.is_lean(spot) or inner.recursion > 1:
        return False
    if spot.failures:
        return rng.random() < 0.5
    is_container = member.hinted_type in ("object", "array")
    return is_container or not (shape.required and spot.hints.has_facts) or rng.random() < 0.3


def _new_names(run: "Run", shape: Shape, spot: Spot, rng: Random) -> Iterator[str]:
    naming = run.settle(shape.keyword("propertyNames"), replace(spot, wanted=ANY), rng)
    shaped = [pattern for listed in shape.every("patternProperties", dict) for pattern in listed]
    yield from (name for name in naming.choices or () if isinstance(name, str))
    for count in range(min(shape.size_range("Properties")[0], 2000) * 2 + 8):
        run.work -= 1
        name = spot.field.key(rng) + (str(count) if count > 5 else "")
        if rules := naming.every("pattern", str) + (shaped and [rng.choice(shaped)]):
            run.work -= 60
            name = patterns.spell(rules, *naming.size_range("Length"), name * (count % 2 == 0), rng) or name
            name += str(count) if count > 5 and naming.admits(f"{name}{count}") else ""  # "^x" is spelt as just "x"
        if not naming.admits(name):
            name = made_up(naming, type(spot.field)(format=naming.text("format")), "string", rng, run.spend)
        yield name
