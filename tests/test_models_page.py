from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest


@pytest.mark.slow
def test_the_tick_follows_the_sidebar_and_the_evidence_has_its_own_column():
    app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
    app.switch_page(str(Path(__file__).parents[1] / "pages" / "models.py")).run()
    key = next(key for key in app.session_state["screen"].ties if key.startswith("models-"))
    table = app.dataframe[0].value
    for model in ("Kimi-K3-3BIT-REAP", "shannon-2-pro"):
        app.selectbox(key="model").select(model).run()
        (row,) = app.session_state[key]["selection"]["rows"]
        assert table["model"].iloc[row] == model
    assert [*table["tools"].iloc[row], *table["forced_choice"].iloc[row]] == ["✓ yes", "✕ no"]
    assert table["evidence"].iloc[row] == "documented (tools, json_schema: reported)"
