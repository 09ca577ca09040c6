import os
import socket

import pytest
from hypothesis import HealthCheck, settings

from schemalab import limits, providers
from tests.shared_data import missing

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=100, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "real_server_url", "real_ollama_url"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def private_environment(tmp_path, monkeypatch):
    """No test sees the developer's keys or history."""
    monkeypatch.setenv("SCHEMALAB_HOME", str(tmp_path / "home"))
    for provider in providers.everyone():
        if provider.key_env:
            monkeypatch.delenv(provider.key_env, raising=False)


@pytest.fixture(scope="session", autouse=True)
def no_local_servers():
    """The search for local servers, here and in every app that a test starts, gets a port of ours that is closed."""
    with socket.socket() as held, pytest.MonkeyPatch.context() as patch:
        held.bind(("127.0.0.1", 0))
        patch.setenv("SCHEMALAB_LOCAL_PORTS", str(held.getsockname()[1]))
        yield


@pytest.fixture(scope="session")
def sandbox_url():
    from schemalab import sandbox

    return sandbox.ensure_running()


@pytest.fixture(scope="session")
def real_server_url():
    return os.environ.get("SCHEMALAB_REAL_SERVER") or missing("set SCHEMALAB_REAL_SERVER to llama.cpp's URL, with /v1")


@pytest.fixture(scope="session")
def real_ollama_url():
    return os.environ.get("SCHEMALAB_REAL_OLLAMA") or missing("set SCHEMALAB_REAL_OLLAMA to Ollama's URL, without /v1")


@pytest.fixture(autouse=True)
def own_limits(monkeypatch):
    """A shared app lowers them for the whole process, which here runs other tests too."""
    for name in limits.WHEN_SHARED:
        monkeypatch.setattr(limits, name, getattr(limits, name))


@pytest.fixture
def shared_machine(own_limits):
    limits.share_the_machine()
