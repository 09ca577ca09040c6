import socket
import sys

import httpx
from click.testing import CliRunner

from schemalab.cli import main
from tests.browser.app_server import free_port, run_server


def test_the_sandbox_runs_alone_and_prints_its_address():
    port = free_port()
    with run_server([sys.executable, "-m", "schemalab", "sandbox", "--port", str(port)], port) as server:
        assert len(httpx.get(f"{server.url}/v1/models", timeout=60, trust_env=False).json()["data"]) == 12
        assert f"{server.url}/v1" in server.log()


def test_a_port_in_use_gets_a_plain_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = CliRunner().invoke(main, ["sandbox", "--port", str(taken.getsockname()[1])])
    assert (result.exit_code, "Choose another with --port" in result.output) == (2, True)
