"""Tells the project's names from a third party's, even in a package that is yet to be written."""

import re
import sys
import tomllib
from functools import cached_property
from itertools import chain

from surfex.model.config import PYPROJECT
from surfex.runs.python.paths import PythonProject
from surfex.scan.selection import matching

_FIRST_WILD_OR_LAST_PART = re.compile(r"[^/]*[*?{\[]|[^/]*$")


class OwnPackages:
    def __init__(self, project: PythonProject) -> None:
        self._project = project
        self._config = project.snapshot.config
        self._ours = dict.fromkeys(project.packages, True)

    def own(self, name: str) -> bool:
        if any(is_under(name, external) for external in self._config.known_external):
            return False
        package = name.partition(".")[0]
        if package not in self._ours:
            self._ours[package] = self._is_yet_to_be_written(package)
        return self._ours[package]

    def _is_yet_to_be_written(self, package: str) -> bool:
        """`src/**/*.py` would match any third party too, so the project must also have named it."""
        exists = package in sys.modules or package in sys.stdlib_module_names
        return not exists and package in self._named and self._would_be_code(package)

    def _would_be_code(self, package: str) -> bool:
        globs = self._config.code
        starts = (_FIRST_WILD_OR_LAST_PART.split(glob)[0] for glob in globs)
        folders = {"", "src/", *(start.removesuffix(f"{package}/") for start in starts)}
        files = [f"{folder}{package}{end}" for folder in folders for end in (".py", "/__init__.py")]
        return bool(matching(files, globs))

    @cached_property
    def _named(self) -> set[str]:
        """Those in a glob, the cited ones that are no dependency, and the project's own name."""
        words = {word for glob in self._config.code for word in re.split(r"[/.{},]", glob)}
        citations = (
            each.name for unit in self._project.scan.units.values() for each in unit.citations
        )
        cited = {name.partition(".")[0] for name in citations if "." in name}
        name, *dependencies = map(_import_name, self._distributions())
        return words | cited.difference(dependencies) | {name}

    def _distributions(self) -> list[str]:
        """The project's name, then its requirements."""
        snapshot = self._project.snapshot.contents
        text = snapshot.read(PYPROJECT).decode("utf-8-sig") if PYPROJECT in snapshot.files else ""
        table = tomllib.loads(text).get("project", {})
        extras = table.get("optional-dependencies", {}).values()
        return [table.get("name", ""), *chain(table.get("dependencies", ()), *extras)]


def _import_name(requirement: str) -> str:
    return re.split(r"[^\w-]", requirement)[0].replace("-", "_").lower()


def is_under(name: str, parent: str) -> bool:
    return name == parent or name.startswith(f"{parent}.")
