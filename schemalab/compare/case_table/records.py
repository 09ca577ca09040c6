"""The rows of a CSV or JSON Lines text, each with its line, before anything is known of what they mean."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from schemalab import limits
from schemalab.text import document
from schemalab.text.document import DocumentError

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20  # that may stand above the header
_LINE_END = re.compile(r"\r\n?|\n")
_CSV_FAULTS = {
    "unexpected end of data": "a quote in this row is never closed",
    "expected after": 'a quoted cell goes on after its closing quote; inside quotes, write a quote as ""',
}


class Record(NamedTuple):
    line: int
    cells: dict[str, Any]  # by column
    row: int = 0  # as a spreadsheet counts it, which is not its line once a cell has held a line break

    def error(self, cause: str) -> DocumentError:
        return DocumentError(cause if self.row in (0, self.line) else f"in row {self.row}, {cause}", self.line)


class Records(NamedTuple):
    rows: Iterator[Record]
    separator: str = ""  # of a CSV file, whose cells are all text


def read_records(text: str, is_header: Callable[[list[str]], bool]) -> Records | None:
    """None for a CSV text in which no row `is_header`."""
    text = text.removeprefix("\ufeff")
    if text.lstrip().startswith("```"):  # copied from a chat; the lines keep their numbers
        text = re.sub(r"```\w*", "", text, count=1).rstrip().removesuffix("```")
    if re.match(r"\s*+\[\s*+[{\]]", text):
        return Records(_json_array(text))
    if re.match(r"(?>\s*+(?:#|//).*+)*+\s*+\{", text):
        return Records(_json_lines(text))
    csv.field_size_limit(max(len(text), csv.field_size_limit()))
    headers = {mark: found for mark in _SEPARATORS if (found := _find_header(text, mark, is_header))}
    if not headers:
        return None
    # A table of one column has no separator, so it is read with one that splits none of its rows.
    separator = max(headers, key=lambda mark: (len(headers[mark][1]), mark not in text))
    return Records(_csv_records(text, separator, *headers[separator]), separator)


def _json_array(text: str) -> Iterator[Record]:
    parsed = document.parse_request(text)
    for index, value in enumerate(parsed.value):
        yield _json_record(value, parsed.line(f"/{index}"))


def _json_lines(text: str) -> Iterator[Record]:
    for number, line in enumerate(_LINE_END.split(text), 1):
        if line.strip() and not line.lstrip().startswith(("#", "//")):
            try:
                value = document.parse_request(line.strip().removesuffix(",")).value
            except DocumentError as error:
                raise DocumentError(f"{error.cause}. Each line must be one whole JSON object", number) from None
            yield _json_record(value, number)


def _json_record(value: Any, line: int) -> Record:
    if not isinstance(value, dict):
        raise DocumentError('a case must be a JSON object, such as {"prompt": "Ada is 36."}', line)
    record = Record(line, value)
    _check_width(record, len(value))
    return record


def _check_width(place: Record, columns: int) -> None:
    if columns > limits.CASE_TABLE_COLUMNS:
        raise place.error(f"there are more columns than the limit of {limits.CASE_TABLE_COLUMNS:,}")


def _reader(text: str, separator: str, *, strict: bool) -> Any:
    return csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict)


def _find_header(text: str, separator: str, is_header: Callable[[list[str]], bool]) -> tuple[int, list[str]] | None:
    """Its row and its cells. A title such as "Questions" gives way to a header of several columns below it."""
    found = None
    for row, cells in enumerate(islice(_reader(text, separator, strict=False), _TITLE_ROWS), 1):
        names = [cell.strip() for cell in cells]
        if is_header(names) and (found is None or sum(map(bool, found[1])) == 1 < sum(map(bool, names))):
            found = row, names
    return found


def _csv_rows(text: str, separator: str) -> Iterator[tuple[Record, list[str]]]:
    reader, place = _reader(text, separator, strict=True), Record(1, {}, 1)
    try:
        for cells in reader:
            yield place, cells
            place = Record(reader.line_num + 1, {}, place.row + 1)
    except csv.Error as error:
        cause = next((plain for said, plain in _CSV_FAULTS.items() if said in str(error)), str(error))
        raise place.error(cause) from None


def _csv_records(text: str, separator: str, header_row: int, header: list[str]) -> Iterator[Record]:
    for place, cells in islice(_csv_rows(text, separator), header_row - 1, None):
        cells = [cell.strip() for cell in cells]
        if place.row == header_row:
            _check_width(place, len(header))
            if twice := next((name for name in header if name and header.count(name) > 1), ""):
                raise place.error(f"two columns are named {twice!r}")
        elif any(cells) and cells != header:
            if any(cells[len(header) :]):
                raise place.error(
                    f"there are {len(cells)} cells, but the header has {len(header)}; "
                    f"put quotes around a cell that holds {separator!r}"
                )
            yield place._replace(cells={name: cell for name, cell in zip_longest(header, cells, fillvalue="") if name})
