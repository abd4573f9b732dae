"""Works out a first config from the files of an ordinary project."""

import json
from collections.abc import Collection
from dataclasses import dataclass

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


@dataclass(frozen=True)
class Layout:
    sources: list[str]  # empty if the project has no spec yet
    code: list[str]
    tests: list[str]
    exclude: list[str]

    @classmethod
    def of(cls, files: Collection[str]) -> "Layout":
        sources = _spec_globs(set(files) - set(matching(files, [_CHANGELOGS])))
        modules = matching(files, ["**/*.py"])
        changelogs = matching(sorted(matching(files, sources)), [_CHANGELOGS])
        return cls(sources, _code_globs(modules), _test_globs(modules), changelogs)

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


def _code_globs(modules: list[str]) -> list[str]:
    """Everything but what is known not to be the product, so that new packages are scanned too."""
    if matching(modules, ["src/**"]):
        return ["src/**/*.py", *_without(modules, ["**/tests/**"], among="src/**")]
    others = [*(f"{folder}/**" for folder in (*_TEST_FOLDERS, *_ASIDES)), *_TOOL_FILES]
    return ["**/*.py", "!**/tests/**", *_without(modules, others, among="**")]


def _without(modules: list[str], globs: list[str], among: str) -> list[str]:
    return [f"!{glob}" for glob in globs if matching(matching(modules, [among]), [glob])]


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
