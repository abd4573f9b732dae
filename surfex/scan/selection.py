"""Which files of a snapshot the config's globs choose."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from surfex.model.config import GOLDEN_FILES, Areas, Config, check_patterns
from surfex.model.errors import SurfexError, error_at
from surfex.model.ports import Cache
from surfex.scan.caching import cached
from surfex.scan.digest import digest

_WILDCARD = re.compile(r"[*?\[{]|^!")
_UNDECODABLE = re.compile("[\udc80-\udcff]")


class Selection(Struct, frozen=True):
    sources: list[str]
    code: list[str]
    tests: list[str]
    files: list[str]  # those that are code items as a whole
    trusted: frozenset[str]  # the test files that `adoption` takes on trust
    excluded: frozenset[str]


def matching(paths: Collection[str], patterns: Sequence[str], dots: bool = False) -> list[str]:
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.NEGATE | glob.FORCEUNIX | dots * glob.DOTGLOB
    relative = [pattern.removeprefix("./") for pattern in patterns]
    return glob.globfilter(list(paths), relative, flags=flags) if patterns else []


def select(files: Collection[str], config: Config, config_file: str, cache: Cache) -> Selection:
    """Cached, because compiling the globs takes longer than all else in a small project."""
    files = sorted(path for path in files if not path.startswith(".surfex/"))
    key = digest(repr(config), *files)
    return cached(cache, "selection", Selection, key, lambda: _checked(files, config, config_file))


def _checked(files: list[str], config: Config, config_file: str) -> Selection:
    from wcmatch._wcparse import PatternLimitException

    check_patterns(config_file, config)
    try:
        return _select(files, config, config_file)
    except PatternLimitException:
        raise error_at(config_file, None, "its globs expand to over 1,000 patterns") from None


def _select(files: list[str], config: Config, config_file: str) -> Selection:
    below = [f"{pattern.rstrip('/')}/**" for pattern in config.exclude]
    excluded = set(matching(files, [*config.exclude, *below], dots=True))
    excluded.update(GOLDEN_FILES[golden] for golden in config.goldens)
    paths = [path for path in files if path not in excluded]
    sources, tests = matching(paths, config.sources), matching(paths, config.tests)
    for pattern in config.sources:
        if not sources or not (_WILDCARD.search(pattern) or matching(files, [pattern])):
            raise error_at(
                config_file,
                None,
                f"`sources` names {pattern!r}, which matches no file "
                "(ignored files and symbolic links do not count)",
            )
    not_code = {*tests, *sources}
    code = [
        path
        for path in matching(paths, config.code)
        if path not in not_code and path.rpartition("/")[2] != "conftest.py"
    ]
    whole = [path for path in matching(paths, config.files) if path not in not_code]
    for path in (*sources, *code, *tests, *whole):
        if not path.isascii() and _UNDECODABLE.search(path):
            raise SurfexError(f"{path!a}: its name is not UTF-8: rename or exclude it")
    trusted = _trusted(tests, config, config_file)
    return Selection(sources, code, tests, whole, trusted, frozenset(excluded))


def _trusted(tests: list[str], config: Config, config_file: str) -> frozenset[str]:
    areas = config.adoption
    if not isinstance(areas, Areas):
        return frozenset(tests if areas == "trust" else ())
    for pattern in (*areas.trust, *areas.reevaluate):
        if not matching(tests, [pattern]):
            raise error_at(config_file, None, f"`adoption` names {pattern!r}, not within `tests`")
    trusted = matching(tests, areas.trust)
    if both := matching(trusted, areas.reevaluate):
        raise error_at(config_file, None, f"`adoption` both trusts and re-evaluates {both[0]}")
    return frozenset(trusted)
