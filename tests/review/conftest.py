import os

import pytest


@pytest.fixture(autouse=True)
def surroundings(home, monkeypatch):
    """Trials start sooner with no other plugin, and no test may find the real service."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    for name in list(os.environ):
        if name.startswith("TYPESAFE_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TYPESAFE_BASE_URL", "unset://no-host")
