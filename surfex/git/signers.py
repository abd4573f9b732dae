"""`.surfex/allowed_signers`: who may record, in the format of ssh-keygen(1)."""

import re
from fnmatch import fnmatchcase

from surfex.git import identity, pins, sshkeys, staging
from surfex.git.disk import Disk
from surfex.git.objects import Objects
from surfex.git.repo import Repo
from surfex.git.snapshots import FOLDER, index_blobs
from surfex.model import limits
from surfex.model.errors import SurfexError
from surfex.model.ports import Snapshot

FILE = f"{FOLDER}allowed_signers"

_ATTRIBUTES_FILE = f"{FOLDER}.gitattributes"
_ATTRIBUTES = b"""\
# Teammates who enrol on parallel branches both keep their line.
allowed_signers merge=union
# A pin is checked out byte for byte.
pins/* -text -filter -ident !working-tree-encoding
"""
_GENERATED = b"""\
# GitHub and GitLab fold these away in a pull request.
pins/* linguist-generated gitlab-generated
"""
_HEADER = b"# The keys that may record. When you remove one, leave the `#` lines around it.\n"

_LINE = re.compile(
    r"""
    (?:"[^"]*"|[^\s"]+) [ \t]+                                  # the principals
    (?:(?!ssh-|ecdsa-|sk-) (?P<options>(?:[^\s"]|"[^"]*")+) [ \t]+)?
    (?P<key>[^\s"]+ [ \t]+ [^\s"]+) (?:[ \t].*)?
    """,
    re.VERBOSE,
)
_OPTION = re.compile(r'(?:[^,"]|"[^"]*")+')


def listed(snapshot: Snapshot) -> frozenset[str]:
    return frozenset(_parse(snapshot.read(FILE)) if FILE in snapshot.files else ())


def enrol(repo: Repo, prefix: str) -> bool:
    """List and stage the user's key, making one if need be. False if it was listed already."""
    from surfex.git.keys import signing_key

    key = signing_key(repo, create=True).public
    with pins.lock(repo):
        tracked = {FOLDER + name: blob for name, blob in index_blobs(repo, prefix + FOLDER).items()}
        current = {path: _content(repo, prefix, path, tracked) for path in (FILE, _ATTRIBUTES_FILE)}
        wanted = {
            FILE: _with_key(current[FILE] or _HEADER, key, identity.email(repo)),
            _ATTRIBUTES_FILE: _with_pins_marked_generated(current[_ATTRIBUTES_FILE] or _ATTRIBUTES),
        }
        outdated = [path for path in wanted if path not in tracked or wanted[path] != current[path]]
        if outdated:
            staging.stage(repo, prefix, {path: wanted[path] for path in outdated})
    return wanted[FILE] != current[FILE]


def _content(repo: Repo, prefix: str, path: str, tracked: dict[str, str]) -> bytes:
    """From the disk, where the file may be ignored, or else from the index."""
    disk = Disk(repo.top / prefix)
    if disk.exists(path):
        return disk.read(path)
    return Objects(repo).read(tracked[path], "blob", limits.FILE_BYTES) if path in tracked else b""


def _with_pins_marked_generated(attributes: bytes) -> bytes:
    if b"linguist-generated" in attributes:
        return attributes
    return b"\n".join([*attributes.splitlines(), _GENERATED])


def _with_key(data: bytes, key: str, email: str) -> bytes:
    if key in _parse(data):
        return data
    principal = re.sub(r'[\s",*?!#]', "_", email) or "unknown"
    # A union merge of adjacent changes would bring back a key that one side removed, so a line
    # stands between keys. It is a comment because ssh-keygen complains of blank ones.
    added = [f'{principal} namespaces="git" {key}'.encode(), b"#"]
    newline = b"\r\n" if b"\r\n" in data else b"\n"
    return newline.join([*data.splitlines(), *added, b""])


def _parse(data: bytes) -> set[str]:
    keys = set()
    for number, line in enumerate(data.decode("utf-8-sig", errors="replace").split("\n"), 1):
        try:
            if key := _key_listed(line.strip()):
                keys.add(key)
        except ValueError as error:
            raise SurfexError(
                f"{FILE}:{number}: {error}; a line reads `EMAIL [OPTIONS] TYPE KEY [COMMENT]`"
            ) from None
    return keys


def _key_listed(line: str) -> str | None:
    if not line or line.startswith("#"):
        return None
    parts = _LINE.fullmatch(line)
    if not parts:
        raise ValueError("it has no key, or a quote is not closed")
    key = sshkeys.parse_key(parts["key"])
    allowed = [_allows_recording(option) for option in _OPTION.findall(parts["options"] or "")]
    return key if all(allowed) else None


def _allows_recording(option: str) -> bool:
    name, _, value = option.partition("=")
    match name.lower():
        case "namespaces":
            if not re.fullmatch('"[^"]*"', value):
                raise ValueError("the namespaces must be in quotes")
            return _covers_git(value[1:-1].split(","))
        case "cert-authority":  # each key is listed itself: certificates expire by the clock
            return False
        case "valid-after" | "valid-before":
            raise ValueError(
                f"{name} cannot be honoured, because a signer chooses the date of a recording: "
                "remove the option, or the key"
            )
    raise ValueError(f"unknown option {name[:40]!r}")


def _covers_git(patterns: list[str]) -> bool:
    """By OpenSSH's rule: some pattern matches, and no negated one does."""
    matches = [p for p in patterns if fnmatchcase("git", p.removeprefix("!").replace("[", "[[]"))]
    return bool(matches) and not any(pattern.startswith("!") for pattern in matches)
