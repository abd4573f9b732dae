"""A reformat makes nothing due, and no way of running the suite again raises a question."""

import sys

from tests.real.seeded.clones import QUIET

SHUFFLE = """
import os, random

def pytest_collection_modifyitems(items):
    random.Random(os.environ["PYTHONHASHSEED"]).shuffle(items)
"""
SEEDS = 40
WAYS = {
    "again": (),
    "in random order": ("-p", "shuffle"),
    "under xdist": ("-p", "xdist", "-n", "2"),
}


def check_reruns(clone):
    """Each run is a real process, and each commit builds on the one before."""
    (clone.install.folder / "shuffle.py").write_text(SHUFFLE)
    for width in (60, 120):
        ruff = (sys.executable, "-m", "ruff", "format", "--isolated", "--no-cache")
        clone.must(*ruff, f"--line-length={width}", "src", "tests")
        changed = clone.must("git", "diff", "--name-only").splitlines()
        yield f"files reformatted at {width} columns", len(changed)
        yield f"FAULT: problems at {width} columns", _problems(clone)
    seeds = iter(range(SEEDS))
    for label, options in [*WAYS.items()] * 2:
        command = ("pytest", *QUIET, *clone.suite.plugins, *options, *clone.suite.files)
        env = _that_passes(clone, command, seeds)
        ran = clone.must(*command, "-p", "surfex", **env)
        assert "surfex: stored" in ran, ran
        confirmed = clone.must("git", "surfex", "confirm", "--evidence")
        yield f"confirm --evidence after a run {label}", confirmed.strip()
        yield f"FAULT: problems after a run {label}", _problems(clone, "--evidence")
    clone.reset()


def _that_passes(clone, command, seeds):
    """The environment for the next seed that passes without Surfex: some orders fail structlog."""
    env = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    env["PYTHONPATH"] = f"{clone.root / 'src'}:{clone.install.folder}"
    for seed in seeds:
        env["PYTHONHASHSEED"] = str(seed)
        if "shuffle" not in command or clone.run(*command, **env).returncode == 0:
            return env
    raise AssertionError("the suite fails in every order that was tried")


def _problems(clone, *options):
    problems = []
    for status in (clone.status(), clone.status("--verify", *options)):
        found = [*status["relations"], *status["findings"]]
        problems += [f"{each.get('id', '')} {each['message']}" for each in found if each["fails"]]
        problems += [each["id"] for each in status["findings"] if each["flag"] == "unchecked"]
    proved = clone.surfex("prove", "--format", "json")
    if proved["code"] or '"questions":[]' not in "".join(proved["output"].split()):
        problems.append(proved["output"])
    if clone.must("git", "status", "--porcelain") and clone.is_commit_blocked():
        problems.append("the commit is blocked")
    return problems
