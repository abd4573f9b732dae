"""Works out a first config from the files of an ordinary project."""

import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain

from wcmatch import glob

from surfex.model.config import GATE
from surfex.scan.languages import LANGUAGES
from surfex.scan.selection import matching
from surfex.workflows.finding_spec import FoundSpec, Read, find_spec

STARTER_SPEC = "spec.md"
STARTER_TEXT = """\
# Specification

<!--
Write one requirement per section, and tag its tests with the section's anchor. Or list rules
with ids, such as FR-1. Each new requirement needs a test before it can be committed.

## Sending {#sending}

`wren.send` queues a message for a peer.
-->
"""

# A changelog cites code that no longer exists, so it is excluded from the spec.
_CHANGELOGS = "**/{[Cc]hange{s,log},CHANGE{S,LOG},[Hh]istory,HISTORY,release[-_]notes}.md{,x}"
_NOT_PRODUCT = ("bench", "benchmarks", "build", "doc", "docs", "examples", "scripts", "tools")
_TEST_FOLDERS = ("test", "testing")
_TOOL_FILES = ("setup.py", "noxfile.py", "manage.py")

_NOT_OURS = "!**/{deps,_build,node_modules,vendor,testdata}/**"


@dataclass(frozen=True)
class FirstConfig:
    spec: FoundSpec
    code: list[str]
    tests: list[str]
    exclude: list[str]
    needs_starter: bool  # no spec has been written yet

    @classmethod
    def of(
        cls, files: Collection[str], projects: Collection[str] = (), read: Read = lambda _: ""
    ) -> "FirstConfig":
        """`projects` are the folders, as "a/b/", that have a config of their own."""
        theirs = [f"{glob.escape(folder, unix=True)}**" for folder in projects]
        files = [path for path in files if not path.startswith(tuple(projects))]
        current = set(files) - set(matching(files, [_CHANGELOGS]))
        spec = find_spec(current, read)
        changelogs = matching(sorted(matching(files, spec.sources)), [_CHANGELOGS])
        needs_starter = not matching(current, spec.sources)
        return cls(spec, *_code_and_tests(files), changelogs + theirs, needs_starter)

    @property
    def is_for_general_docs(self) -> bool:
        return self.spec.is_manual and not self.needs_starter

    def config(self, known_external: Collection[str] = ()) -> str:
        spec = self.spec
        sources = [STARTER_SPEC] * self.needs_starter + spec.sources
        lines = _keys(sources=sources, code=self.code, tests=self.tests, exclude=self.exclude)
        lines += _keys(known_external=sorted(known_external))
        if spec.forms or spec.ids:
            lines += ["", "[requirements]", *_keys(forms=spec.forms)]
        if spec.ids:  # in literal strings, a backslash needs no escape
            lines += ["ids = [", *(f"    '{pattern}'," for pattern in spec.ids), "]"]
        key = "test_hint" if self.is_for_general_docs else GATE
        return "\n".join([*lines, "", "[require]", f'{key} = ["verifies"]', ""])


def _keys(**lists: list[str]) -> list[str]:
    # A JSON array of strings is a TOML one too.
    return [f"{key} = {json.dumps(it, ensure_ascii=False)}" for key, it in lists.items() if it]


def _code_and_tests(files: Collection[str]) -> tuple[list[str], list[str]]:
    modules = matching(files, ["**/*.py"])
    python = _code_globs(modules), _test_globs(modules)
    others = list(_other_languages(files, beside_python=bool(matching(modules, python[1]))))
    code, tests = zip(*([python] if modules or not others else []), *others, strict=True)
    return list(dict.fromkeys(chain(*code))), list(dict.fromkeys(chain(*tests)))


def _other_languages(
    files: Collection[str], beside_python: bool
) -> Iterator[tuple[list[str], list[str]]]:
    """The code and test globs of each package in a language other than Python.

    Each language needs an extra installed, so beside tested Python a package without tests is left
    out.
    """
    for language in (each for each in LANGUAGES.values() if each.manifest):
        for path in sorted(matching(files, [f"**/{language.manifest}", _NOT_OURS])):
            folder = glob.escape(path.removesuffix(language.manifest), unix=True)
            usual, *others = (folder + each for each in language.tests)
            in_use = [each for each in others if matching(files, [each, *language.not_either])]
            tests = [usual, *in_use, *language.not_either]
            # Loose scripts beside a Python project's package.json are only its tooling.
            places = [place for place in language.code if "/" in place or not beside_python]
            options = ([folder + it, *language.not_code, *language.not_either] for it in places)
            code = next((globs for globs in options if matching(files, globs)), None)
            if code and (matching(files, tests) or not beside_python):
                yield code, tests


def _code_globs(modules: list[str]) -> list[str]:
    """Everything but what is known not to be the product, so that new packages are scanned too."""
    if matching(modules, ["src/**"]):
        return ["src/**/*.py", *_exclusions(modules, ["**/tests/**"], among="src/**")]
    others = [*(f"{folder}/**" for folder in (*_TEST_FOLDERS, *_NOT_PRODUCT)), *_TOOL_FILES]
    return ["**/*.py", "!**/tests/**", *_exclusions(modules, others, among="**")]


def _exclusions(modules: list[str], globs: list[str], among: str) -> list[str]:
    """A negated glob for each of `globs` that matches a module among those of `among`."""
    return [f"!{each}" for each in globs if matching(matching(modules, [among]), [each])]


def _test_globs(modules: list[str]) -> list[str]:
    """Where pytest would collect: the top folders that hold tests, or anywhere if none does."""
    names = [
        "test_*.py",
        "*_test.py",
        *(["tests.py"] if matching(modules, ["**/tests.py"]) else []),
    ]
    found = matching(modules, [f"**/{name}" for name in names])
    folders = {_top_folder(path) for path in found} - {f"{folder}/" for folder in _NOT_PRODUCT}
    if not folders or "" in folders:
        return [f"**/{name}" for name in names]
    folders |= {"tests/"} if folders.isdisjoint(f"{it}/" for it in _TEST_FOLDERS) else set()
    return [f"{folder}**/{name}" for folder in sorted(folders) for name in names]


def _top_folder(path: str) -> str:
    """The first folder of a path, as "a/", or "" for a file at the top."""
    folder, slash, _ = path.partition("/")
    return folder + slash if slash else ""
