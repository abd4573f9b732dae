"""A check on a checkout that someone else wrote: bounded, inert, and inside its folder."""

import resource
import subprocess
import sys

import pytest

from surfex.model import limits
from tests.recipes import MODULE, TEST_FILE

CHAIN = "".join(f"def _step{n}():\n    return _step{n + 1}()\n" for n in range(5_000))


def capped_status(repo):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    command = [sys.executable, "-m", "surfex", "status"]
    return subprocess.run(command, cwd=repo.path, preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("spec.md", "x" * (limits.FILE_BYTES + 1)),
        ("spec.md", "> " * 100_000 + "deep"),
        ("spec.md", "# " + "long " * 100_000),
        (MODULE, "#" * (limits.FILE_BYTES + 1)),
        (MODULE, "X = " + "(" * 100_000 + ")" * 100_000),
        (MODULE, "X = " + "1 + " * 100_000 + "1"),
        (TEST_FILE, "def test_x():\n    x" + ".a" * 100_000),
        (".surfex.toml", "sources = " + "[" * 100_000),
        (".surfex.toml", 'sources = ["' + "{a,b}" * 40 + '"]'),
    ],
    ids=lambda value: value[:14],
)
def test_input_past_a_limit_is_refused_by_name_within_a_cap(wren, file, text):
    wren.write({file: text.encode()})
    result = capped_status(wren)
    assert result.returncode == 2
    assert file in result.stderr
    assert "Traceback" not in result.stderr


def test_a_long_chain_of_helpers_is_followed_to_its_end(wren):
    wren.append(MODULE, f"\n\ndef run():\n    return _step0()\n{CHAIN}_step5000 = 1\n")
    assert capped_status(wren).returncode == 0
    before = wren.json("scan")
    wren.edit(MODULE, "_step5000 = 1", "_step5000 = 2")
    assert [item["id"] for item in wren.json("scan") if item not in before] == ["wren.run"]


def test_checks_run_nothing_from_the_repository(wren):
    trap = "open('ran', 'w')\n"
    wren.write(dict.fromkeys(["click.py", "msgspec.py", "wren/extra.py", "conftest.py"], trap))
    wren.surfex("hooks", "install")
    assert "Dangling" in capped_status(wren).stdout  # it read the conftest, which the tests rest on
    wren.commit(code=1)
    assert not (wren.path / "ran").exists()


def test_no_link_out_of_the_repository_is_followed(wren, tmp_path):
    (tmp_path / "secret.py").write_text("def secret(): ...\n")
    (wren.path / "wren/linked.py").symlink_to(tmp_path / "secret.py")
    (wren.path / "wren/outside").symlink_to(tmp_path)
    assert "secret" not in wren.surfex("scan")
    (tmp_path / "config.toml").write_text("hunter2 = 1\n")
    (wren.path / ".surfex.toml").unlink()
    (wren.path / ".surfex.toml").symlink_to(tmp_path / "config.toml")
    assert "hunter2" not in wren.refused("status")
