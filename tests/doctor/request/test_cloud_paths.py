"""A cloud's own path behind another host is still no base URL to add an endpoint's path to."""

import pytest

from schemalab.cli.server import read_request
from schemalab.errors import SchemaLabError

BODY = '{"anthropic_version": "1", "max_tokens": 9, "messages": [{"role": "user", "content": "Hi"}]}'


@pytest.mark.parametrize("path", ["/model/claude/invoke", "/v1/models/claude:rawPredict"])
def test_it_is_not_sent(path, tmp_path):
    file = tmp_path / "request.sh"
    file.write_text(f"curl https://gateway.test{path} -d '{BODY}'")
    with pytest.raises(SchemaLabError, match="explained but not sent"):
        read_request(str(file))
