"""The demo: a small real project, taken through the process with real git, hooks and pytest."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from surfex.model.errors import SurfexError
from surfex.model.work import Scene
from surfex.workflows.demo import story
from surfex.workflows.demo.folder import DemoFolder


def perform(folder: Path | None) -> Iterator[Scene]:
    folder = folder or Path(tempfile.mkdtemp(prefix="surfex-demo-"))
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise SurfexError(f"{folder} is not empty: name a new folder for the demo")
    demo = DemoFolder(folder.resolve())
    yield from story.test_first(demo)
    yield from story.two_branches(demo)
    yield Scene("title", f"The project is in {folder}. To go on there, run `git surfex init`.")
