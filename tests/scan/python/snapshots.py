"""Scanning files that are held in memory."""

import hashlib
import textwrap
from fnmatch import fnmatch

import msgspec

from surfex.model.ports import NoCache
from surfex.scan.language import Sources
from surfex.scan.python import PythonScanner


class Snapshot:
    def __init__(self, contents):
        self.contents, self.files, self.opened = {}, {}, []
        for path, content in contents.items():
            self.write(path, content)

    def write(self, path, content):
        if isinstance(content, str):
            content = textwrap.dedent(content).lstrip("\n").encode()
        self.contents[path] = content
        self.files[path] = hashlib.sha1(content).hexdigest()

    def read(self, path):
        self.opened.append(path)
        return self.contents[path]


class Cache(dict):
    def load(self, name, shape):
        return msgspec.msgpack.decode(self[name], type=shape) if name in self else None

    def store(self, name, value):
        self[name] = msgspec.msgpack.encode(value)


class Serial:
    def map(self, work, jobs, label):
        return map(work, jobs)

    def counted(self, jobs, label):
        return jobs


def scanner(files, cache=None, outside=()):
    """Files under `tests/` are tests or their support; the rest, unless `outside`, is code."""
    snapshot = files if isinstance(files, Snapshot) else Snapshot(files)
    paths = sorted(path for path in snapshot.files if path.endswith(".py"))
    code = [path for path in paths if "tests/" not in path and not path.startswith(outside)]
    tests = [path for path in paths if fnmatch(path, "*tests/*test_*.py")]
    cache = NoCache() if cache is None else cache
    return PythonScanner(Sources(snapshot, code, tests, cache, Serial()))


def items(files, cache=None):
    found = scanner(files, cache)
    return {item.id: item for item in (*found.code(), *found.tests())}


def versions(files):
    return {id: item.version for id, item in items(files).items()}


def edited(files, old, new):
    assert any(old in text for text in files.values()), f"{old!r} is in no file"
    return {path: text.replace(old, new) for path, text in files.items()}


def differing(before, after):
    """The ids that come, go or change their version."""
    return {id for id, _ in versions(before).items() ^ versions(after).items()}


def changed_by(files, old, new):
    return differing(files, edited(files, old, new))


def observed(footprints, test, ran, loaded=()):
    """The footprint of a test that ran these functions, and loaded these files."""
    named, files = footprints.named(test, ran)
    return named._replace(parts=named.parts | footprints.imported(files, (), loaded).parts)
