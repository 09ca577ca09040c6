import json
import subprocess
import sys

import pytest

from schemalab.cli.console import read_bytes
from schemalab.errors import SchemaLabError


@pytest.mark.parametrize("size", [1, 200_000])
def test_a_file_is_read_whole_up_to_the_limit_and_refused_past_it(tmp_path, size):
    file = tmp_path / "file"
    data = (bytes(range(251)) * 800)[:size]
    file.write_bytes(data)
    assert read_bytes(str(file), size) == read_bytes(str(file), 10 * size) == data
    with pytest.raises(SchemaLabError, match="larger than the limit"):
        read_bytes(str(file), size - 1)


def test_a_windows_pipe_gets_utf8_on_both_streams(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")

    def run(command, data):
        arguments = [sys.executable, "-m", "schemalab", command, "-", "--provider", "openai"]
        return subprocess.run(arguments, input=data, capture_output=True, check=False)

    schema = json.dumps({"type": "object", "properties": {"名前": {"type": "string"}, "é": {"type": "string"}}})
    checked, fixed = run("check", schema.encode()), run("fix", schema.encode())
    assert (checked.returncode, "名前" in checked.stdout.decode(), "名前" in fixed.stderr.decode()) == (1, True, True)
    assert json.loads(fixed.stdout.decode())["required"] == ["名前", "é"]
    assert run("check", fixed.stdout).returncode == 0
