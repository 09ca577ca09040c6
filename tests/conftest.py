import os

import pytest
from hypothesis import HealthCheck, settings

from schemalab import providers

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    """No test sees the developer's keys or history."""
    monkeypatch.setenv("SCHEMALAB_HOME", str(tmp_path / "home"))
    for provider in providers.everyone():
        if provider.key_env:
            monkeypatch.delenv(provider.key_env, raising=False)


@pytest.fixture(scope="session")
def sandbox_url():
    from schemalab import sandbox

    return sandbox.ensure_running()


@pytest.fixture(scope="session")
def real_server_url():
    url = os.environ.get("SCHEMALAB_REAL_SERVER")
    if not url:
        pytest.skip("set SCHEMALAB_REAL_SERVER to the URL of a llama.cpp server")
    return url
