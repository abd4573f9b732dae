"""What `mix test` runs beside a test: the application, callbacks and protocols."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from posixpath import basename, dirname, join

from surfex.scan.treesitter.elixir.modules import MANIFEST, ElixirModules
from surfex.scan.treesitter.facts import Definition
from surfex.scan.treesitter.runtime import BLIND, Runtime, RuntimeStep

_HELPER = "test/test_helper.exs"
_SETTINGS = (
    *(MANIFEST, "mix.lock", _HELPER),
    *(f"config/{name}.exs" for name in ("config", "test", "runtime")),
)
_ERLANG = (".erl", ".hrl", ".xrl", ".yrl")
_MODULE = r"([A-Z]\w*(?:\.[A-Z]\w*)*)"


class ElixirRuntime(Runtime[ElixirModules]):
    manifest = MANIFEST
    # Phoenix finds views and layouts by the names of modules, and templates hold code.
    runs_unknown_code = re.compile(
        r"(?m)^(System\.(cmd|shell)|Port\.open|:os\.cmd|Module\.(safe_)?concat|Mix\.Task\.(re)?run"
        r"|Code\.(eval|compile|require|load)_\w+|Application\.spec|:application\.get_key"
        r"|EEx\.\w+|Phoenix[\w.]*\.__using__)/|sigil_H/"
    )
    uses_files = re.compile(r"(?m)^(File|Path|:file|:code|Application\.app_dir)[./]")
    lists_files = re.compile(r"File\.ls|Path\.wildcard")
    checks = re.compile(r"(?m)(^|\.)(assert|refute|flunk|catch_|raise|check/|verify)")
    may_skip = re.compile(r"(?!)")  # ExUnit decides before a test starts
    templates = (".eex", ".heex", ".leex")

    def settings(self, test_file: str) -> list[str]:
        paths = []
        for home in map(dirname, self.files_above(test_file, MANIFEST.__eq__)):
            paths += [join(home, name) for name in _SETTINGS]
            paths += self.data.below(join(home, "priv/repo/migrations"))
            paths += [each for each in self.data.below(join(home, "src")) if each.endswith(_ERLANG)]
        return [path for path in paths if path in self.snapshot.files]

    def on_settings(self, path: str) -> Iterator[RuntimeStep]:
        """Of the modules in a manifest, only the application is started."""
        yield RuntimeStep("open", path)
        pattern = rf"\bmod:\s*\{{\s*{_MODULE}" if basename(path) == MANIFEST else _MODULE
        for module in re.findall(pattern, self._source(path)):
            yield from self._modules_called(module)

    def on_load(self, path: str) -> Iterator[RuntimeStep]:
        yield from (RuntimeStep("run", module) for module in self._implementations_for(path))
        for piece in self.names.files[path].definitions:
            if piece.runs_on_load:
                yield from self._modules_named_by(piece)

    def load_text(self, path: str) -> Iterator[str]:
        yield from self._implementations_for(path)
        yield from self.settings(path) if path.endswith("_test.exs") else ()

    def on_run(self, key: str) -> Iterator[RuntimeStep]:
        """Any function of a module may be called once the module is handed on as a value."""
        yield from self._run_members(key)
        for piece in self.names.pieces[key]:
            yield from self._modules_named_by(piece)

    def on_literal(self, literal: str, path: str) -> Iterator[RuntimeStep]:
        if literal.startswith("Elixir."):
            yield BLIND

    def is_kept_on_load(self, piece: Definition) -> bool:
        """What a macro adds to a module may call any function in it."""
        return piece.key in self.names.extended_by_macros and not piece.path.endswith("_test.exs")

    def has_skip_condition(self, in_version: list[str]) -> bool:
        """`ExUnit.start(exclude: [:slow])` skips the tests with that tag."""
        test = self.names[in_version[0]]
        helper = join(self.manifest_folder(test.path), _HELPER)
        if not test.labels or helper not in self.snapshot.files:
            return False
        source = self._source(helper)
        words = {word for pair in re.findall(r":(\w+)|(\w+):", source) for word in pair}
        return "exclude" in words and not words.isdisjoint(test.labels)

    def _modules_named_by(self, piece: Definition) -> Iterator[RuntimeStep]:
        """The modules that a macro may import or alias for its user, which the scan cannot see."""
        for reference in piece.references:
            module = reference.via[0]
            is_import = reference.kind == "module" and reference.name == "import"
            if is_import or (reference.kind == "name" and module not in self.names.pieces):
                yield from self._modules_called(module)

    def _modules_called(self, name: str) -> list[RuntimeStep]:
        modules = [name] if name in self.names.pieces else self._by_ending.get(name, [])
        return [RuntimeStep("run", module) for module in modules]

    def _implementations_for(self, path: str) -> list[str]:
        """The `defimpl`s of a file's protocols and structs. A test file gets those of no file."""
        pieces = self.names.files[path].definitions
        owners = {piece.key for piece in pieces if piece.role == "module"}
        owners |= {""} if path.endswith("_test.exs") else set()
        return sorted({each for owner in owners for each in self._implementations.get(owner, ())})

    @cached_property
    def _implementations(self) -> dict[str, list[str]]:
        """Each `defimpl`, under its protocol and its struct, or "" if the project has neither."""
        by_owner = defaultdict(list)
        for file in self.names.files.values():
            for name in file.implementations:
                # It is called `Protocol.Struct`, and either half may have dots of its own.
                halves: list[str] = []
                for dot in re.finditer(r"\.", name):
                    halves += name[: dot.start()], name[dot.end() :]
                for owner in [half for half in halves if half in self.names.pieces] or [""]:
                    by_owner[owner].append(name)
        return dict(by_owner)

    @cached_property
    def _by_ending(self) -> dict[str, list[str]]:
        modules = defaultdict(list)
        for key in (key for key in self.names.pieces if self.names[key].role == "module"):
            for dot in re.finditer(r"\.", key):
                modules[key[dot.end() :]].append(key)
        return dict(modules)

    def _source(self, path: str) -> str:
        return self.snapshot.read(path).decode(errors="replace")
