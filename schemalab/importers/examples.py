"""Example answers, as people paste them."""

import re
from itertools import pairwise

from schemalab import limits
from schemalab.text.document import Document, DocumentError, parse

_FENCE = re.compile(r"^[ \t]*```[\w-]*[ \t]*$", re.MULTILINE)


def read_examples(text: str, name: str = "") -> list[Document]:
    """One value, or several in a row as in JSON Lines."""
    try:
        return [parse(text, name=name)]
    except DocumentError:
        if len(text.encode(errors="replace")) > limits.SCHEMA_BYTES or len(pieces := _pieces(text)) < 2:
            raise
    examples = []
    for lines_before, piece in pieces:
        try:
            examples.append(parse(piece))
        except DocumentError as error:
            raise DocumentError(error.cause, lines_before + error.line, error.column) from None
    return examples


def _pieces(text: str) -> list[tuple[int, str]]:
    """A new example starts on a line that opens a bracket no further in than the first did."""
    lines = _FENCE.sub("", re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))).split("\n")
    filled = [(number, line) for number, line in enumerate(lines) if line.strip()]
    if not filled:
        return []
    first = filled[0][1]
    if not first.lstrip().startswith(("{", "[")):
        return filled if re.match(r'\s*(?:["\d]|-\d|true|false|null)', first) else []
    opening = re.compile(rf"\s{{0,{len(first) - len(first.lstrip())}}}[{{\[]")
    starts = [filled[0][0]]
    for (_, previous), (number, line) in pairwise(filled):
        if opening.match(line) and previous.rstrip().removesuffix(",").endswith(("}", "]")) and first.strip() != "[":
            starts.append(number)
    ends = [*starts[1:], len(lines)]
    return [
        (start, "\n".join(lines[start:end]).rstrip().removesuffix(",")) for start, end in zip(starts, ends, strict=True)
    ]
