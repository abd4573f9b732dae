import pytest

from surfex.model.errors import SurfexError
from tests.scan.python.snapshots import items

IDS = "import pytest\nLIMITS = 'limits'\nlimits = pytest.mark.verifies(LIMITS)"
BARE = "class TestA:\n  def test_a(self): assert 1\n"


def only_test(source):
    (test,) = items({"tests/test_a.py": source, "tests/ids.py": IDS}).values()
    return test


def decorated(decorator, header="import pytest"):
    return f"{header}\nclass TestA:\n  @{decorator}\n  def test_a(self): assert 1\n"


@pytest.mark.verifies("test-versions")
@pytest.mark.parametrize(
    "source",
    [
        decorated("pytest.mark.verifies('limits')"),
        decorated("pt.mark.verifies('limits', 'limits')", "import pytest as pt"),
        decorated("mark.verifies('lim' 'its')", "from pytest import mark"),
        decorated("mark.verifies('limits')", "from pytest import *"),
        decorated("tag('limits')", "import pytest\ntag = pytest.mark.verifies"),
        decorated("m.verifies('limits')", "import pytest\nm = pytest.mark"),
        decorated("pytest.mark.verifies(ids.LIMITS)", "import pytest, ids"),
        decorated("pytest.mark.verifies(f'{L}it' + 's')", "import pytest\nL = 'lim'"),
        decorated("pytest.mark.verifies(*ALL)", "import pytest\nALL = ['limits']"),
        decorated("limits", "from ids import limits"),
        f"import pytest\n@pytest.mark.verifies('limits')\n{BARE}",
        f"import pytest\npytestmark = pytest.mark.verifies('limits')\n{BARE}",
        f"import pytest, ids\npytestmark = [pytest.mark.skip]\npytestmark += [ids.limits]\n{BARE}",
        f"from ids import limits as pytestmark\n{BARE}",
        f"import pytest\n{BARE}  ID = 'limits'\n  pytestmark = [pytest.mark.verifies(ID)]",
        "import ids\n@ids.limits\nclass B: ...\n" + BARE.replace("TestA", "TestA(B)"),
    ],
)
def test_a_tag_is_read_and_is_no_part_of_the_version(source):
    test = only_test(source)
    assert test.tags == ("limits",)
    assert test.version == only_test(BARE).version


@pytest.mark.parametrize(
    "mark", ["skip", "skip(reason='x')", "skipif(wren.OLD, reason='')", "xfail", "deviation('#9')"]
)
def test_skips_and_deviations_are_no_part_of_the_version(mark):
    assert only_test(decorated(f"pytest.mark.{mark}")).version == only_test(BARE).version


def test_any_other_mark_is_part_of_the_version():
    marked = decorated("pytest.mark.filterwarnings('ignore')")
    assert only_test(marked).version != only_test(BARE).version


def test_a_deviation_keeps_its_reference():
    assert only_test(decorated("pytest.mark.deviation('#119')")).deviation == "#119"


@pytest.mark.parametrize("table", ["[ROW, 2]", "ROWS"])
def test_a_tag_on_a_row_counts_for_the_test_but_a_skip_there_changes_it(table):
    def with_row(row, other="2"):
        header = f"import pytest\nROWS = [{row}, {other}]"
        rows = table.replace("[ROW, 2]", f"[{row}, {other}]")
        return only_test(decorated(f"pytest.mark.parametrize('n', {rows})", header))

    tagged = with_row("pytest.param(1, marks=[pytest.mark.verifies('limits')])")
    assert (tagged.tags, tagged.version) == (("limits",), with_row("1").version)
    first = with_row("pytest.param(1, marks=pytest.mark.skip)")
    second = with_row("1", "pytest.param(2, marks=pytest.mark.skip)")
    assert len({tagged.version, first.version, second.version}) == 3


@pytest.mark.parametrize(
    ("source", "line"),
    [
        (decorated("pytest.mark.verifies(make_id())"), 3),
        (decorated("pytest.mark.verifies('limits', UNKNOWN)"), 3),
        (decorated("pytest.mark.verifies"), 3),
        (decorated("pytest.mark.deviation(119)"), 3),
        (decorated("(pytest.mark.verifies('a') if X else pytest.mark.skip)"), 3),
        (decorated("tag('a')", "import pytest\ndef tag(id): return pytest.mark.verifies(id)"), 2),
        (f"import pytest\n\npytestmark = [pytest.mark.verifies(i) for i in 'ab']\n{BARE}", 3),
        ("import pytest\ndef test_a(): ...\npytest.mark.verifies('a')(test_a)", 3),
        ("import pytest\ndef test_a(request): request.applymarker(pytest.mark.verifies('a'))", 2),
    ],
)
def test_a_tag_that_cannot_be_read_is_an_error_with_its_line(source, line):
    with pytest.raises(SurfexError, match=f"^tests/test_a.py:{line}: can't read this"):
        only_test(source)
