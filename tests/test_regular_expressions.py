"""Before Python 3.11.5, as on Debian 12, a possessive `(?:...)*+` keeps what its last, failed turn had matched.

`(?>...)*+` means the same, and is right in every version.
"""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|(?P<open>\(\??>?)|\)(?P<possessive>(?:[*+?]|\{[\d,]+\})\+)?")


def unsafe_groups(line):
    """Where each such group opens."""
    opened, found = [], []
    for piece in PIECE.finditer(line):
        if piece["open"]:
            opened.append(piece)
        elif piece[0].startswith(")") and opened:
            start = opened.pop()
            found += [start.start()] if piece["possessive"] and start[0] != "(?>" else []
    return found


def test_every_possessive_group_is_atomic():
    assert unsafe_groups(r"a(?:[()]|(?>b)++)*+(?:c)*") == [1]
    files = [path for pattern in ("*.py", "*.toml", "*.jinja") for path in (ROOT / "schemalab").rglob(pattern)]
    assert [line for path in files for line in path.read_text("utf-8").splitlines() if unsafe_groups(line)] == []
