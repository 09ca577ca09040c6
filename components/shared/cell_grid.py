"""A table of short states, one of whose cells can be picked."""

from collections.abc import Sequence

import streamlit as st

# A cell's first sign carries its state; the colour only repeats it.
_TINTS = {"✓": "26, 158, 85", "✕": "229, 72, 77", "!": "217, 130, 0", "≠": "160, 70, 220", "~": "59, 130, 246"}


def cell_grid(key: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[int, str] | None:
    """The row's index and the column's name of the picked cell."""
    import pandas as pd

    table = pd.DataFrame(rows, columns=list(header)).style.map(lambda text: _tint(str(text)))
    selection = st.dataframe(
        table,
        key=key,
        hide_index=True,
        on_select="rerun",
        selection_mode="single-cell",
        row_height=26,
        height=min(380, 38 + 26 * len(rows)),  # what a cell opens should be in sight under it
    )
    cells = selection["selection"]["cells"]
    return cells[0] if cells and cells[0][0] < len(rows) else None


def _tint(text: str) -> str:
    return f"background-color: rgba({_TINTS[text[0]]}, 0.18)" if text[:1] in _TINTS else ""
