"""What every account of a helper works with: subschemas that remember where they were written, and remarks."""

from typing import Any, Literal

from schemalab.doctor.facts import Helper
from schemalab.doctor.keywords import constrains
from schemalab.doctor.scan import Hit
from schemalab.errors import SchemaLabError
from schemalab.schema import worktime
from schemalab.schema.refs import References
from schemalab.text import pointer

Remark = Literal[
    "raises", "refuses", "closes-map", "describes", "drops", "cuts-recursion", "requires", "other-words", "other-types"
]

_MOST_WRITTEN_OUT = 50_000
_SAFE_INTEGER = 2**53 - 1  # Zod bounds every integer by it


class Traced(dict[str, Any]):
    """A subschema as it is sent. `origins` are the pointers of those that it was made from, the outermost first."""

    def __init__(self, content: Any = (), *origins: str) -> None:
        super().__init__(content)
        self.origins = origins


class Account:
    """One pass of a helper over a schema. Where the helper would raise, the account says so and goes on."""

    def __init__(self, schema: Any, helper: Helper) -> None:
        self.written = schema
        self.helper = helper
        self.remarks: list[tuple[Remark, Hit]] = []
        self._references = References(schema)
        self._count = 0

    def sent(self) -> Any:
        return self.converted(self.written, "")

    def converted(self, node: Any, place: str) -> Any:
        return node

    def remark(self, name: Remark, place: str, /, *, is_lost: bool = False, **fields: Any) -> None:
        self.remarks.append((name, Hit(place, lost=[place] * is_lost, **fields)))

    def raises(self, place: str, what: str) -> None:
        self.remark("raises", place, what=what)

    def loses(self, name: Remark, node: dict[str, Any], place: str, keyword: str) -> None:
        """Says nothing of a keyword that forbids nothing."""
        is_implied = keyword in ("minimum", "maximum") and node[keyword] in (_SAFE_INTEGER, -_SAFE_INTEGER)
        if constrains(keyword, node) and not is_implied:
            self.remark(name, pointer.child(place, keyword), is_lost=True, keyword=keyword)

    def definition(self, node: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
        """What a node's `$ref` names."""
        found = self._references.resolve(node.get("$ref"))
        return found if found and isinstance(found[1], dict) else None

    def count_node(self) -> None:
        """Definitions that are written out can double at every level."""
        worktime.check()
        self._count += 1
        if self._count > _MOST_WRITTEN_OUT:
            limit = f"{_MOST_WRITTEN_OUT:,}"
            raise SchemaLabError(f"{self.helper.name} would write this out to more than the limit of {limit} schemas.")

    def below(self, node: dict[str, Any], place: str, keywords: tuple[str, ...]) -> dict[str, Any]:
        """The converted subschemas under those of these keywords that the node has."""
        parts: dict[str, Any] = {}
        for keyword in (each for each in keywords if each in node):
            held, here = node[keyword], pointer.child(place, keyword)
            if isinstance(held, list):
                parts[keyword] = [self.converted(sub, f"{here}/{index}") for index, sub in enumerate(held)]
            elif keyword in ("properties", "patternProperties", "$defs", "definitions") and isinstance(held, dict):
                parts[keyword] = {name: self.converted(sub, pointer.child(here, name)) for name, sub in held.items()}
            else:
                parts[keyword] = self.converted(held, here)
        return parts


def origins_of(node: Any) -> tuple[str, ...]:
    return node.origins if isinstance(node, Traced) else ()
