"""Which failures are red: those that say something about the behaviour under test."""

import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from surfex.model.config import PYPROJECT
from surfex.model.items import Test
from surfex.runs.plugin.failures import Failure
from surfex.runs.plugin.projects import Project
from surfex.scan.selection import matching


class Reds:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._scan = project.scan
        self._awaited: dict[str, bool] = {}

    def is_red(self, test: Test, failure: Failure) -> bool:
        crashed = any(map(self._project.is_code, failure.importing))
        if crashed or failure.stage in ("teardown", "elsewhere"):
            return False
        missing = self._found_missing(failure)
        if failure.stage == "call":
            return bool(missing) or not failure.is_module
        if not missing or self._project.is_code(failure.raised_in):
            return False
        names = self._project.python.names(test.id)
        if failure.stage == "setup" and failure.on_instance:
            return True  # the source can't tell whose method it is, but the test's fixture asked
        if any(_is_under(name, asked) for name in names for asked in (missing, failure.name)):
            return True
        # An import stops at the first name that is missing, and there may be more.
        return failure.stage == "collect" and any(map(self._is_missing, names))

    def named(self, test: Test, failures: Iterable[Failure]) -> tuple[str, ...]:
        """The code that a red test names, and the project's names that it lacks."""
        names = self._project.python.names(test.id)
        named = {id for name in names for id in self._code_behind(name)}
        named.update(filter(self._is_missing, names))
        for failure in failures:
            missing = self._found_missing(failure)
            if missing and (
                failure.stage != "collect" or any(_is_under(n, missing) for n in names)
            ):
                named.add(missing)
        return tuple(sorted(named))

    def _found_missing(self, failure: Failure) -> str | None:
        """The project's name that a failure asked for, if the project does not have it yet."""
        if not failure.missing or failure.name in self._project.python.modules:
            return None  # a module that is there, but not on the path, is a fault of the set-up
        if not self._is_ours(failure.name) or self._scan.code_named(failure.name):
            return None
        # A class from a private module goes by its public name.
        owners = self._scan.code_named(failure.owner) if failure.owner else ()
        return f"{owners[0]}.{failure.missing}" if owners else failure.name

    def _is_missing(self, name: str) -> bool:
        if name.partition(".")[0] not in self._project.packages:
            return self._is_ours(name)
        return name not in self._scan.code and self._scan.lookup(name).missing

    def _code_behind(self, name: str) -> Iterator[str]:
        """The definition that a name ends in, such as the class of `wren.Mode.FAST`."""
        for prefix in reversed(list(accumulate(name.split("."), "{}.{}".format))):
            if ids := self._scan.code_named(prefix):
                yield from (id for id in ids if self._scan.code[id].role != "module")
                return

    def _is_ours(self, name: str) -> bool:
        if any(_is_under(name, other) for other in self._project.state.config.known_external):
            return False
        package = name.partition(".")[0]
        if package not in self._project.packages and package not in self._awaited:
            self._awaited[package] = self._is_awaited(package)
        return self._awaited.get(package, True)

    def _is_awaited(self, package: str) -> bool:
        """Whether a package that exists nowhere is one that this project is about to write.

        `src/**/*.py` would match any third party's too, so the project must also have named it.
        """
        globs = self._project.state.config.code
        folders = {"", "src/", *(re.split(r"[^/]*[*?{\[]|[^/]*$", glob)[0] for glob in globs)}
        folders.update([folder.removesuffix(f"{package}/") for folder in folders])
        files = [f"{folder}{package}{end}" for folder in folders for end in (".py", "/__init__.py")]
        spelt_out = any(package in re.split(r"[/.{},]", glob) for glob in globs if glob[0] != "!")
        if not (spelt_out or package in self._announced) or not matching(files, globs):
            return False
        return package not in sys.modules and package not in sys.stdlib_module_names

    @cached_property
    def _announced(self) -> set[str]:
        """The top-level names that the spec cites, and the project's own name."""
        units = self._scan.units.values()
        cited = {
            c.name.partition(".")[0] for unit in units for c in unit.citations if "." in c.name
        }
        snapshot = self._project.state.snapshot
        if PYPROJECT not in snapshot.files:
            return cited
        table = tomllib.loads(snapshot.read(PYPROJECT).decode("utf-8-sig")).get("project", {})
        required = [*table.get("dependencies", ())]
        required += [
            each for extra in table.get("optional-dependencies", {}).values() for each in extra
        ]
        return (cited - set(map(_import_name, required))) | {_import_name(table.get("name", ""))}


def _import_name(requirement: str) -> str:
    return re.split(r"[^\w-]", requirement)[0].replace("-", "_").lower()


def _is_under(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")
