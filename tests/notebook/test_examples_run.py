from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

# What each notebook's text promises that the reader will see.
SHOWN = {
    "1-structured-output": ["Person(name='Ada Lovelace', age=36", "multipleOf", "✕ Cut off", "What the model receives"],
    "2-tools": ["temperature -40", "Round 3", "VBox"],
    "3-compare": ["60 of 60 finished", "simulated", "median_seconds"],
}
FOLDER = Path(__file__).parents[2] / "notebooks"


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_an_example_notebook_runs(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, timeout=120).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    shown = "".join(str(form) for output in outputs for form in output.get("data", {}).values()).lower()
    assert [words for words in SHOWN[path.stem] if words.lower() not in shown] == []
