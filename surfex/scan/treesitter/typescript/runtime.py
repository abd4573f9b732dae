"""What a JavaScript runner loads beside a test: imports, settings, set-up files and mocks."""

import json
import re
from collections.abc import Iterator
from functools import cache
from posixpath import basename, dirname, join

from surfex.model.errors import SurfexError
from surfex.scan.languages import SCRIPT_EXTENSIONS
from surfex.scan.treesitter.facts import ANY_TEXT, NESTED
from surfex.scan.treesitter.runtime import BLIND, Runtime, RuntimeStep
from surfex.scan.treesitter.typescript.layout import MANIFEST
from surfex.scan.treesitter.typescript.modules import ScriptModules
from surfex.scan.treesitter.typescript.reader import read

_SETTINGS = re.compile(
    r"package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml|[jt]sconfig.*\.json|\.env(\.test)?"
    r"|(jest|vitest|vite|babel)[.-].*(config|workspace).*|\.(babelrc|swcrc).*"
)
_SCRIPTS = tuple(f".{extension}" for extension in SCRIPT_EXTENSIONS)
_WORD = re.compile(r"""[^\s"'`=,\\]+""")
_SNAPSHOT = re.compile(r"(?ms)^exports\[`((?>(?:[^`\\]|\\.)*))`\] = `((?>(?:[^`\\]|\\.)*))`;")
_FILE_LIST = re.compile(
    rb"""(\b(?:exclude|include|collectCoverageFrom|\w+IgnorePatterns)['"]?\s*:\s*)"""
    rb"\[(?>(?:[^][]|\[[^][]*+\])*)\]"
)
_EXTENDS_TEST = re.compile(r"\b(test|it)[ .]extend ")
_MOCKS = "__mocks__"


class ScriptRuntime(Runtime[ScriptModules]):
    manifest = MANIFEST
    runs_unknown_code = re.compile(
        r"(?m)^(child_process|cluster|worker_threads|vm|execa|cross-spawn|nano-spawn|tinyexec|zx"
        r"|shelljs|require-all|require-dir|require-directory|import-fresh|@fastify/autoload)\s"
        r"|^(eval|Worker|require\.context|\.glob) "
    )
    uses_files = re.compile(
        r"(?m)^(fs|fs/promises|fs-extra|path|glob|URL|__dirname) |^\.toMatchFileSnapshot "
    )
    lists_files = re.compile(r"(?i)\b(readdir|opendir|glob)")
    checks = re.compile(r"(?m)(^|[ .])(expect|assert|should|Error\b)|^\.(plan|throws) ")
    may_skip = re.compile(r"(?m)^(\.|this\.)(skip|todo) ")
    templates = (".vue", ".svelte", ".astro", ".mdx", ".coffee")

    def __init__(self, names: ScriptModules) -> None:
        super().__init__(names)
        self._layout = names.layout
        self._stored = cache(self._stored_for)

    def settings(self, test_file: str) -> list[str]:
        return self.files_above(test_file, _SETTINGS.fullmatch)

    def on_load(self, path: str) -> Iterator[RuntimeStep]:
        for specifier in self.names.files[path].imports:
            yield from self._import(specifier, path, "load")
        yield from (RuntimeStep("script", mock) for mock in self._mocks(path))
        if (home := self.manifest_folder(path)) and path not in self.names.sources.tests:
            yield RuntimeStep("open", join(home, MANIFEST))  # its `exports` and `type` count too

    def load_text(self, path: str) -> Iterator[str]:
        file = self.names.files[path]
        for specifier in file.imports:
            place = self._layout.place(dirname(path), specifier)
            yield place[0] if place else specifier
        for name, meaning in sorted(file.exports.items()):
            # A plain export of its own name matters only if it hides one from `export *`.
            if file.stars or meaning.name or not meaning.via[0].startswith(f"{path}::{name}"):
                yield from (name, meaning.name, *meaning.via)
        yield from (*file.stars, *self._mocks(path))
        if file.has_tests:
            yield from self.settings(path)

    def on_script(self, path: str) -> Iterator[RuntimeStep]:
        yield RuntimeStep("open", path)
        if not path.endswith(_SCRIPTS):
            return
        try:
            file = read(path, _without_file_lists(self.snapshot.read(path)))
        except SurfexError:
            yield BLIND
            return
        for specifier in file.imports:
            yield from self._import(specifier, path, "script")
        for piece in file.definitions:
            yield from [BLIND] if piece.runs_unknown_code else []
            for literal in piece.literals:
                yield from self._named_exactly(literal, path)

    def on_settings(self, path: str) -> Iterator[RuntimeStep]:
        yield RuntimeStep("script", path)
        if basename(path) == MANIFEST:
            manifest = self._layout.json(path)
            scripts = manifest.get("scripts")
            command = scripts.get("test") if isinstance(scripts, dict) else None
            source = json.dumps([manifest.get("jest"), command]).encode()
        elif "jest" in basename(path) and path.endswith(".json"):
            source = self.snapshot.read(path)
        else:
            return
        for word in _WORD.findall(_without_file_lists(source).decode(errors="replace")):
            yield from self._named_exactly(word, path)

    def on_literal(self, literal: str, path: str) -> Iterator[RuntimeStep]:
        """A file that a string names may be run, as by `jest.requireActual` or `new Worker`."""
        if re.search(r"/.*\w", literal) or literal.endswith(_SCRIPTS):
            place = self._layout.place(dirname(path), literal)
            named = self.data.named_by(literal, path, self.manifest_folder(path))
            files = [place[0]] if place and place[1] else () if named.is_folder else named.files
            yield from (RuntimeStep("script", file) for file in files)

    def role_at(self, test_file: str, path: str, line: int) -> str:
        """Whether a line is in a "test", in "setup" (a hook or a fixture), or neither."""
        file = self.names.files.get(path)
        pieces = [piece for piece in (file.definitions if file else ()) if piece.holds(path, line)]
        if any(piece.role == "test" for piece in pieces):
            return "test"
        if path in self.names.sources.code:
            return ""
        is_hook = any(piece.role in ("setup", "effect") for piece in pieces)
        is_fixture = self.uses(_EXTENDS_TEST, [piece.key for piece in pieces])
        named = (step for each in self.settings(test_file) for step in self._named_in(each))
        return "setup" if is_hook or is_fixture or RuntimeStep("script", path) in named else ""

    def _named_in(self, settings: str) -> list[RuntimeStep]:
        return [*self.on_settings(settings), *self.on_script(settings)]

    def uses_snapshots(self, in_version: list[str]) -> bool:
        return self.uses(re.compile(r"Match(ing)?Snapshot |\.snapshot "), in_version)

    def snapshots(self, test: str) -> str:
        """Jest joins the names of a test and its groups with a space, and the others with ` > `."""
        piece = self.names[test]
        titles = (piece.other_keys or (piece.name,))[0].partition("::")[2].split(NESTED)
        patterns = [".*".join(map(re.escape, title.split(ANY_TEXT))) for title in titles]
        is_ours = re.compile(rf"(?s){' (?:> )?'.join(patterns)}(: .*| > .*)? \d+").fullmatch
        return "\0".join(value for name, value in self._stored(piece.path) if is_ours(name))

    def _stored_for(self, path: str) -> list[tuple[str, str]]:
        name, usual = f"{basename(path)}.snap", [snapshot_file(path), f"{path}.snapshot"]
        files = [each for each in usual if each in self.snapshot.files] or self.data.with_name(name)
        source = b"".join(map(self.snapshot.read, files)).decode(errors="replace")
        found = _SNAPSHOT.findall(source.replace("\r\n", "\n"))
        return sorted((re.sub(r"\\(.)", r"\1", title), value) for title, value in found)

    def _import(self, specifier: str, path: str, kind: str) -> Iterator[RuntimeStep]:
        """An import of neither a tracked file nor a dependency could run any code.

        It may be of a build's output, or go through an alias that only a bundler knows.
        """
        place = self._layout.place(dirname(path), specifier)
        if place and place[1]:
            is_read = kind == "load" and place[0] in self.names.files
            yield RuntimeStep("load" if is_read else "script", place[0])
        elif place and (asset := place[0].partition("?")[0]) in self.snapshot.files:
            yield RuntimeStep("open", asset)
        elif place:
            yield from [] if self._layout.is_declaration(place[0]) else [BLIND]
        elif not self._layout.is_dependency(specifier, path):
            yield BLIND

    def _named_exactly(self, word: str, path: str) -> Iterator[RuntimeStep]:
        relative = word.removeprefix("<rootDir>/")
        if re.search(r"[./].*\w", word) and "*" not in word:
            for folder in dict.fromkeys((dirname(path), self.manifest_folder(path))):
                place = self._layout.place(folder, f"./{relative}")
                if place and place[0] in self.snapshot.files:
                    is_settings = "config" in basename(place[0])
                    yield RuntimeStep("settings" if is_settings else "script", place[0])

    def _mocks(self, path: str) -> list[str]:
        """A module's own mock and, for a test, those of packages, which Jest applies unasked."""
        stem = join(dirname(path), _MOCKS, basename(path).rpartition(".")[0])
        mocks = [stem + ending for ending in _SCRIPTS if stem + ending in self.snapshot.files]
        if self.names.files[path].has_tests:
            for folder in ("", "src"):
                mocks += self.data.below(join(self.manifest_folder(path), folder, _MOCKS))
        return mocks


def snapshot_file(test_file: str) -> str:
    """Where Jest and Vitest usually store a file's snapshots."""
    return join(dirname(test_file), "__snapshots__", f"{basename(test_file)}.snap")


def _without_file_lists(settings: bytes) -> bytes:
    """Empties `include`, `exclude` and the like: a file is not run for being listed there."""
    return _FILE_LIST.sub(rb"\1[]", settings)
