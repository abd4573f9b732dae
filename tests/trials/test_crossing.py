import json
import os
import sys
import sysconfig
import venv

import pytest

from surfex.model.trials import TrialResult
from surfex.runs.trials import copy_runs
from tests.trials.projects import by_name, head, ids, trials_of

FAILED, PASSED = TrialResult("failed"), TrialResult("passed")
LACKED = TrialResult("failed", lacked_code=True)
FEES = "def fee(total):\n    return 5\n\ndef tax(total):\n    raise NotImplementedError\n"


def tagged(imports, **bodies):
    tests = [
        f"@pytest.mark.verifies('fees')\ndef {name}():\n    {body}\n"
        for name, body in bodies.items()
    ]
    return "\n".join([f"import os, pytest\n{imports}\n", *tests])


def test_todays_tests_on_the_old_code(shop, scratch):
    shop.write({"src/shop/fees.py": FEES, ".gitignore": "_version.py\n"})
    shop.commit()
    shop.write(
        {
            "src/shop/fees.py": FEES.replace("5", "7").replace(
                "raise NotImplementedError", "return 1"
            )
        }
    )
    bodies = {
        "test_changed": "assert fee(1) == wanted()",
        "test_same": "assert fee(1) and BUILT; open('spec.md', 'w').close()",
        "test_stub": "assert tax(1) == 1",
        "test_wrong": "assert fee(1) == 8",
        "test_littering": "os.mkdir('left')",
    }
    imports = (
        "from shop.fees import fee, tax\nfrom shop._version import BUILT\nfrom aids import wanted"
    )
    shop.write(
        {
            "tests/test_fees.py": tagged(imports, **bodies),
            "tests/aids.py": "def wanted():\n    return int(open('golden.txt').read())\n",
            "golden.txt": "7",
            "src/shop/_version.py": "BUILT = 1\n",
        }
    )
    before = shop.git("status", "--porcelain", "--ignored", "-uall")
    with trials_of(shop) as trials:
        found = by_name(trials.on_old_code(ids(*bodies), head(shop), ["file:golden.txt"]))
    assert [found[name] for name in ("test_changed", "test_same", "test_stub")] == [
        FAILED,
        PASSED,
        LACKED,
    ]
    assert found["test_wrong"].why.startswith("in a scratch copy of today's code, it fails")
    assert found["test_littering"] == PASSED  # its second run would fail, and that is no red
    assert shop.git("status", "--porcelain", "--ignored", "-uall") == before
    assert os.listdir(scratch) == []


def test_a_new_import_spoils_no_neighbour_and_an_editable_install_is_shadowed(shop):
    environment = shop.path / ".venv"
    venv.create(environment, symlinks=True)
    packages = sysconfig.get_path("purelib", vars={"base": str(environment)})
    with open(f"{packages}/editable.pth", "w") as file:
        print(shop.path / "src", sysconfig.get_path("purelib"), sep="\n", file=file)
    shop.write({"src/shop/fees.py": FEES, ".gitignore": ".venv\n"})
    shop.commit()
    shop.edit("src/shop/fees.py", "5", "7")
    shop.write({"src/rates.py": "def rate():\n    return 2\n"})
    bodies = {
        "test_new": "assert rate() == 2",
        "test_changed": "assert fee(1) == 7",
        "test_same": "assert fee(1)",
    }
    imports = "from rates import rate\nfrom shop.fees import fee"
    shop.write({"tests/test_fees.py": tagged(imports, **bodies)})
    with trials_of(shop) as trials:
        found = by_name(trials.on_old_code(ids(*bodies), head(shop)))
    assert found == {"test_new": LACKED, "test_changed": FAILED, "test_same": PASSED}


def test_old_tests_on_todays_code_even_if_deleted(shop):
    bodies = {
        "test_five": "assert fee(1) == int(open('tests/fee.txt').read())",
        "test_some": "assert fee(1)",
    }
    shop.write({"src/shop/fees.py": FEES, "tests/fee.txt": "5"})
    shop.write({"tests/test_fees.py": tagged("from shop.fees import fee", **bodies)})
    shop.commit()
    shop.edit("src/shop/fees.py", "5", "7")
    shop.write({"tests/fee.txt": "7"})
    (shop.path / "tests/test_fees.py").unlink()
    with trials_of(shop) as trials:
        found = by_name(trials.old_tests(ids(*bodies, "test_never"), head(shop)))
    unknown = TrialResult("unknown", "that version of it was not found")
    assert found == {"test_five": FAILED, "test_some": PASSED, "test_never": unknown}


@pytest.mark.parametrize("body", ["time.sleep(600)", "os._exit(3)"])
def test_a_test_that_hangs_or_crashes_on_the_old_code_is_no_red_and_spoils_no_other(
    shop, monkeypatch, body
):
    monkeypatch.setattr(copy_runs, "_LEAST_SECONDS", 0)
    shop.write({"src/shop/fees.py": f"import os, time\ndef fee(total):\n    {body}\n"})
    shop.commit()
    shop.write({"src/shop/fees.py": FEES})
    bodies = {"test_first": "assert fee(1)", "test_second": "assert fee"}
    shop.write({"tests/test_fees.py": tagged("from shop.fees import fee", **bodies)})
    with trials_of(shop) as trials:
        found = by_name(trials.on_old_code(ids(*bodies), head(shop)))
    assert (found["test_first"].outcome, found["test_second"]) == ("unknown", PASSED)


def test_a_runner_that_cannot_start_is_a_reason_and_no_error(shop):
    shop.write({"src/shop/fees.py": FEES, "tests/test_fees.py": tagged("", test_it="pass")})
    shop.commit()
    shop.append(".surfex.toml", f"[runners]\npython = {json.dumps([sys.executable + '-no'])}\n")
    with trials_of(shop) as trials:
        [result] = trials.on_old_code(ids("test_it"), head(shop)).values()
    assert result.outcome == "unknown"
    assert f"cannot run {sys.executable}-no" in result.why
