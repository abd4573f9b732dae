"""No version changes when a language's own formatter runs.

To check a project of your own, name its folder in SURFEX_FORMAT_FOLDER. It is not changed.
"""

import os
import shutil
from pathlib import Path

import pytest

from surfex.scan.languages import language_of
from tests.languages import samples
from tests.languages.scanning import differing, versions
from tests.languages.toolchains import PRETTIER, needs_elixir, needs_go, needs_prettier
from tests.sandbox import Sandbox

FOLDER = os.environ.get("SURFEX_FORMAT_FOLDER")

# Unusual settings, so that a project that is already formatted changes too.
ELIXIR_SETTINGS = '[inputs: ["**/*.{ex,exs}"], line_length: 50, force_do_end_blocks: true]'
PRETTIER_OPTIONS = "--no-config", "--print-width=50", "--embedded-language-formatting=off"
FORMATTERS = {
    "elixir": ("mix", "format"),
    "go": ("gofmt", "-w", "."),
    "typescript": (PRETTIER, *PRETTIER_OPTIONS, "--write", "**/*.{ts,tsx,js,jsx,mjs,cjs}"),
}
EACH = pytest.mark.parametrize(
    "language",
    [
        pytest.param("elixir", marks=needs_elixir),
        pytest.param("go", marks=needs_go),
        pytest.param("typescript", marks=needs_prettier),
    ],
)


def before_and_after(folder, language):
    def read():
        files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        ours = (path for path in files if language_of(path) in (language, None))
        return {path: files[path].read_bytes() for path in ours}

    (folder / ".formatter.exs").write_text(ELIXIR_SETTINGS)
    before = read()
    Sandbox(folder).run(*FORMATTERS[language])
    return before, read()


@EACH
def test_the_samples(language, tmp_path):
    Sandbox(tmp_path).write(getattr(samples, language.upper()))
    before, after = before_and_after(tmp_path, language)
    assert before != after
    assert differing(before, after) == set()


@EACH
@pytest.mark.skipif(not FOLDER, reason="SURFEX_FORMAT_FOLDER names no project to check")
def test_a_real_project(language, tmp_path):
    foreign = shutil.ignore_patterns(".git", "_build", "deps", "node_modules", "testdata")
    folder = Path(shutil.copytree(FOLDER, tmp_path / "copy", ignore=foreign))
    if not any(language_of(path.name) == language for path in folder.rglob("*")):
        pytest.skip(f"it has no {language}")
    before, after = before_and_after(folder, language)
    print(f"{len(versions(before))} items; {len(before.items() - after.items())} files reformatted")
    assert differing(before, after) == set()
