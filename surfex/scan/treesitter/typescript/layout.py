"""Which file an import means, and what each module is called."""

import json
import re
from collections.abc import Iterator
from functools import cache, cached_property
from posixpath import basename, dirname, join, normpath
from typing import Any

from surfex.model.errors import error_at
from surfex.model.ports import Snapshot
from surfex.scan.files import decode_text
from surfex.scan.languages import SCRIPT_EXTENSIONS, TYPESCRIPT
from surfex.scan.treesitter.namespace import folder_with

MANIFEST = TYPESCRIPT.manifest

_EXTENSION = re.compile(rf"\.({'|'.join(SCRIPT_EXTENSIONS)})$")
_STRING = r'("(?>(?:[^"\\]|\\.)*)")'
_COMMENT = re.compile(rf"{_STRING}|//[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_SOURCE_FOLDERS = ("src", "lib")
_DEPENDENCIES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PACKAGE = re.compile(r"(@[^/]*/)?[^/]*")
# Node's own modules, and the runners'.
_ALWAYS_THERE = frozenset(
    """
    assert async_hooks buffer child_process cluster console constants crypto dgram
    diagnostics_channel dns domain events fs http http2 https inspector module net os path
    perf_hooks process punycode querystring readline repl stream string_decoder timers tls tty url
    util v8 vm wasi worker_threads zlib vitest @jest/globals
    """.split()  # noqa: SIM905
)


class PackageLayout:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.place = cache(self._place)
        self.module = cache(self._module)
        self.json = cache(self._read_json)
        self._aliases = cache(self._aliases_in)

    def is_dependency(self, specifier: str, path: str) -> bool:
        """Whether an import surely means something outside the project."""
        name = found[0] if (found := _PACKAGE.match(specifier)) else ""
        if name in _ALWAYS_THERE or ":" in name:
            return True
        declared = set[str]()
        while path:
            path = dirname(path)
            manifest = self.json(join(path, MANIFEST))
            declared.update(*(_table(manifest.get(key)) for key in _DEPENDENCIES))
        return name not in self._packages and not declared.isdisjoint((name, f"@types/{name}"))

    def is_declaration(self, stem: str) -> bool:
        """Whether an import means a file of types alone."""
        plain = _EXTENSION.sub("", stem)
        return any(f"{each}.d.ts" in self._snapshot.files for each in (plain, join(plain, "index")))

    def _place(self, folder: str, specifier: str) -> tuple[str, bool] | None:
        """The file that an import means and True, or where a missing one would be and False.

        None if the import is not of the project's own code.
        """
        stems = list(self._stems(folder, specifier))
        for stem, _ in stems:
            for path in _files(stem):
                if path in self._snapshot.files:
                    return path, True
        return next(((stem, False) for stem, is_ours in stems if is_ours), None)

    def _stems(self, folder: str, specifier: str) -> Iterator[tuple[str, bool]]:
        """Where to look, and whether the import is the project's even if nothing is there."""
        if specifier.startswith("."):
            yield from self._entries(_joined(folder, specifier), True)
            return
        for pattern, target in self._aliases(folder):
            start, star, end = pattern.partition("*")
            fits_star = star and specifier.startswith(start) and specifier.endswith(end)
            if specifier == pattern or fits_star:
                middle = specifier.removeprefix(start).removesuffix(end)
                yield target.replace("*", middle), bool(start)
        for name, home in self._packages.items():
            if f"{specifier}/".startswith(f"{name}/"):
                inner = specifier[len(name) + 1 :]
                yield from ((_joined(home, each, inner), False) for each in (*_SOURCE_FOLDERS, ""))
                yield from self._entries(_joined(home, inner), False)

    def _entries(self, stem: str, is_ours: bool) -> Iterator[tuple[str, bool]]:
        """A path itself and, if it is a package's folder, its `main`."""
        yield stem, is_ours
        if isinstance(main := self.json(join(stem, MANIFEST)).get("main"), str):
            yield _joined(stem, main), False

    def _module(self, path: str) -> str:
        """`src/net/retry.ts` is `net.retry`. In a nested package, its name comes first."""
        home = folder_with(MANIFEST, join(path, "."), self._snapshot) or ""
        steps = _EXTENSION.sub("", path.removeprefix(home)).strip("/").split("/")
        steps = steps[steps[0] in _SOURCE_FOLDERS :]
        steps = [step for step in (steps[:-1] if steps[-1:] == ["index"] else steps) if step]
        if home or not steps:
            name = self.json(join(home, MANIFEST)).get("name")
            steps.insert(0, basename(name if isinstance(name, str) else home) or "index")
        return ".".join(re.sub(r"[^\w$.]", "_", step) for step in steps)

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The folder of each package in the project, by its name."""
        folders = {}
        for path in sorted(path for path in self._snapshot.files if basename(path) == MANIFEST):
            if not re.search("node_modules|fixtures", path):
                name = self.json(path).get("name")
                if isinstance(name, str):
                    folders[name] = dirname(path)
        return folders

    def _aliases_in(self, folder: str) -> list[tuple[str, str]]:
        """The patterns of `imports` in package.json and of `paths` in tsconfig.json."""
        aliases = []
        for name in (MANIFEST, "tsconfig.json", "jsconfig.json"):
            if (home := folder_with(name, join(folder, "."), self._snapshot)) is None:
                continue
            if name == MANIFEST:
                base, table = home, self.json(join(home, name)).get("imports")
            else:
                base, table = self._compiler_paths(join(home, name))
            for pattern, targets in _table(table).items():
                aliases += [(pattern, _joined(base, each)) for each in _strings(targets)]
        # Of the patterns that match, the one with the longest prefix is tried first.
        return sorted(aliases, key=lambda alias: -len(alias[0].partition("*")[0]))

    def _compiler_paths(self, path: str) -> tuple[str, dict[str, Any]]:
        """`paths` and the folder that they start from, through the files that one extends."""
        chain, settings = [path], dict[str, tuple[str, Any]]()
        for each in chain:
            config = self.json(each)
            for key, value in _table(config.get("compilerOptions")).items():
                settings.setdefault(key, (dirname(each), value))
            parents = [_joined(dirname(each), name) for name in _strings(config.get("extends"))]
            parents = [f"{parent.removesuffix('.json')}.json" for parent in reversed(parents)]
            chain += [parent for parent in parents if parent not in chain]
        folder, paths = settings.get("paths", ("", {}))
        if "baseUrl" not in settings:
            return folder, paths
        home, base = settings["baseUrl"]
        return _joined(home, str(base)), {"*": ["*"], **_table(paths)}

    def _read_json(self, path: str) -> dict[str, Any]:
        """A settings file, which may hold comments and trailing commas."""
        if path not in self._snapshot.files:
            return {}
        source = decode_text(path, self._snapshot.read(path))
        for noise in (_COMMENT, _TRAILING_COMMA):
            source = noise.sub(lambda match: match[1] or "\n" * match[0].count("\n"), source)
        try:
            return _table(json.loads(source.rstrip() or "{}"))
        except (ValueError, RecursionError) as error:
            raise error_at(
                path, None, f"not valid JSON, so imports can't be followed: {error}"
            ) from None


def _joined(*steps: str) -> str:
    path = normpath(join(*steps))
    return "" if path == "." else path


def _files(stem: str) -> Iterator[str]:
    """In TypeScript, `./a.js` means `a.ts`."""
    plain = _EXTENSION.sub("", stem)
    yield from [stem] if plain != stem or stem.endswith(".json") else []
    for start in (plain, join(stem, "index")):
        yield from (f"{start}.{extension}" for extension in SCRIPT_EXTENSIONS)
    yield f"{stem}.json"


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    """A string, or those in a list or in a table of conditions."""
    if isinstance(value, str):
        return [value]
    inner = value if isinstance(value, list) else _table(value).values()
    return [string for each in inner for string in _strings(each)]
