"""New text is not proven by a red that says nothing about it."""

import pytest

from tests import fees
from tests.fees import CODE, FEE_TEST, HEADER, SPEC, TESTS, a_test, asked, is_blocked

TIP = "\n\ndef tip(total):\n    return total // 10\n"
CITED, UNCITED = "`shop.tip` gives a tenth.", "A tip is a tenth."
MOCKED = "monkeypatch.setattr(shop, 'tip', lambda total: 2)", "assert shop.tip(20) == 2"


@pytest.fixture
def shop(copy_of):
    return copy_of(fees.proven_shop)


def kinds(repo):
    return [kind for kind, _ in asked(repo)]


def specify_tip(shop, text, *lines, tag="tip"):
    shop.append(SPEC, f"\n# Tip {{#tip}}\n\n{text}\n")
    shop.append(TESTS, a_test("test_tip", *lines, tag=tag, parameters="monkeypatch"))


@pytest.mark.parametrize(
    ("text", "lines", "expected"),
    [
        (CITED, ["assert shop.tip(20) == 2"], []),
        (UNCITED, ["assert shop.RATE == 10"], []),
        (CITED, ["assert shop.RATE == 10"], ["review"]),
        (CITED, MOCKED, ["review"]),
        (UNCITED, MOCKED, ["review"]),
        (UNCITED, ["assert shop.tip.__name__ == 'tip'"], ["review"]),
        (CITED, ["assert shop.tip(20) == shop.tip(20)"], ["review"]),
    ],
)
def test_a_test_of_new_code_must_run_and_check_it(shop, text, lines, expected):
    specify_tip(shop, text, *lines)
    shop.append(CODE, f"{TIP}\n\nRATE = 10\n")

    assert kinds(shop) == expected


@pytest.mark.verifies("first-proof")
@pytest.mark.parametrize("is_test_first", [False, True])
def test_a_second_tag_does_not_prove_text_about_other_code(shop, is_test_first):
    specify_tip(shop, CITED, "assert shop.tip(20) == 2", tag='tip", "negative')
    shop.append(SPEC, "\n# Negative {#negative}\n\n`shop.fee` refuses a negative total.\n")
    if is_test_first:
        shop.surfex("prove", code=None)
    shop.append(CODE, TIP)

    [(kind, fix)] = asked(shop)

    assert (kind, "spec.md#negative" in fix, is_blocked(shop)) == ("review", True, True)


def test_two_failing_tests_do_not_vouch_for_each_other(shop):
    specify_tip(shop, "`shop.fee` refuses a negative total.", "assert shop.tip(20) == 2")
    shop.append(TESTS, a_test("test_more", "assert shop.tip(30) == 3", tag="tip"))
    shop.surfex("prove", code=None)
    shop.append(CODE, TIP)

    assert kinds(shop) == ["review"]


@pytest.fixture
def with_two_tests(shop):
    """The text has a second sentence, with a test of its own."""
    shop.append(SPEC, "\nAn empty order pays nothing.\n")
    shop.edit(CODE, "total < 100", "0 < total < 100")
    shop.append(TESTS, a_test("test_empty", "assert shop.fee(0) == 0"))
    shop.surfex("prove", code=None)
    shop.surfex("confirm", "fee", "--note", "both are checked")
    shop.surfex("prove")
    shop.commit()
    shop.edit(SPEC, "of 5", "of 7")
    shop.edit(CODE, "return 5", "return 7")
    shop.write({TESTS: HEADER + FEE_TEST.replace("== 5", "== 7")})
    return shop


@pytest.mark.verifies("first-proof")
def test_a_change_to_one_sentence_does_not_excuse_breaking_another(with_two_tests):
    with_two_tests.edit(CODE, "0 < total", "total")

    assert kinds(with_two_tests) == ["removal"]
    assert is_blocked(with_two_tests)


def test_nor_does_proving_before_the_break(with_two_tests):
    with_two_tests.surfex("prove")
    with_two_tests.edit(CODE, "0 < total", "total")

    assert is_blocked(with_two_tests)
    assert kinds(with_two_tests) == ["removal"]
    with_two_tests.surfex("retire", "test_empty", "fee", "--type=verifies", "--note=withdrawn")


def test_nor_does_renaming_the_other_test(with_two_tests):
    with_two_tests.edit(TESTS, "test_fee", "test_small_order")
    with_two_tests.edit(CODE, "0 < total", "total")

    assert kinds(with_two_tests) == ["removal"]


def test_a_deleted_test_that_would_pass_can_go_with_a_change_to_the_text(with_two_tests):
    assert kinds(with_two_tests) == []
    assert not is_blocked(with_two_tests)


def test_a_requirement_and_its_test_can_go_before_its_code(shop):
    specify_tip(shop, CITED, "assert shop.tip(20) == 2")
    shop.append(CODE, TIP)
    shop.surfex("prove")
    shop.commit()
    shop.git("checkout", "HEAD~", "--", SPEC, TESTS)
    shop.surfex("prove")
    shop.edit(CODE, TIP, "")

    assert not is_blocked(shop)
    assert kinds(shop) == []
