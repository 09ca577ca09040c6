"""Tables as files that a spreadsheet opens safely."""

import csv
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
        return cell if isinstance(cell, Number) or isna(cell) is True else _FORMULA_START.sub("'", str(cell))

    cells = frame.astype(object).map(defuse)
    header = [defuse(str(name)) for name in frame.columns]
    text = cells.to_csv(index=False, header=header, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\r\n")
    return text.encode("utf-8-sig", "replace")
