"""Works out a first config from the files of an ordinary project."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from wcmatch import glob

from surfex.scan.selection import matching

STARTER_SPEC = "spec.md"
STARTER_TEXT = """\
# Specification

<!--
Write one requirement per section. Name the code that implements it in backticks, in full,
and say how to test it in a test hint:

## Sending {#sending}

`wren.send` queues a message for a peer.

```test sending-queues
given an empty queue, when a message is sent, then it can be received
```
-->
"""

# In order of preference: a project that has a spec does not mean its manual as one.
_SPEC_PLACES = (
    ("{,doc/,docs/}{spec,SPEC,Spec,specification,SPECIFICATION}.md", "{,doc/,docs/}spec{,s}/"),
    ("{requirements,REQUIREMENTS}.md", "requirements/"),
    ("", "doc{,s}/"),
)
# These cite code that is long gone.
_CHANGELOGS = "**/{[Cc]hange{s,log},CHANGE{S,LOG},[Hh]istory,HISTORY,release[-_]notes}.md"
_ASIDES = ("bench", "benchmarks", "build", "doc", "docs", "examples", "scripts", "tools")
_TEST_FOLDERS = ("test", "testing")
_TOOL_FILES = ("setup.py", "noxfile.py", "manage.py")

_JS = "{ts,tsx,mts,cts,js,jsx,mjs,cjs}"
_NOT_OURS = "!**/{deps,_build,node_modules,vendor,testdata}/**"


class _Language(NamedTuple):
    """Globs under the folder of a manifest, apart from the negated ones."""

    manifest: str
    code: tuple[str, ...]  # the first that matches
    tests: str
    not_code: tuple[str, ...] = ()
    not_either: tuple[str, ...] = ()


_LANGUAGES = (
    _Language("mix.exs", ("lib/**/*.ex",), "test/**/*_test.exs"),
    _Language(
        "go.mod", ("**/*.go",), "**/*_test.go", ("!**/*_test.go",), ("!**/{testdata,vendor}/**",)
    ),
    _Language(
        "package.json",
        (f"src/**/*.{_JS}", f"lib/**/*.{_JS}", f"*.{_JS}"),
        f"**/*.{{test,spec}}.{_JS}",
        ("!**/__tests__/**", f"!**/*.config.{_JS}"),
        ("!**/node_modules/**",),
    ),
)


@dataclass(frozen=True)
class Layout:
    sources: list[str]  # empty if the project has no spec yet
    code: list[str]
    tests: list[str]
    exclude: list[str]

    @classmethod
    def of(cls, files: Collection[str], projects: Collection[str] = ()) -> "Layout":
        """`projects` are the folders, as "a/b/", that have a config of their own."""
        theirs = [f"{glob.escape(folder, unix=True)}**" for folder in projects]
        files = [path for path in files if not path.startswith(tuple(projects))]
        sources = _spec_globs(set(files) - set(matching(files, [_CHANGELOGS])))
        changelogs = matching(sorted(matching(files, sources)), [_CHANGELOGS])
        return cls(sources, *_code_and_tests(files), changelogs + theirs)

    def config(self) -> str:
        keys = {**vars(self), "sources": self.sources or [STARTER_SPEC]}
        # A JSON array of strings is a TOML one too.
        lines = [f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in keys.items() if it]
        return "\n".join([*lines, "", "[require]", 'test_hint = ["verifies"]', ""])


def _spec_globs(files: Collection[str]) -> list[str]:
    for page, folder in _SPEC_PLACES:
        folders = matching({_up_to(path, depth) for path in files for depth in (1, 2)}, [folder])
        wide = [f"{found}**/*.md" for found in sorted(folders)]
        if globs := sorted(matching(files, [page])) + [g for g in wide if matching(files, [g])]:
            return globs
    return []


def _code_and_tests(files: Collection[str]) -> tuple[list[str], list[str]]:
    modules = matching(files, ["**/*.py"])
    python = _code_globs(modules), _test_globs(modules)
    others = list(_other_languages(files, beside_python=bool(matching(modules, python[1]))))
    code, tests = zip(*([python] if modules or not others else []), *others, strict=True)
    return list(dict.fromkeys(chain(*code))), list(dict.fromkeys(chain(*tests)))


def _other_languages(
    files: Collection[str], beside_python: bool
) -> Iterator[tuple[list[str], list[str]]]:
    """Each needs an extra installed, so a tested Python project takes only those with tests too."""
    for language in _LANGUAGES:
        for path in sorted(matching(files, [f"**/{language.manifest}", _NOT_OURS])):
            folder = glob.escape(path.removesuffix(language.manifest), unix=True)
            tests = [folder + language.tests, *language.not_either]
            # Loose scripts beside a Python project's package.json are only its tooling.
            places = [place for place in language.code if "/" in place or not beside_python]
            options = ([folder + it, *language.not_code, *language.not_either] for it in places)
            code = next((globs for globs in options if matching(files, globs)), None)
            if code and (matching(files, tests) or not beside_python):
                yield code, tests


def _code_globs(modules: list[str]) -> list[str]:
    """Everything but what is known not to be the product, so that new packages are scanned too."""
    if matching(modules, ["src/**"]):
        return ["src/**/*.py", *_without(modules, ["**/tests/**"], among="src/**")]
    others = [*(f"{folder}/**" for folder in (*_TEST_FOLDERS, *_ASIDES)), *_TOOL_FILES]
    return ["**/*.py", "!**/tests/**", *_without(modules, others, among="**")]


def _without(modules: list[str], globs: list[str], among: str) -> list[str]:
    return [f"!{each}" for each in globs if matching(matching(modules, [among]), [each])]


def _test_globs(modules: list[str]) -> list[str]:
    """Where pytest would collect: the top folders that hold tests, or anywhere if none does."""
    names = [
        "test_*.py",
        "*_test.py",
        *(["tests.py"] if matching(modules, ["**/tests.py"]) else []),
    ]
    found = matching(modules, [f"**/{name}" for name in names])
    folders = {_up_to(path, 1) for path in found} - {f"{aside}/" for aside in _ASIDES}
    if not folders or "" in folders:
        return [f"**/{name}" for name in names]
    folders |= {"tests/"} if folders.isdisjoint(f"{it}/" for it in _TEST_FOLDERS) else set()
    return [f"{folder}**/{name}" for folder in sorted(folders) for name in names]


def _up_to(path: str, depth: int) -> str:
    """The first folders of a path, as "a/b/"."""
    return "".join(f"{folder}/" for folder in path.split("/")[:-1][:depth])
