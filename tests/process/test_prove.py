"""`prove` settles by runs all that runs can settle, and asks the rest once."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time

import pytest

from tests import fees
from tests.fees import CODE, FEE, FEE_TEST, HEADER, SPEC, TEST, TESTS, UNIT, a_test, asked


@pytest.fixture
def shop(copy_of):
    return copy_of(fees.proven_shop)


def proves(repo, *arguments):
    proved = repo.json("prove", *arguments)
    assert (proved["questions"], proved["failing"], proved["ok"]) == ([], [], True)
    repo.surfex("status")
    return proved["ran"]


def answer(repo, command):
    repo.surfex(*shlex.split(command.replace("…", "checked"))[2:])


@pytest.mark.verifies("prove")
def test_a_fix_can_come_before_its_test(shop):
    shop.edit(CODE, "total < 100", "0 < total < 100")
    shop.append(TESTS, a_test("test_nothing_ordered", "assert shop.fee(0) == 0"))
    assert proves(shop) == [TEST, f"{TESTS}::test_nothing_ordered"]
    assert set(shop.bases("verifies").values()) == {"evidence"}
    assert proves(shop) == []


def test_a_fix_from_earlier_in_the_branch_is_part_of_the_change(shop):
    shop.git("switch", "-c", "fix")
    shop.edit(CODE, "total < 100", "0 < total < 100")
    proves(shop)
    shop.commit()
    shop.append(TESTS, a_test("test_nothing_ordered", "assert shop.fee(0) == 0"))
    proves(shop)


@pytest.mark.verifies("prove")
def test_only_what_is_due_is_run(shop):
    shop.append(SPEC, "\n# Tax {#tax}\n\nTax is 7.\n")
    shop.append(CODE, "\n\ndef tax():\n    return 7\n")
    shop.append(TESTS, a_test("test_tax", "assert shop.tax() == 7", tag="tax"))
    assert proves(shop) == [f"{TESTS}::test_tax"]
    assert ("shop.tax", "spec.md#tax") in shop.bases("implements")
    shop.edit(CODE, "< 100", "<= 99")
    assert shop.json("prove", "tax")["ran"] == []
    assert proves(shop) == [TEST]
    assert len(proves(shop, "--all")) == 2


def test_text_test_and_code_that_change_together_need_no_question(shop):
    shop.edit(SPEC, "fee of 5", "fee of 7")
    shop.edit(TESTS, "== 5", "== 7")
    shop.edit(CODE, "return 5", "return 7")
    proves(shop)


@pytest.mark.parametrize(
    "edit",
    [
        ("assert shop.fee(99) == 5", "charged = shop.fee(99)\n    assert charged == 5"),
        ("== 0\n", "== 0\n    assert shop.fee(1) == 5\n"),
        (
            "def test_fee():\n    assert shop.fee(99)",
            "def test_charge():\n    assert shop.fee(98 + 1)",
        ),
    ],
    ids=["restructured", "added to", "renamed and edited"],
)
@pytest.mark.verifies("edited-tests")
def test_an_edited_test_that_checks_as_much_keeps_its_basis(shop, edit):
    shop.edit(TESTS, *edit)
    proves(shop)
    assert list(shop.bases("verifies").values()) == ["evidence"]


def test_with_faults_off_an_edited_test_is_a_question(shop):
    shop.append(".surfex.toml", "[prove]\nfaults = false\n")
    shop.edit(TESTS, "fee(99)", "fee(98 + 1)")
    assert [kind for kind, _ in asked(shop)] == ["review"]


def test_a_deleted_test_that_would_still_pass_needs_no_question(shop):
    shop.edit(CODE, "total < 100", "0 < total < 100")
    extra = a_test("test_nothing_ordered", "assert shop.fee(0) == 0")
    shop.append(TESTS, extra)
    proves(shop)
    shop.commit()
    shop.edit(TESTS, extra, "")
    proves(shop)


@pytest.mark.parametrize("with_an_edit", [False, True])
def test_renamed_code_takes_its_tests_and_its_text_along(shop, with_an_edit):
    shop.edit(CODE, "def fee", "def charge")
    shop.edit(TESTS, "shop.fee", "shop.charge")
    shop.edit(SPEC, "shop.fee", "shop.charge")
    if with_an_edit:
        shop.edit(CODE, "< 100", "<= 99")
    proves(shop)
    assert shop.bases("implements") == {("shop.charge", UNIT): "evidence"}


def test_a_rename_among_mentions_is_one_move(shop):
    names = [f"helper{number}" for number in range(20)]
    shop.append(CODE, "".join(f"\n\ndef {name}():\n    return {name!r}\n" for name in names))
    shop.append(SPEC, "\n# See also\n\n" + ", ".join(f"`shop.{name}`" for name in names) + "\n")
    shop.edit(TESTS, "def test_fee", "def test_charge")
    assert {each["fix"] for each in shop.json("status")["relations"]} == {fees.PROVE}
    proves(shop)
    shop.surfex("suggest", "--accept")
    assert shop.unsettled() == {}
    shop.surfex("suggest", "--accept", "shop.helper3")
    assert shop.unsettled() == {("implements", "shop.helper3", "spec.md#See also"): "proposed"}


def test_a_heading_that_is_renamed_and_reworded_takes_one_judgement(shop):
    shop.edit(SPEC, "{#fee}", "{#charge}")
    shop.edit(SPEC, "An order", "Any order")
    shop.edit(TESTS, '"fee"', '"charge"')
    assert asked(shop) == [("judgement", "git surfex confirm 'spec.md#charge' --note '…'")]


def shop_with_fixtures(repo):
    fees.empty_shop(repo)
    fixtures = [
        f'\n\n@pytest.fixture(name="total{n}")\ndef _total{n}():\n    return 9{n}\n'
        for n in range(4)
    ]
    repo.write({"tests/conftest.py": "import pytest\n" + "".join(fixtures)})
    repo.append(SPEC, "\n# Small {#small}\n\nA small order is not free.\n")
    tests = [
        a_test(
            f"test_{n}",
            f"assert shop.fee(total{n % 4}) == 5",
            tag="fee" if n < 10 else "small",
            parameters=f"total{n % 4}",
        )
        for n in range(12)
    ]
    fees.write_test_first(repo, {CODE: FEE}, HEADER + "".join(tests))


@pytest.mark.verifies("questions")
def test_one_word_in_a_unit_with_ten_tests_is_one_command(copy_of):
    repo = copy_of(shop_with_fixtures)
    repo.edit(SPEC, "An order", "Any order")
    said = repo.surfex("prove", code=1)
    assert said.count("next:") == 1
    assert "+Any order under 100" in said
    [(_, command)] = asked(repo)
    answer(repo, command)
    repo.surfex("status")


@pytest.mark.verifies("questions")
def test_four_edited_fixtures_are_one_question(copy_of):
    repo = copy_of(shop_with_fixtures)
    repo.edit("tests/conftest.py", "return 9", "return 19")
    repo.edit(CODE, "total < 100", "190 <= total < 200")
    [(kind, command)] = asked(repo)
    assert (kind, command.count("--helper")) == ("helper", 4)
    status = repo.json("status")
    assert {each["fix"] for each in status["relations"] + status["findings"] if each["fails"]} <= {
        command,
        None,
    }
    assert "a helper called nothing" in repo.refused(
        "validate", "--helper", "total0", "--helper", "nothing", "--note", "x"
    )
    repo.surfex("validate", *(f"--helper=total{n}" for n in range(4)), "--note", "larger orders")
    repo.surfex("status")


def test_a_reviewed_tests_code_is_renewed_by_green_runs(shop):
    shop.edit(TESTS, "shop.fee(99) == 5", "shop.fee(99) > 0")
    [(_, command)] = asked(shop)
    answer(shop, command)
    shop.commit()
    shop.edit(CODE, "< 100", "<= 99")
    proves(shop)
    assert shop.bases("implements") == {("shop.fee", UNIT): "review"}


def test_an_old_version_that_cannot_be_found_is_a_question_that_says_why(shop, tmp_path):
    shop.edit(TESTS, "fee(99)", "fee(98 + 1)")
    shop.commit()
    clone = shop.clone(tmp_path / "shallow", "--depth", "1")
    clone.surfex("init")
    [question] = clone.json("prove")["questions"]
    assert "no commit here has its validated version" in question["doubts"][0]["why"]


@pytest.mark.skipif(os.name != "posix", reason="sends Ctrl-C as a signal")
def test_an_interrupted_trial_leaves_nothing_behind(shop, tmp_path):
    started, scratch = tmp_path / "started", tmp_path / "scratch"
    scratch.mkdir()
    shop.edit(CODE, "total < 100", "0 < total < 100")
    hang = [
        "if shop.fee(0):",
        f"    open({str(started)!r}, 'w').write(str(__import__('os').getpid()))",
        "    __import__('time').sleep(200)",
    ]
    shop.append(TESTS, a_test("test_hangs_on_old_code", *hang, "assert shop.fee(0) == 0"))
    before = shop.log_state(), shop.git("status", "--porcelain")
    environment = {**os.environ, "TMPDIR": str(scratch)}
    with subprocess.Popen(
        [sys.executable, "-m", "surfex", "prove"], cwd=shop.path, env=environment
    ) as prove:
        while not (started.exists() and started.read_text()):
            assert prove.poll() is None
            time.sleep(0.05)
        prove.send_signal(signal.SIGINT)
    assert prove.returncode != 0
    with pytest.raises(ProcessLookupError):
        os.kill(int(started.read_text()), 0)
    assert (shop.log_state(), shop.git("status", "--porcelain")) == before
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize("why", ["skipped here", "ci_only"])
def test_a_new_test_that_cannot_run_here_takes_one_review_and_waits_for_ci(shop, why):
    test = a_test("test_elsewhere", "assert shop.fee(1) == 5")
    if why == "ci_only":
        shop.append(".surfex.toml", 'ci_only = ["*elsewhere"]\n')
    else:
        shop.edit(TESTS, "import pytest", "import os\nimport pytest")
        test = test.replace("def", "@pytest.mark.skipif('THERE' not in os.environ, reason='')\ndef")
    shop.append(TESTS, test)
    [(kind, command)] = asked(shop)
    answer(shop, command)
    assert (kind, shop.flagged("unchecked")) == ("review", [f"{TESTS}::test_elsewhere"])
    assert "0 of 1 requirement proven" in shop.surfex("prove")
    assert not fees.is_blocked(shop)
    shop.surfex("status", "--evidence", code=1)
    shop.pytest(env={"THERE": "1"})
    assert "1 of 1 requirement proven" in shop.surfex("status", "--evidence")


def test_what_an_unlisted_key_proves_does_not_pass(shop, tmp_path, monkeypatch):
    newcomer = type(shop).create(tmp_path / "elsewhere")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "their-config"))
    newcomer.surfex("init")  # makes a key of their own
    shop.edit(CODE, "< 100", "<= 99")
    assert "Untrusted" in shop.surfex("prove", code=1)
    shop.surfex("status", code=1)


def test_an_edit_to_an_inherited_helper_that_the_test_never_enters_takes_no_faults(copy_of):
    repo = copy_of(fees.empty_shop)
    repo.append(".surfex.toml", "[prove]\nfaults = false\n")
    maker = """
class Maker:
    def small(self):
        return 99

    def large(self):
        return 500
"""
    test = a_test("test_fee", "assert shop.fee(Maker().small()) == 5")
    fees.write_test_first(repo, {CODE: FEE}, HEADER + maker + test)
    repo.edit(TESTS, "return 500", "return 600")
    proves(repo)
    repo.edit(TESTS, "return 99", "return 98")
    assert [kind for kind, _ in asked(repo)] == ["review"]


def test_faults_that_would_take_too_long_become_one_question(copy_of):
    repo = copy_of(shop_with_three_more_units)
    repo.append(".surfex.toml", "[prove]\nseconds = 0.00001\n")
    repo.edit(TESTS, "fee(99)", "fee(98 + 1)")
    repo.edit(TESTS, "> 1", ">= 2")
    [question] = repo.json("prove")["questions"]
    assert ["over `prove.seconds`" in doubt["why"] for doubt in question["doubts"]] == [True, True]


def test_a_rewording_takes_one_command_with_no_stored_run(shop):
    shutil.rmtree(shop.path / ".git/surfex")
    shop.edit(SPEC, "An order", "Any order")
    [command] = {each["fix"] for each in shop.json("status")["relations"]}
    answer(shop, command)
    shop.surfex("status")


def test_a_fixture_that_patches_a_new_name_makes_a_red_for_want_of_it(shop):
    shop.write({CODE: "def base():\n    return 5\n\n\n" + FEE.replace("5", "base()")})
    fixture = """

@pytest.fixture
def cheap():
    with patch("shop.base", lambda: 1):
        yield
"""
    test = a_test("test_base", "assert shop.fee(1) == 1", parameters="cheap")
    shop.write({TESTS: f"from unittest.mock import patch\n{shop.read(TESTS)}{fixture}{test}"})
    proves(shop)


def test_a_module_can_be_renamed_together_with_its_test_file(shop):
    shop.edit(".surfex.toml", "shop/**", "store/**")
    for path in (TESTS, SPEC):
        shop.edit(path, "shop", "store")
    shop.git("mv", "shop", "store")
    shop.git("mv", TESTS, "tests/test_store.py")
    proves(shop)
    assert shop.bases("implements") == {("store.fee", UNIT): "evidence"}


def shop_with_three_more_units(repo):
    fees.empty_shop(repo)
    repo.append(SPEC, "".join(f"\n# {name} {{#{name}}}\n\nSee v1 on {name}.\n" for name in "abc"))
    tests = [a_test(f"test_{tag}", "assert shop.fee(small()) == 5", tag=tag) for tag in "abc"]
    tests.append(a_test("test_a_again", "assert shop.fee(small()) > 1", tag="a"))
    small = "\n\ndef small():\n    return 1\n"
    fees.write_test_first(repo, {CODE: FEE}, HEADER + small + FEE_TEST + "".join(tests))


def test_the_rewordings_of_one_change_are_one_question(copy_of):
    repo = copy_of(shop_with_three_more_units)
    for name, version in zip("abc", ("v2", "v2", "v3"), strict=True):
        repo.edit(SPEC, f"v1 on {name}", f"{version} on {name}")
    command = "git surfex confirm 'spec.md#a' 'spec.md#b' 'spec.md#c' --note '…'"
    assert re.findall("next: (.+)", repo.surfex("status", code=1)) == [command]

    [question] = repo.json("prove")["questions"]

    assert question["fix"] == command
    assert [edit["name"] for edit in question["edits"]] == ["spec.md#a", "spec.md#b", "spec.md#c"]
    assert repo.surfex("prove", code=1).count("next:") == 1
    answer(repo, command)
    repo.surfex("status")


def test_one_replacement_in_the_tests_of_several_units_is_one_question(copy_of):
    repo = copy_of(shop_with_three_more_units)
    repo.append(".surfex.toml", "[prove]\nfaults = false\n")
    repo.edit(TESTS, "small()) == 5", "small()) >= 5")
    repo.edit(TESTS, "fee(100) == 0", "fee(200) == 0")
    (_, shared), (_, other) = asked(repo)
    assert (shared.count("spec.md#"), other.count("spec.md#")) == (3, 1)
    answer(repo, shared)
    assert asked(repo) == [("review", other)]
    assert "does not tag" in repo.refused("validate", TEST, "fee", "a", "--note", "x")


def test_a_changed_helper_and_an_edited_test_of_its_unit_are_one_question(copy_of):
    repo = copy_of(shop_with_three_more_units)
    repo.append(".surfex.toml", "[prove]\nfaults = false\n")
    repo.edit(TESTS, "return 1", "return 2")
    repo.edit(TESTS, "> 1", "> 2")
    [(kind, command)] = asked(repo)
    assert kind == "helper"
    assert f"validate {TESTS}::test_a_again 'spec.md#a' --helper" in command
    answer(repo, command)
    repo.surfex("status")


def shop_with_a_checking_helper(repo):
    fees.empty_shop(repo)
    helpers = "\n\ndef check(fee):\n    assert fee == 5\n\n\ndef small():\n    return 99\n"
    test = a_test("test_fee", "check(shop.fee(small()))")
    fees.write_test_first(repo, {CODE: FEE}, HEADER + helpers + test)


@pytest.mark.parametrize(
    ("edit", "why"),
    [
        (("    assert fee", "    if fee == 7:\n        return\n    assert fee"), "gained a branch"),
        (("fee == 5", "fee == 5 or hasattr(shop, 'V2')"), "gained a branch"),
        (("def check", "async def check"), "no longer notices"),
    ],
    ids=["a return", "an or", "never awaited"],
)
def test_a_helper_that_can_now_miss_a_fault_is_a_question(copy_of, edit, why):
    repo = copy_of(shop_with_a_checking_helper)
    repo.edit(TESTS, *edit)
    [question] = repo.json("prove")["questions"]
    assert why in question["doubts"][0]["why"]


def test_the_summary_leads_with_new_text_and_headings_that_no_test_covers(shop):
    shop.append(".surfex.toml", '[require]\nrequirement = ["verifies"]\n')
    shop.edit(SPEC, "# Fee {#fee}", "# Shop\n\nShipping is free.\n\n## Fee for members {#fee}")
    proves(shop)
    summary = shop.surfex("diff", "HEAD", code=None)
    assert "Text that needs no test (1)\n  spec.md#Shop" in summary
    assert "Reworded headings (1)\n  spec.md#fee\n    was: Fee" in summary


@pytest.mark.parametrize(
    ("line", "questions"),
    [("total = 1", 0), ("shop.FEES.clear()", 1)],
    ids=["grew", "sets the code"],
)
def test_where_nothing_can_be_broken_a_helper_may_only_grow(copy_of, line, questions):
    repo = copy_of(fees.empty_shop)
    repo.edit(SPEC, "shop.fee", "shop.FEES")
    helper = "\n\ndef prepare():\n    print()\n"
    test = a_test("test_fee", "prepare()", "assert shop.FEES == []")
    fees.write_test_first(repo, {CODE: "FEES = []\n"}, HEADER + helper + test)
    repo.edit(TESTS, "    print()\n", f"    print()\n    {line}\n")
    assert len(asked(repo)) == questions


def test_a_status_names_the_answer_that_its_problems_wait_for(repo):
    fees.empty_shop(repo)
    repo.append(SPEC, "\n<!-- surfex: small -->\nA small order pays.\n<!-- /surfex -->\n")
    of_claim = HEADER + a_test("test_small", "assert shop.fee(1) == 5", tag="small")
    of_section = a_test("test_fee", "assert shop.fee(99) == 5")
    fees.write_test_first(repo, {CODE: FEE}, of_claim + of_section)
    repo.write({TESTS: of_claim})
    repo.edit(SPEC, "An order", "Any order")
    [(_, command)] = asked(repo)

    assert f"next: {command}" in repo.surfex("status", code=1)


def shop_with_two_tests(repo):
    fees.empty_shop(repo)
    fees.write_test_first(repo, {CODE: FEE}, HEADER + FREE_TEST + FEE_TEST)


FREE_TEST = a_test("test_free", "assert shop.fee(500) == 0")


def test_moving_a_deleted_test_onto_another_does_not_spare_it_a_run(copy_of):
    repo = copy_of(shop_with_two_tests)
    repo.edit(TESTS, FEE_TEST, "")
    repo.edit(CODE, "return 5", "return 7")
    repo.surfex("move", TEST, f"{TESTS}::test_free", code=None)
    assert [kind for kind, _ in asked(repo)] == ["removal"]


def test_a_deleted_test_that_wins_a_conflict_is_run_on_the_merged_code(copy_of):
    repo = copy_of(shop_with_two_tests)
    repo.git("switch", "-c", "edited")
    repo.append(TESTS, "    assert shop.fee(1) == 5\n")
    proves(repo)
    repo.commit()
    repo.git("switch", "main")
    repo.edit(TESTS, FEE_TEST, "")
    proves(repo)
    repo.commit()
    repo.git("merge", "--no-commit", "-X", "ours", "edited")
    repo.write({TESTS: HEADER + FREE_TEST})
    repo.edit(CODE, "return 5", "return 7")
    repo.surfex("resolve", "--ours", code=None)
    assert [kind for kind, _ in asked(repo)] == ["removal"]


def test_units_that_are_joined_by_a_third_are_one_question(copy_of):
    repo = copy_of(shop_with_three_more_units)
    for name, tag in (("first", 'a", "c'), ("second", 'b", "c')):
        repo.append(TESTS, a_test(f"test_{name}", "assert shop.fee(2) == 5", tag=tag))
    [(_, command)] = asked(repo)
    answer(repo, command)
    repo.surfex("status")


def test_a_failure_that_several_tests_share_is_shown_once(copy_of):
    repo = copy_of(shop_with_three_more_units)
    repo.edit(CODE, "return 5 if total < 100 else 0", 'raise OSError("no price list")')
    said = repo.surfex("prove", code=1)
    assert (said.count(": it fail"), said.count("OSError: no price list")) == (5, 1)


def test_a_question_about_a_long_test_shows_what_it_asserts(shop):
    rows = [f"total_{number} = {number}" for number in range(80)]
    shop.append(TESTS, a_test("test_long", *rows, "assert shop.fee(total_79) == 5"))

    said = shop.surfex("prove", code=1)

    assert "total_40 =" not in said
    assert "def test_long" in said
    assert "assert shop.fee(total_79) == 5" in said


def test_a_test_can_be_named_without_its_file(shop):
    shop.append(TESTS, a_test("test_small", "assert shop.fee(1) == 5"))
    shop.surfex("prove", code=1)

    shop.surfex("validate", "test_small", "fee", "--note", "1 is under 100")

    shop.surfex("status")


def test_a_tag_that_named_a_reworded_heading_is_told_the_anchor(shop):
    title = re.search(r"# (.*) \{#fee\}", shop.read(SPEC))[1]
    shop.edit(TESTS, '"fee"', f'"{title}"')
    shop.surfex("status")
    shop.edit(SPEC, title, "Charges")

    assert f"write 'fee' if it still verifies {UNIT}" in shop.surfex("prove", code=1)

    shop.edit(TESTS, f'"{title}"', '"fee"')
    proves(shop)
