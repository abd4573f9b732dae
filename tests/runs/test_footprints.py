"""What a result stands on: its footprint, its expected values and its entry points."""

import pytest

from surfex.model.footprints import ALL_CODE
from tests.runs.harness import FORKING, TAGGED, run, shared_run

WREN = """
import json
import os
from importlib import import_module
from pathlib import Path

HERE = Path(__file__).parent
_settings = None


def public_callee():
    return 1


def send():
    return public_callee()


def untouched():
    return 1


def make_input():
    return 1


def consume(value):
    return value


def in_fixture():
    return 1


def rates():
    return json.loads((HERE / "rates.json").read_text())


def has_logo():
    return os.path.exists(HERE / "logo.svg") and not (HERE / "dark.svg").is_file()


def themes():
    return os.listdir(HERE / "themes")


def load_settings():
    return json.loads((HERE / "settings.json").read_text())


def settings():
    global _settings
    if _settings is None:
        _settings = load_settings()
    return _settings


def plugin(name):
    return import_module(f"wren.{name}").NAME


def page():
    import templating

    return templating.render(HERE / "page.html")


def other_page():
    import templating

    return templating.render(HERE / "page.html")


def logged(function):
    def wrapper(*args):
        return function(*args)

    return wrapper


@logged
def handler():
    return send()


def middleware(call_next):
    return in_fixture() and call_next()


def stub():
    raise NotImplementedError


class Unused:
    pass
"""

TABLE = """
from pathlib import Path


def build():
    return Path(__file__).with_name("table.txt").read_text()


TABLE = build()
"""

LIBRARY = """
_kept = {}


def render(path):
    if path not in _kept:
        _kept[path] = path.read_text()
    return _kept[path]


def route(name):
    if name not in _kept:
        _kept[name] = __import__("importlib").import_module(name).URLS
    return _kept[name]


def reverse(name):
    return route(name)


def serve(function, middleware):
    return middleware(lambda: function())
"""

CONFTEST = """
import pytest

import wren


@pytest.fixture(autouse=True)
def everywhere():
    return wren.Unused


@pytest.fixture
def prepared():
    return wren.in_fixture()


def pytest_addoption(parser):
    parser.addoption("--backwards", action="store_true")


def pytest_collection_modifyitems(config, items):
    if config.option.backwards:
        items.reverse()
"""

TESTS = f"""{TAGGED}
import gc
import subprocess
import sys
import traceback
import unittest
from pathlib import Path

import templating

import wren


def test_callee(prepared):
    gc.collect()
    assert wren.send()


def test_input():
    assert wren.consume(wren.make_input())


def test_framework():
    assert templating.serve(wren.handler, wren.middleware)


def test_data():
    assert wren.rates() and wren.themes()


def test_existence():
    assert wren.has_logo()


def test_expected():
    assert str(wren.send()) == Path("tests/expected.txt").read_text()


def test_output():
    Path("out.txt").write_text("1")
    assert Path("out.txt").read_text() and traceback.format_stack()


def test_memo_one():
    assert wren.settings()


def test_memo_two():
    assert wren.settings()


def test_plugin_one():
    assert wren.plugin("extra")


def test_plugin_two():
    assert wren.plugin("extra")


def test_page_one():
    assert wren.page()


def test_page_two():
    assert wren.other_page()


def test_urls_one():
    assert templating.route("wren.urls")


def test_urls_two():
    assert templating.reverse("wren.urls")


def test_import_one():
    from wren.table import TABLE

    assert TABLE and wren.send()


def test_import_two():
    from wren.table import TABLE

    assert TABLE


def test_no_check():
    wren.send()


class TestOldStyle(unittest.TestCase):
    def setUp(self):
        wren.in_fixture()

    def test_old_style(self):
        self.assertTrue(wren.send())


@pytest.mark.deviation("#1")
def test_stub():
    assert wren.stub()
"""

CHILDREN = f"""{TAGGED}
import subprocess
import sys

CODE = "import wren; wren.rates()"


def test_followed():
    subprocess.run([sys.executable, "-c", CODE], check=True)


def test_tool():
    subprocess.run(["git", "--version"], check=True)


def test_own_environment():
    subprocess.run([sys.executable, "-c", CODE], env={{}}, check=True)


def test_without_site():
    subprocess.run(f"{{sys.executable}} -BS -c '{{CODE}}'", shell=True, check=True)


def test_script():
    subprocess.run(["sh", "tool.sh"], check=True)
"""

FILES = {
    ".gitignore": "__pycache__/\nlib/\n",
    "pytest.ini": "[pytest]\npythonpath = lib/site-packages\n",
    "lib/site-packages/templating.py": LIBRARY,
    "out.txt": "left by the last run",
    "tool.sh": "true",
    "wren/logo.svg": "",
    "wren/__init__.py": WREN,
    "wren/table.py": TABLE,
    "tests/test_first.py": "import wren.urls",
    "wren/urls.py": 'URLS = ["/"]',
    "wren/extra.py": 'NAME = "extra"',
    **dict.fromkeys(("wren/rates.json", "wren/settings.json", "wren/table.txt"), "1"),
    **dict.fromkeys(("wren/page.html", "wren/themes/dark.css", "tests/expected.txt"), "1"),
    "tests/conftest.py": CONFTEST,
    "tests/test_parts.py": TESTS,
}
MEMO = {"settings", "load_settings", "file:wren/settings.json"}
AT_IMPORT = {"wren/table.py::build", "wren/table.py::TABLE", "file:wren/table.txt"}
HAS = {
    "test_callee": {"send", "public_callee", "in_fixture", "file:pytest.ini"},
    "test_data": {"rates", "file:wren/rates.json", "file:wren/themes/"},
    "test_existence": {"wren/logo.svg::<exists>", "wren/dark.svg::<exists>"},
    "test_memo_one": MEMO,
    "test_memo_two": MEMO,
    "test_plugin_one": {"wren/extra.py::NAME"},
    "test_plugin_two": {"wren/extra.py::NAME"},
    "test_page_one": {"file:wren/page.html"},
    "test_page_two": {"file:wren/page.html"},
    "test_urls_one": {"wren/urls.py::URLS"},
    "test_urls_two": {"wren/urls.py::URLS"},
    "test_import_one": AT_IMPORT,
    "test_import_two": AT_IMPORT,
}

ran = shared_run(FILES | {"tests/test_children.py": CHILDREN})


def parts(ran, test):
    return {part.removeprefix("wren/__init__.py::") for part in ran[test].footprint}


def files(ran, test):
    return {part for part in ran[test].footprint if part.startswith("file:")}


@pytest.mark.parametrize("test", HAS)
def test_a_footprint_holds_what_the_test_depends_on_and_not_the_rest(ran, test):
    assert HAS[test] <= parts(ran, test)
    assert not {"untouched", ALL_CODE} & parts(ran, test)
    assert files(ran, test) <= {*HAS[test], "file:pytest.ini"}


@pytest.mark.parametrize(
    "options", [("--backwards",), ("-p", "pytest_forked", "-p", "forking", "--forked")]
)
def test_order_and_forking_change_no_footprint(ran, project, options):
    project.write(FILES | {"lib/site-packages/forking.py": FORKING})
    other = run(project, *options)
    for test in other.outcomes:
        assert other[test].footprint == ran[test].footprint
        assert other[test].entry_points == ran[test].entry_points


def test_the_run_holds_a_version_of_every_part(ran):
    assert all(ran.run.code[name] for result in ran.run.results for name in result.versioned)


def test_a_file_that_only_the_test_opens_is_expected(ran):
    assert ran["test_expected"].expected == ("file:tests/expected.txt",)
    assert files(ran, "test_expected") == {"file:pytest.ini"}


def test_a_tests_output_and_the_sources_of_a_traceback_are_no_parts(ran):
    assert (files(ran, "test_output"), ran["test_output"].expected) == ({"file:pytest.ini"}, ())


@pytest.mark.parametrize(
    ("test", "entry"),
    [
        ("callee", "send"),
        ("input", "consume"),
        ("framework", "handler"),
        ("import_one", "send"),
        ("old_style", "send"),
    ],
)
def test_entry_points_leave_out_callees_fixtures_and_the_making_of_input(ran, test, entry):
    assert ran[f"test_{test}"].entry_points == (f"wren.{entry}",)
    assert "wren.Unused" not in ran.exercised(f"test_{test}")


def test_a_pass_says_whether_it_checked_and_a_red_whether_it_met_a_stub(ran):
    assert (ran["test_callee"].checked, ran["test_no_check"].checked) == (True, False)
    assert (ran["test_stub"].outcome, ran["test_stub"].lacked_code) == ("failed", True)


def test_a_child_that_is_followed_reports_its_files(ran):
    assert {"rates", "file:wren/rates.json"} <= parts(ran, "test_followed")
    assert ALL_CODE not in parts(ran, "test_followed") | parts(ran, "test_tool")


@pytest.mark.parametrize("test", ["test_own_environment", "test_without_site", "test_script"])
def test_a_child_that_cannot_be_followed_stands_on_all_the_code_and_its_data(ran, test):
    assert {ALL_CODE, "file:wren/rates.json"} <= parts(ran, test)
    assert ("file:tool.sh" in parts(ran, test)) == (test == "test_script")


def test_a_data_file_that_is_edited_under_the_run_voids_it(project):
    edit = "subprocess.run('echo 2 > wren/$NAME.json', shell=True, check=True)"
    project.write(FILES | {"tests/test_z.py": f"import subprocess\ndef test_edit():\n    {edit}"})
    void = run(project, "-k", "data or edit", env={"NAME": "rates"}).run.void
    assert void.startswith("wren/rates.json changed while the tests ran")
