import httpx
import pytest

from tests.sandbox.asking import Api


@pytest.fixture(scope="session")
def api(sandbox_url):
    with httpx.Client(base_url=sandbox_url, timeout=60, trust_env=False) as http:
        yield Api(http)
