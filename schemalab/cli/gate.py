"""Which findings fail `check`: those that are bad enough, less those that the owner has accepted."""

import os
import shlex
from collections.abc import Collection, Iterable
from typing import NamedTuple

from schemalab.doctor.finding import EFFECTS, Effect, Finding


class Acceptance(NamedTuple):
    """`RULE` or `RULE@PLACE`. A place is a file, `FILE:MODEL`, a pointer or a field, or `FILE#` with either."""

    rule: str
    place: str = ""

    @staticmethod
    def parse(text: str) -> "Acceptance":
        rule, _, place = text.partition("@")
        return Acceptance(rule.strip(), place.strip())

    @staticmethod
    def of(file: str, finding: Finding) -> "Acceptance":
        """The narrowest one. It names no line, so it outlives edits elsewhere in the file.

        In code it names the field: a pointer may fit several models, and a field that they share has several.
        """
        return Acceptance(finding.rule, f"{file}#{finding.field if finding.file else finding.pointer}")

    def covers(self, names: Iterable[str], finding: Finding) -> bool:
        """`names` are those of the file, and of the model in it."""
        if finding.rule != self.rule:
            return False
        if self.place in ("", finding.pointer, finding.field):
            return True
        paths = {self.place.removesuffix(f"#{part}") for part in (finding.pointer, finding.field or finding.pointer)}
        files = {os.path.abspath(each) for each in (*names, finding.file) if each}
        return any(os.path.abspath(path) in files for path in paths)

    def __str__(self) -> str:
        return f"--accept {shlex.quote(f'{self.rule}@{self.place}' if self.place else self.rule)}"


class Gate:
    def __init__(self, fail_on: Effect, accepted: Iterable[str]) -> None:
        self._failing = EFFECTS[: EFFECTS.index(fail_on) + 1]
        self._acceptances = [Acceptance.parse(text) for text in accepted]
        self._used: set[Acceptance] = set()

    def fails(self, finding: Finding) -> bool:
        return finding.effect in self._failing

    def sort(self, names: Collection[str], findings: Iterable[Finding]) -> tuple[list[Finding], list[Finding]]:
        """The findings that stand, and those that are accepted."""
        standing: list[Finding] = []
        accepted: list[Finding] = []
        for finding in findings:
            covering = [each for each in self._acceptances if each.covers(names, finding)]
            self._used.update(covering)
            (accepted if covering else standing).append(finding)
        return standing, accepted

    @property
    def unused(self) -> list[Acceptance]:
        return [each for each in self._acceptances if each not in self._used]
