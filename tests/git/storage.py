"""Short ways to record, to read back, and to make keys."""

import subprocess
from pathlib import Path

import pytest

from surfex.git import log, pins, signers, snapshots
from surfex.git.repo import Repo
from surfex.model.entries import End, Entry

_VERSION = subprocess.check_output(["git", "version"], text=True).split()[2]

needs_reftable = pytest.mark.skipif(
    tuple(map(int, _VERSION.split(".")[:2])) < (2, 45), reason="reftable came with git 2.45"
)


def opened(sandbox):
    return Repo.discover(sandbox.path)


def enrolled(sandbox):
    signers.enrol(opened(sandbox), "")
    sandbox.commit("Enrol")
    return sandbox


def configured(sandbox):
    """The smallest project that commands can run in."""
    sandbox.write(
        {".surfex.toml": 'sources = ["spec.md"]', "spec.md": "# Limits {#limits}\n\nFew."}
    )
    return enrolled(sandbox)


def committed(sandbox, note):
    id = record(sandbox, note)
    sandbox.commit(note)
    return id


def mark(note):
    ends = (End("spec", "spec.md#limits", "0123456789abcdef"),)
    return Entry(
        "mark", "needs_update", ends, "judgement", (), "Tester", "2030-01-01T00:00:00Z", None, note
    )


def record(sandbox, *notes, prefix=""):
    return log.append(opened(sandbox), prefix, [mark(note) for note in notes], "Mark")


def pinned(sandbox, prefix=""):
    return pins.of(snapshots.worktree(opened(sandbox), prefix))


def view(sandbox, prefix=""):
    return list(log.read(opened(sandbox), pinned(sandbox, prefix)))


def notes(sandbox, prefix=""):
    return sorted(entry.note for found in view(sandbox, prefix) for entry in found.entries)


def pin(sandbox, id):
    sandbox.write({f".surfex/pins/{id}": id})
    sandbox.git("add", ".surfex/pins")


def make_key(path, *options, passphrase=""):
    """Returns the public key, without its comment."""
    options = options or ("-t", "ed25519")
    subprocess.run(["ssh-keygen", "-q", *options, "-N", passphrase, "-f", path], check=True)
    return " ".join(Path(f"{path}.pub").read_text().split()[:2])


def sign_with(sandbox, key):
    sandbox.git("config", "gpg.format", "ssh")
    sandbox.git("config", "user.signingkey", str(key))


def verify_commit(sandbox, id):
    listed = f"gpg.ssh.allowedSignersFile={signers.FILE}"
    return sandbox.git("-c", listed, "verify-commit", id)
