"""Reads the units to review from a `jev-review.json`, with no config and no repository."""

import os
import re
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from surfex.model.errors import SurfexError
from surfex.review.inputs import ReviewInput, SourceExcerpt
from surfex.review.prose import statements
from surfex.review.sources import read_source
from surfex.scan.digest import digest
from surfex.scan.markdown.document import Document, span

QUESTIONS = ("contradicts_spec", "thoroughness", "weakest_area")

_ROOT_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", ".git")
_Text = Annotated[str, Meta(pattern=r"^\s*+[^\0]+$")]
_Texts = Annotated[list[_Text], Meta(min_length=1)]


class UnitEntry(Struct, forbid_unknown_fields=True):
    """One entry of `units`."""

    name: _Text
    spec_heading: _Text
    implementation: _Texts
    behaviors: _Texts
    spec: str | None = None
    tests: list[_Text] | None = None
    accepted: list[str] | None = None
    notes: list[str] | None = None


class _Contents(Struct):
    units: Annotated[list[UnitEntry], Meta(min_length=1)]
    spec: str | None = None


class UnitsFile:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise SurfexError(f"there is no {path}: `git surfex review init` writes one")
        self._folder, name = path.resolve().parent, path.resolve().name
        self._document = cache(_document)
        try:
            contents = msgspec.json.decode(read_source(self._folder, name), type=_Contents)
            self.units, self._spec = contents.units, (contents.spec or "").strip()
            self._check()
        except (ValueError, msgspec.DecodeError) as error:
            raise SurfexError(f"{path}: {error}") from None

    def input_for(self, unit: UnitEntry) -> ReviewInput:
        spec, test_files = (unit.spec or "").strip() or self._spec, unit.tests or []
        root = _root([self._folder, *map(self._resolve, (*unit.implementation, *test_files))])
        code, tests = self._excerpts(root, unit.implementation), self._excerpts(root, test_files)
        document = self._document(self._resolve(spec), root)
        section = _section(document, unit.spec_heading)
        return ReviewInput(
            name=unit.name,
            root=root,
            spec=section,
            statements=[s for s in statements(document) if s.location.line in section.lines],
            behaviors=unit.behaviors,
            code=code,
            tests=tests,
            test_ids=[each.path for each in tests],
            version=digest(str(section), *map(str, code), "tests", *map(str, tests)),
            accepted=unit.accepted or (),
        )

    def _resolve(self, path: str) -> Path:
        file = Path(os.path.realpath(self._folder / path))
        if not os.path.exists(file):
            raise SurfexError(f"there is no {file}: paths start from the units file's folder")
        return file

    def _excerpts(self, root: Path, files: list[str]) -> list[SourceExcerpt]:
        paths = dict.fromkeys(self._resolve(file).relative_to(root).as_posix() for file in files)
        return [SourceExcerpt.whole(path, read_source(root, path)) for path in paths]

    def _check(self) -> None:
        name, count = Counter(unit.name for unit in self.units).most_common(1)[0]
        if count > 1:
            raise ValueError(f"{count} units are named {name!r}")
        for unit in self.units:
            if not (self._spec or (unit.spec or "").strip()):
                raise ValueError(f"unit {unit.name!r} has no `spec`, nor has the file")
            for accepted in unit.accepted or ():
                _check_accepted(unit, accepted)


def write_starter(path: Path) -> None:
    example = UnitEntry(
        name="retry",
        spec_heading="## Retry",
        implementation=["retry.py"],
        behaviors=["A failed call is tried again", "The last error is raised when all tries fail"],
        tests=["tests/test_retry.py"],
        accepted=[],
        notes=[],
    )
    fields = {key: value for key, value in msgspec.to_builtins(example).items() if key != "spec"}
    about = "Paths are relative to this file. `git surfex info review` describes each key."
    starter = {"description": about, "spec": "spec.md", "units": [fields]}
    try:
        with path.open("xb") as file:
            file.write(msgspec.json.format(msgspec.json.encode(starter)) + b"\n")
    except FileExistsError:
        raise SurfexError(f"{path} exists: edit it, or name another with --units") from None


def _check_accepted(unit: UnitEntry, accepted: str) -> None:
    if re.fullmatch(r"covers_\d+", accepted):
        raise ValueError(
            f"unit {unit.name!r} accepts {accepted}, which would move to another behavior "
            "when the list changes: give the behavior's text"
        )
    if accepted not in (*unit.behaviors, *QUESTIONS):
        raise ValueError(
            f"unit {unit.name!r} accepts {accepted!r}: "
            f"give the text of one of its behaviors, or {', '.join(QUESTIONS)}"
        )


def _root(paths: list[Path]) -> Path:
    """The nearest project folder that holds all of these, or else their common folder."""
    common = Path(os.path.commonpath(paths))
    for folder in (common, *common.parents):
        if any((folder / name).exists() for name in _ROOT_MARKS):
            return folder
    return common


def _document(file: Path, root: Path) -> Document:
    path = Path(os.path.relpath(file, root)).as_posix()
    return Document(path, read_source(file.parent, file.name).encode())


def _section(document: Document, heading: str) -> SourceExcerpt:
    """From the line that is this heading to the next heading of its level or higher."""
    headings = [t for t in document.tokens if t.type == "heading_open" and t.level == 0]
    lines = [span(token)[0] for token in headings]
    written = [document.lines[line - 1].strip() for line in lines]
    if heading not in written:
        near = [each for each in written if each.strip("# ") == heading.strip("# ")]
        remedy = f"did you mean {near[0]!r}?" if near else "give its whole line, with the #s"
        raise SurfexError(f"{document.path} has no heading {heading!r}: {remedy}")
    at = written.index(heading)
    ends = (lines[i] for i in range(at + 1, len(lines)) if headings[i].tag <= headings[at].tag)
    section = range(lines[at], next(ends, len(document.lines)))
    return SourceExcerpt(document.path, "\n".join(document.lines), frozenset(section))
