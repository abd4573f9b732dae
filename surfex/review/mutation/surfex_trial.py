"""The pytest plugin of a trial, in place of the one that keeps evidence.

It is copied out and loaded by whatever Python runs the project's tests, so it imports only pytest.
"""

import os
import resource
from collections.abc import Generator

import pytest


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> Generator[None]:
    # Should the review itself be killed, this still ends an endless loop, in children too.
    seconds = int(os.environ["SURFEX_TRIAL_CPU"])
    if resource.getrlimit(resource.RLIMIT_CPU)[1] == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
    options = early_config.known_args_namespace
    options.cov_source = []  # a few tests would miss the whole suite's coverage target
    if hasattr(options, "numprocesses"):
        args.append("--numprocesses=0")
    yield


def pytest_configure(config: pytest.Config) -> None:
    for marker in ("verifies", "deviation"):
        config.addinivalue_line("markers", marker)


def pytest_itemcollected(item: pytest.Item) -> None:
    if item.get_closest_marker("deviation"):
        item.add_marker(pytest.mark.skip("it fails with or without a change"))
