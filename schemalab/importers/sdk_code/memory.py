"""What names and objects hold, where a branch or a loop may or may not have run."""

from collections import ChainMap
from collections.abc import Callable, MutableMapping, Sequence
from typing import Any

from schemalab.wire.sdk.values import OMITTED, Gap, Placeholder


class Names(dict[str, Any]):
    """One scope's own."""


Scope = ChainMap[str, Any]
_Changes = dict[tuple[int, Any], tuple[Any, Any]]  # (the holder's id, a key) -> the holder, and a value
_GREW = object()  # the key of a change to a list


class Memory:
    def __init__(self) -> None:
        self._before: list[_Changes] = []  # one for each doubtful stretch that is being followed

    def store(self, holder: MutableMapping[Any, Any], key: Any, value: Any) -> None:
        if self._before:
            self._before[-1].setdefault((id(holder), key), (holder, holder.get(key, OMITTED)))
        _put(holder, key, value)

    def insert(self, members: list[Any], index: int, added: list[Any]) -> None:
        if self._before:
            self._before[-1].setdefault((id(members), _GREW), (members, None))
        members[index:index] = added

    def either(self, alternatives: Sequence[Callable[[], bool]], unknown: Callable[[Any], Placeholder]) -> bool:
        """Follows each from the same start, and keeps what they agree on. Each says whether it leaves for good."""
        outcomes = [after for after in map(self._tried, alternatives) if after is not None]
        for (identity, key), (holder, _) in {
            place: change for after in outcomes for place, change in after.items()
        }.items():
            if key is _GREW:  # its new members stay, in case they are wrong
                gap = unknown("more")
                self.insert(holder, len(holder), [Gap(gap, gap.span)])
                continue
            values = [after.get((identity, key), (holder, holder.get(key, OMITTED)))[1] for after in outcomes]
            if isinstance(holder, Names):  # where a name is unbound, the script cannot go on to use it
                values = [value for value in values if value is not OMITTED] or values
            self.store(holder, key, values[0] if all(value is values[0] for value in values) else unknown(key))
        return not outcomes

    def _tried(self, alternative: Callable[[], bool]) -> _Changes | None:
        self._before.append({})
        leaves = alternative()
        after: _Changes = {}
        for (identity, key), (holder, old) in self._before.pop().items():
            after[identity, key] = (holder, None if key is _GREW else holder.get(key, OMITTED))
            if key is not _GREW:
                _put(holder, key, old)
        return None if leaves and not any(key is _GREW for _, key in after) else after


def _put(holder: MutableMapping[Any, Any], key: Any, value: Any) -> None:
    if value is OMITTED and key in holder and not isinstance(holder, Names):
        del holder[key]
    elif value is not OMITTED or isinstance(holder, Names):
        holder[key] = value
