"""Starting is quick as long as each front loads only what it uses."""

import os
import subprocess
import sys

import pytest

from tests.servers import delta, sse

ON_DEMAND = {"mcp", "genai_prices", "pydantic", "pandas", "pyarrow", "jsonschema", "openai", "tokenizers", "llguidance"}
FOR_THE_APP = {"streamlit", "sqlite3"}
FOR_REQUESTS = {"httpx", "asyncio"}
COMMAND = "from schemalab.cli import main; main(standalone_mode=False)"
FIRST_PAGE = """
from streamlit.testing.v1 import AppTest
page = AppTest.from_string("import app; app.main()", default_timeout=60).run()
assert page.button(key="primary-output") and not page.exception
"""


def modules_loaded(tmp_path, code, *arguments):
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules))"
    command = [sys.executable, "-c", f"{report}\n{code}", *map(str, arguments)]
    ended = subprocess.run(command, env=os.environ | {"SCHEMALAB_HOME": str(tmp_path)}, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return set(ended.stdout.splitlines()[-1].split())


def test_check_loads_no_format_and_no_heavy_library(tmp_path):
    (file := tmp_path / "schema.json").write_text('{"type": "object", "properties": {"name": {"type": "string"}}}')
    loaded = modules_loaded(tmp_path, COMMAND, "check", file)
    assert "schemalab.doctor.diagnose" in loaded
    assert not loaded & {*ON_DEMAND, *FOR_THE_APP, *FOR_REQUESTS, "yaml", "hashlib", "schemalab.wire.registry"}


def test_replay_loads_neither_the_client_nor_the_validator(tmp_path):
    (file := tmp_path / "reply.sse").write_bytes(sse(delta(content="Hi"), delta("stop"), "[DONE]"))
    loaded = modules_loaded(tmp_path, COMMAND, "replay", file)
    assert "schemalab.wire.decoder" in loaded
    assert not loaded & {*ON_DEMAND, *FOR_THE_APP, *FOR_REQUESTS, "jsonschema_rs"}


def test_launch_loads_no_library_that_only_some_feature_needs(tmp_path):
    assert not modules_loaded(tmp_path, "import app") & ON_DEMAND


@pytest.mark.slow
def test_the_first_page_loads_no_library_that_only_some_feature_needs(tmp_path):
    assert not modules_loaded(tmp_path, FIRST_PAGE) & ON_DEMAND
