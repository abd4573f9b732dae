"""The tools and the projects under measure, each made when it is first needed."""

import os
import shutil
import sys
from functools import cache
from itertools import cycle, islice

from surfex.engine.recorder import Recorder
from surfex.git import identity, log, pins, recordings
from surfex.workspace.root import Workspace
from tests.bench import corpus
from tests.bench.place import Place
from tests.real.projects import PROJECTS, REPOSITORY, environment

CACHES = ".git/surfex/*/cache*"
COMMIT = "git add -A && git commit -q -m Change"
RERUN = "pytest -q tests/test_mod_0002.py"
CONFIRM = "git surfex confirm --evidence"


class Lab:
    def __init__(self, home, scratch):
        self.home, self.scratch = home, scratch
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        (scratch / "gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        os.environ["GIT_CONFIG_GLOBAL"] = str(scratch / "gitconfig")
        os.environ["XDG_CONFIG_HOME"] = str(scratch / "config")
        self.programs = environment(scratch / "surfex", sys.executable, REPOSITORY).parent
        self.peer = cache(self._peer)
        self.adopted = cache(self._adopted)

    def _peer(self, form, count):
        python = environment(
            self.home / "peers", sys.executable, "strictdoc==0.33.*", "doorstop==3.2"
        )
        corpus.write(form, count, self.scratch / f"{form}-{count}")
        return Place(self.scratch / f"{form}-{count}", python.parent)

    def _adopted(self, count):
        place = Place(self.scratch / f"surfex-{count}", self.programs)
        corpus.write("surfex", count, place.root)
        place.run(
            f"git surfex init && pytest -q && git surfex baseline --note Trusted && {CONFIRM}"
        )
        place.run(COMMIT)
        return place

    def copy(self, count, name):
        """An adopted project to change at will, with its caches warm."""
        place = Place(shutil.copytree(self.adopted(count).root, self.scratch / name), self.programs)
        place.remove("**/__pycache__")
        place.run("git status && git surfex status")
        return place

    def django(self):
        PROJECTS["django"].home = self.home
        root = shutil.copytree(PROJECTS["django"].root, self.scratch / "django")
        for path in root.rglob("*syntax_error*"):  # one that is there on purpose
            path.unlink()
        (root / "spec.md").write_text("# Queries\n\n`django.db.models.query.QuerySet` is lazy.\n")
        globs = 'code = ["django/**/*.py"]\ntests = ["tests/**/test*.py"]\n'
        (root / ".surfex.toml").write_text(f'sources = ["spec.md"]\n{globs}')
        place = Place(root, self.programs, "django/utils/text.py")
        place.run(f"git init -q && {COMMIT}")
        return place

    def with_long_log(self, count, total_recordings, total_entries):
        """Each added recording renews some relations, and has a pin of its own."""
        place = self.copy(count, "long-log")
        workspace = Workspace.open(place.root)
        repo, state = workspace.repo, workspace.worktree()
        graph, stamp = state.graph(), identity.stamp(repo)
        added = total_recordings - len(state.ledger.recordings)
        each = -((len(state.ledger.tips) - total_entries) // added)
        links, ids = cycle(graph.links.values()), []
        for _ in range(added):
            recorder = Recorder(graph, stamp)
            for link in islice(links, each):
                recorder.repeat(link.tip)
            ids.append(recordings.write(repo, recorder.entries, "Renew", ()))
        log.keep(repo, ids)
        pins.replace(repo, "", (), ids)
        place.run(f"{COMMIT} && git gc -q")
        return place
