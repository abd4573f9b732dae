"""What a series of runs leaves in the store for the engine to weigh."""

from tests.runs.harness import SEND_TEST, TAGGED, WREN, stored

USES_FIXTURE = f"""{TAGGED}

def test_message(message):
    assert message
"""
CONFTEST = """
import pytest

import wren


@pytest.fixture
def message():
    assert wren.recv() == "hello"
    return wren.recv()
"""


def history(project, test="test_send"):
    pairs = ((run, result) for run in stored(project) for result in run.results)
    return [(run, result) for run, result in pairs if result.test.endswith(test)]


def test_the_first_red_and_the_green_after_it_are_of_one_version_of_the_test(project):
    test = SEND_TEST.replace("import wren", "from wren import send").replace("wren.send", "send")
    project.write({"tests/test_send.py": test, "wren/__init__.py": ""})
    project.pytest(code=2)
    project.write({"wren/__init__.py": WREN})
    project.pytest()
    (red_run, red), (green_run, green) = history(project)
    assert (red.outcome, red.named, green.outcome) == ("failed", ("wren.send",), "passed")
    assert red.version == green.version
    assert "wren.send" in green_run.code.keys() - red_run.code.keys()


def test_a_crash_put_into_the_package_and_taken_out_leaves_no_red(project):
    project.write({"tests/test_send.py": SEND_TEST, "wren/__init__.py": f"{WREN}\nNone.crash\n"})
    assert "1 in error (not red)" in project.pytest(code=2)
    project.write({"wren/__init__.py": WREN})
    project.pytest()
    assert "failed" not in [result.outcome for _, result in history(project)]


def test_a_red_by_chance_keeps_its_code_and_only_the_tags_it_ran_with(project):
    chancy = SEND_TEST.replace("== 2", '== int(__import__("os").environ["SIZE"])')
    project.write({"tests/test_send.py": chancy})
    project.pytest(env={"SIZE": "3"}, code=1)
    project.edit("tests/test_send.py", '"sending"', '"sending", "limits"')
    project.pytest(env={"SIZE": "2"})
    (red_run, red), (green_run, green) = history(project)
    assert green_run.code.items() <= red_run.code.items()
    assert red.version == green.version
    assert green.units.keys() - red.units.keys() == {"spec.md#limits"}


def test_a_weakened_fixture_makes_a_new_version_and_a_skip_replaces_a_green(project):
    files = {"tests/test_message.py": USES_FIXTURE, "tests/test_send.py": SEND_TEST}
    project.write({"tests/conftest.py": CONFTEST, **files})
    project.pytest()
    ((_, before),) = history(project, "test_message")
    project.edit("tests/conftest.py", '    assert wren.recv() == "hello"\n', "")
    project.edit("tests/test_send.py", "def test", "@pytest.mark.skip\ndef test")
    project.pytest()
    assert history(project, "test_message")[-1][1].version != before.version
    assert history(project)[-1][1].outcome == "skipped"
