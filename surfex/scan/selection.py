"""Which files of a snapshot the config's globs choose."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from wcmatch import glob

from surfex.model.config import GOLDEN_FILES, Areas, Config
from surfex.model.errors import SurfexError

_FLAGS = glob.GLOBSTAR | glob.BRACE | glob.NEGATE | glob.FORCEUNIX
_UNDECODABLE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Selection:
    sources: list[str]
    code: list[str]
    tests: list[str]
    trusted: frozenset[str]  # the test files that `adoption` takes on trust


def matching(paths: Collection[str], patterns: Sequence[str], flags: int = 0) -> list[str]:
    relative = [pattern.removeprefix("./") for pattern in patterns]
    return glob.globfilter(list(paths), relative, flags=_FLAGS | flags) if patterns else []


def select(files: Collection[str], config: Config, config_file: str) -> Selection:
    below = [f"{pattern.rstrip('/')}/**" for pattern in config.exclude]
    excluded = set(matching(files, [*config.exclude, *below], glob.DOTGLOB))
    excluded.update(GOLDEN_FILES[golden] for golden in config.goldens)
    paths = sorted(path for path in files if path not in excluded)
    sources, tests = matching(paths, config.sources), matching(paths, config.tests)
    for pattern in config.sources:
        if not sources or not (glob.is_magic(pattern, flags=_FLAGS) or matching(files, [pattern])):
            raise SurfexError(
                f"{config_file}: `sources` names {pattern!r}, which matches no file "
                "(ignored files and symbolic links do not count)"
            )
    not_code = {*tests, *sources}
    code = [
        path
        for path in matching(paths, config.code)
        if path not in not_code and path.rpartition("/")[2] != "conftest.py"
    ]
    for path in (*sources, *code, *tests):
        if not path.isascii() and _UNDECODABLE.search(path):
            raise SurfexError(f"{path!a}: its name is not UTF-8: rename or exclude it")
    return Selection(sources, code, tests, _trusted(tests, config, config_file))


def _trusted(tests: list[str], config: Config, config_file: str) -> frozenset[str]:
    areas = config.adoption
    if not isinstance(areas, Areas):
        return frozenset(tests if areas == "trust" else ())
    for pattern in (*areas.trust, *areas.reevaluate):
        if not matching(tests, [pattern]):
            raise SurfexError(f"{config_file}: `adoption` names {pattern!r}, not within `tests`")
    trusted = matching(tests, areas.trust)
    if both := matching(trusted, areas.reevaluate):
        raise SurfexError(f"{config_file}: `adoption` both trusts and re-evaluates {both[0]}")
    return frozenset(trusted)
