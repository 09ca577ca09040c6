import re
from pathlib import Path

from click.testing import CliRunner

from schemalab.cli import main
from tests.manual.pages import blocks


def test_the_example_runs_on_llama_cpp(tmp_path, monkeypatch, real_server_url):
    monkeypatch.chdir(tmp_path)
    Path("orders.yaml").write_text(blocks("docs/suites.md", "yaml")[0].text, encoding="utf-8")
    result = CliRunner().invoke(main, ["test", "orders.yaml", "--base-url", real_server_url, "--model", "smollm2"])
    assert re.search(r"valid +3 of 3.*\n +right +[123] of 3", result.stdout), result.output
    assert result.exit_code == ("✗" in result.stdout)
