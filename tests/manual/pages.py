"""Reads the manual's pages: their fenced blocks, links and anchors."""

import re
import textwrap
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

_FENCE = re.compile(r"^( *)(```+)(\w*)\n(.*?)^\1\2$", re.MULTILINE | re.DOTALL)
_SUFFIXES = {"python": "py", "yaml": "ya?ml", "text": "txt", "typescript": "ts", "markdown": "md"}


@dataclass(frozen=True)
class Block:
    language: str
    text: str
    line: int
    introduction: str  # the paragraph before it

    @property
    def file(self):
        """The last name in the introduction whose ending fits the language."""
        suffix = _SUFFIXES.get(self.language, self.language)
        names = re.findall(rf"`((?:[\w.-]+/)*[\w.-]+\.{suffix})`", self.introduction)
        return names[-1] if names else None

    @property
    def is_run(self):
        return (
            self.language in ("console", "python", "pycon")
            and not self.file
            and "<!-- not run" not in self.introduction
        )

    @property
    def commands(self):
        """Of a console block: each command, with the output that is shown for it."""
        assert self.text.startswith("$ "), f"line {self.line}: a console block starts with a command"
        parts = re.split(r"^\$ ((?:.*\\\n)*.*)\n", self.text, flags=re.MULTILINE)
        return list(zip(parts[1::2], parts[2::2], strict=True))


def blocks(page, language=None):
    text, found, end = (ROOT / page).read_text(encoding="utf-8"), [], 0
    for fence in _FENCE.finditer(text):
        introduction = text[end : fence.start()].strip().rpartition("\n\n")[2]
        found.append(Block(fence[3], textwrap.dedent(fence[4]), text.count("\n", 0, fence.start(4)) + 1, introduction))
        end = fence.end()
    return [block for block in found if language in (None, block.language)]


def prose(page):
    return _FENCE.sub("", (ROOT / page).read_text(encoding="utf-8"))


def relative_links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [target for target in targets if "://" not in target]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}
