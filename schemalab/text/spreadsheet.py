"""Tables as files that a spreadsheet opens safely."""

import csv
import io
import re
from numbers import Number
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

# Some locales split at semicolons and ignore our quotes, so a formula can start there too.
_FORMULA_START = re.compile(r"""\A(?=[\t\r]|[\s\x00\ufeff]*+[=+\-@＝＋－＠])|(?<=;)(?=[ "]*+[=+\-@])""")


def to_csv(frame: "DataFrame") -> bytes:
    """Text that would start a formula gets an apostrophe first. The BOM tells Excel that the file is UTF-8."""
    from pandas import isna

    def defuse(cell: Any) -> Any:
        if isna(cell) is True:
            return None
        return cell if isinstance(cell, Number) else _FORMULA_START.sub("'", str(cell))

    text = io.StringIO()
    rows: list[Any] = [map(str, frame.columns), *frame.itertuples(index=False, name=None)]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(defuse, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")
