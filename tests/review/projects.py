"""A retry helper, reviewed through a units file."""

import json

from tests.sandbox import Sandbox

RETRY = """\
import time

DEFAULT_MAX_RETRIES = 2


def do(action, max_retries=0, delay=0.0, cancelled=None):
    retries = max_retries or DEFAULT_MAX_RETRIES
    for attempt in range(retries + 1):
        if cancelled and cancelled():
            raise InterruptedError
        try:
            return action()
        except OSError:
            if attempt == retries:
                raise
            time.sleep(delay)
"""
SUCCESS_ONLY = """\
import retry


def test_success():
    assert retry.do(lambda: "fine") == "fine"
"""
BEHAVIORS = [
    "A failed call is retried before do gives up",
    "do waits delay between retry attempts",
    "do raises an error when every attempt fails",
    "A cancelled call stops the retry loop",
]
CONCRETE = "## Retry\n\nRetries are attempted up to `max_retries` (default 3).\n"
VAGUE = "## Retry\n\nThe client retries transient failures sensibly.\n"


def unit(**changes):
    return {
        "name": "retry",
        "spec_heading": "## Retry",
        "implementation": ["retry.py"],
        "tests": ["test_retry.py"],
        "behaviors": BEHAVIORS,
    } | changes


def listed(folder, *units, files=None):
    """A folder that is no repository and has no config."""
    project = Sandbox(folder)
    contents = json.dumps({"spec": "spec.md", "units": units or [unit()]})
    project.write({"retry.py": RETRY, "test_retry.py": SUCCESS_ONLY, "spec.md": CONCRETE})
    project.write({"jev-review.json": contents, **(files or {})})
    return project


def reviewed(project, *args, code):
    if (project.path / "jev-review.json").exists():
        args = ("--units", "jev-review.json", *args)
    result = project.invoke("review", "--json", *args)
    assert result.exit_code == code, result.output
    return json.loads(result.stdout)


def coverage(result):
    return [behavior["covered"] for behavior in result["behaviors"]]
