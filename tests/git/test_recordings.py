"""Recordings made by stock git with a real key, so only their shape can be at fault."""

import zlib

import pytest

from surfex.model import limits
from surfex.model.entries import to_line
from surfex.model.errors import SurfexError
from tests.git.storage import enrolled, make_key, mark, notes, pin, record, sign_with

LINE = to_line(mark("by git")).decode() + "\n"


@pytest.fixture
def repo(repo, home):
    make_key(home / "key")
    sign_with(repo, home / "key")
    return enrolled(repo)


def pin_by_hand(repo, files, *options):
    blobs = {name: repo.git("hash-object", "-w", "--stdin", input=files[name]) for name in files}
    tree = repo.git("mktree", input="".join(f"100644 blob {blobs[n]}\t{n}\n" for n in blobs))
    pin(repo, repo.git("commit-tree", *options, tree, input="By hand\n\nSurfex-Format: 1\n"))


def test_a_recording_that_git_signed_is_read(repo):
    pin_by_hand(repo, {"entries.jsonl": LINE}, "-S")
    assert notes(repo) == ["by git"]


@pytest.mark.parametrize(
    ("files", "options", "said"),
    [
        ({"entries.jsonl": LINE}, [], "has no signature"),
        ({"entries.jsonl": LINE, "secret": "x"}, ["-S"], "entries.jsonl and nothing else"),
        ({"entries.jsonx": LINE}, ["-S"], "entries.jsonl and nothing else"),
        ({"entries.jsonl": LINE}, ["-S", "-p", "HEAD"], "is not a recording"),
        ({"entries.jsonl": LINE.replace(":", ": ", 1)}, ["-S"], "entry 1: it is not canonical"),
        ({"entries.jsonl": LINE.replace("judgement", "review")}, ["-S"], "cannot rest on review"),
    ],
)
def test_a_misshapen_recording_is_refused(repo, files, options, said):
    pin_by_hand(repo, files, *options)
    with pytest.raises(SurfexError, match=said):
        notes(repo)


def test_a_recording_past_the_size_limit_is_neither_read_nor_written(repo, monkeypatch):
    record(repo, "a")
    monkeypatch.setattr(limits, "RECORDING_BYTES", 100)
    with pytest.raises(SurfexError, match="larger than the limit of 100 bytes"):
        notes(repo)
    with pytest.raises(SurfexError, match="cannot record over 100 bytes"):
        record(repo, "b")


def test_entries_edited_inside_the_object_database_are_noticed(repo):
    blob = repo.git("rev-parse", record(repo, "honest") + ":entries.jsonl")
    file = repo.path / ".git/objects" / blob[:2] / blob[2:]
    edited = zlib.decompress(file.read_bytes()).replace(b"honest", b"forged")
    file.unlink()
    file.write_bytes(zlib.compress(edited))
    with pytest.raises(SurfexError, match=f"corrupt: object {blob} is damaged"):
        notes(repo)
