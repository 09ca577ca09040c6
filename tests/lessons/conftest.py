import pytest

from schemalab.sandbox import server


@pytest.fixture(autouse=True)
def unpaced(monkeypatch):
    monkeypatch.setattr(server, "PACED_SECONDS", 0)
