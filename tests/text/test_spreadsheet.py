import csv
import io

import pandas as pd
import pytest

from schemalab.text.spreadsheet import to_csv


def rows(data, delimiter=","):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""), delimiter=delimiter))


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+2", "@SUM(A1)", "\t1", "\r=1", "  =1", "\n=1", "＝1"])
@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_text_that_would_be_a_formula_stays_text(text, dtype):
    assert rows(to_csv(pd.DataFrame({text: [text]}, dtype=dtype))) == [[f"'{text}"], [f"'{text}"]]


def test_no_formula_starts_where_a_spreadsheet_splits_at_semicolons():
    [_, cells] = rows(to_csv(pd.DataFrame({"n": [1], "text": ["a;=1+1;b"]})), delimiter=";")
    assert cells[1] == "'=1+1"


def test_numbers_gaps_and_ordinary_text_are_unchanged():
    text = 'Привет, "世界"\nx=1'
    frame = pd.DataFrame({"n": [-1.5, None], "count": pd.array([-3, None], "Int64"), 7: [text, None], "l": [[1], []]})
    data = to_csv(frame)
    assert data.startswith(b"\xef\xbb\xbf")
    assert rows(data) == [["n", "count", "7", "l"], ["-1.5", "-3", text, "[1]"], ["", "", "", "[]"]]


def test_an_empty_table_and_broken_text_are_written():
    assert rows(to_csv(pd.DataFrame(columns=["a"]))) == [["a"]]
    assert rows(to_csv(pd.DataFrame({"a": ["x\ud800"]}, dtype=object))) == [["a"], ["x?"]]
