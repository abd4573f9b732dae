"""The tools and the projects under measure. Each is made once, and kept in the home folder."""

import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp
from threading import RLock

from surfex.runs.python.markers import register_markers
from tests.bench import corpus
from tests.bench.place import Place, typical
from tests.real.plugin import tag_for
from tests.real.projects import REPOSITORY, Project, environment, run

COMMIT = "git add -A && git commit -q -m Change"
# Without this option, the `-m` in click's settings would make testmon run every test.
TESTMON = "pytest -q --testmon --testmon-forceselect"
_ADOPT = (
    "git surfex init && git surfex test && git surfex baseline --note Trusted"
    f" && git surfex confirm --evidence && {COMMIT}"
)
USUAL_SEED = 1
# Each real project, and the file that is edited in it.
_REAL = {
    "click": (Project("click", "8.5.1", "src"), "src/click/formatting.py"),
    "humanize": (Project("humanize", "4.12.3", "src"), "src/humanize/filesize.py"),
}
_FOR_REAL_SUITES = ("pytest", "click==8.5.1", "humanize==4.12.3", "freezegun")
# Tests of click that are deselected, skipped or expected to fail, so that nothing can prove them.
_NOT_RUN_HERE = (
    r"def test_(stress_|group_chaining|getchar_(special_key_)?windows|editor_windows_path"
    r"|capture_fd_windows)"
)
_REAL_CONFIG = """\
sources = ["all.md"]
code = ["src/**/*.py"]
tests = ["tests/**/test_*.py"]
adoption = "trust"
"""


class Lab:
    def __init__(self, home, scratch, is_quick, pythons, seed=USUAL_SEED):
        self.home, self.scratch, self.pythons, self.is_quick = home, scratch, pythons, is_quick
        self.strictdoc_megabytes = {}  # of a cold export, by size, once a case has measured it
        self._seed = seed
        self._renewed = set()  # the environments that have today's Surfex
        self._installing = RLock()  # projects are made side by side, and share their tools
        self._locks = {}
        home.mkdir(parents=True, exist_ok=True)
        for name in ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "VIRTUAL_ENV"):
            os.environ.pop(name, None)
        (home / "gitconfig").write_text(
            "[user]\nname = Bench\nemail = bench@example.invalid\n[gc]\nauto = 0\n"
        )
        os.environ["GIT_CONFIG_GLOBAL"] = str(home / "gitconfig")
        os.environ["XDG_CONFIG_HOME"] = str(home / "config")

    def prepare(self, projects):
        """Make projects on all cores, before anything is timed. Each is (METHOD, ARGUMENT...).

        One that cannot be made is tried again by its case, and then fails only that case.
        """
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for made in [pool.submit(*project) for project in dict.fromkeys(projects)]:
                if error := made.exception():
                    print(error, file=sys.stderr)

    def by_turns(self, *measures, rounds=5):
        """The typical cost of each. They take turns, because a machine's speed drifts."""
        rounds = rounds if self.is_quick else 2 * rounds + 1
        turns = [[measure() for measure in measures] for _ in range(rounds)]
        return [typical(costs) for costs in zip(*turns, strict=True)]

    @cached_property
    def programs(self):
        """Those of an environment with this checkout's Surfex, and pytest."""
        return self._with_surfex("surfex", sys.executable, "pytest")

    @cached_property
    def _wheel(self):
        folder = self.scratch / "wheel"
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, REPOSITORY)
        return next(folder.glob("*.whl"))

    def _environment(self, name, python, *packages):
        with self._installing:
            return environment(self.home / name, python, *packages).parent

    def _with_surfex(self, name, python, *packages):
        with self._installing:
            programs = self._environment(name, python, *packages)
            if name not in self._renewed:
                install = (sys.executable, "-m", "pip", "--python", programs / "python", "install")
                run(*install, "--force-reinstall", "--no-deps", self._wheel)
                run(*install, f"{self._wheel}[lsp]")  # for its dependencies
                self._renewed.add(name)
        return programs

    def copy(self, count, name, form="surfex"):
        """An adopted corpus to change at will, with its caches warm."""
        place = self._copied(self.kept_corpus(count, form), name)
        place.run("git status && git surfex status")
        return place

    def strictdoc(self, count):
        return self._copied(self.kept_for_strictdoc(count), f"strictdoc-{count}")

    def real(self, project, name, python=sys.executable):
        """An adopted real project, all of whose tests are tagged."""
        place = self._copied(self.kept_real(project, python), name)
        place.run("git status && git surfex status", codes=(0, 1))
        return place

    def testmon(self, project):
        """A real project, or a corpus of this size, whose whole suite testmon has seen."""
        return self._copied(self.kept_for_testmon(project), f"testmon-{project}")

    def kept_corpus(self, count, form):
        return self._kept(f"{form}-{count}", self._corpus(form, count), self.programs, _ADOPT)

    def kept_for_strictdoc(self, count):
        programs = self._environment("peers", sys.executable, "strictdoc==0.33.*")
        return self._kept(f"strictdoc-{count}", self._corpus("strictdoc", count), programs, "true")

    def kept_real(self, project, python):
        write, fields = self._real(project)
        version = run(python, "-c", "import platform; print(platform.python_version())").strip()
        programs = self._with_surfex(f"suites-{version}", python, *_FOR_REAL_SUITES)
        with self._locks.setdefault((project, version), RLock()):  # two paths may be one Python
            return self._kept(f"{project}-on-{version}", write, programs, _ADOPT, **fields)

    def kept_for_testmon(self, project):
        packages = ("pytest-testmon==2.4.*", *_FOR_REAL_SUITES)
        programs = self._environment("testmon", sys.executable, *packages)
        if project in _REAL:
            write, fields = self._real(project)
        else:
            write, fields = self._corpus("surfex", project), {}
        return self._kept(f"testmon-{project}", write, programs, TESTMON, **fields)

    def _corpus(self, form, count):
        return lambda root: corpus.write(form, count, root, self._seed)

    def _real(self, name):
        project, edited = _REAL[name]
        project.home = self.home
        with self._installing:
            source = project.root

        def write(root):
            shutil.copytree(source, root)
            for file in (root / path for path in project.test_files):
                text = re.sub(_NOT_RUN_HERE, r"def left_out_\1", file.read_text())
                file.write_text(text + tag_for(text))
            register_markers(root, root)
            files = {".surfex.toml": _REAL_CONFIG, "all.md": "# All {#all}\n\nEverything.\n"}
            corpus.write_repository(root, files | {".gitignore": corpus.IGNORED})

        return write, {"edited": edited, "variables": {"PYTHONPATH": "src"}}

    def _kept(self, name, write, programs, command, **fields):
        folder = "kept" if self._seed == USUAL_SEED else f"kept-{self._seed}"
        place, ready = Place(self.home / folder / name, programs, **fields), Path(".git/ready")
        if not (place.root / ready).exists():
            shutil.rmtree(place.root, ignore_errors=True)
            write(place.root)
            place.run(command)
            place.remove("**/__pycache__", ".git/surfex/*/cache*")
            (place.root / ready).touch()
        return place

    def _copied(self, kept, name):
        root = shutil.copytree(kept.root, Path(mkdtemp(dir=self.scratch), name))
        return Place(root, kept.programs, kept.edited, kept.variables)
