"""Marks for the tests that need another language's tools. `.ci/toolchains` installs them."""

import shutil
import sys
from pathlib import Path

import pytest

NODE_MODULES = Path(sys.prefix, "node", "node_modules")
PRETTIER, VITEST = (str(NODE_MODULES / ".bin" / name) for name in ("prettier", "vitest"))


def needs(program):
    reason = f"{Path(program).name} is not installed: run .ci/toolchains"
    return pytest.mark.skipif(shutil.which(program) is None, reason=reason)


needs_elixir, needs_go, needs_node = needs("mix"), needs("go"), needs("node")
needs_prettier, needs_vitest = needs(PRETTIER), needs(VITEST)
