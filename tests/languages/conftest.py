import pytest


@pytest.fixture(scope="session")
def go_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("go-cache")


@pytest.fixture(autouse=True)
def quick_and_offline_toolchains(monkeypatch, go_cache):
    monkeypatch.setenv("GOCACHE", str(go_cache))
    monkeypatch.setenv("GOTOOLCHAIN", "local")
    monkeypatch.setenv("GOPROXY", "off")
    monkeypatch.setenv("ELIXIR_ERL_OPTIONS", "+sbwt none +sbwtdcpu none +sbwtdio none")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
