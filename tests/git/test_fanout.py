import random

import pytest

from surfex.git import fanout, fast_import
from surfex.git.objects import object_id
from tests.git.storage import opened


def commit_of(repo, files, base=None):
    changes = [fast_import.file_change(path, content) for path, content in files.items()]
    return fast_import.write_commit(opened(repo), "Files", base, changes)


@pytest.mark.parametrize("folder", ["", "commits/"])
def test_a_file_is_found_however_its_id_is_cut_and_whether_or_not_all_are_listed(repo, folder):
    rng = random.Random(0)
    ids = [rng.randbytes(20).hex() for _ in range(12)]
    cuts = (lambda id: id, fanout.path_of, lambda id: f"{id[:2]}/{fanout.path_of(id[2:])}")
    paths = {id: cuts[number % 3](id) for number, id in enumerate(ids[:9])}
    files = {folder + path: id.encode() for id, path in paths.items()}
    strays = {f"{folder}README": b"", f"{folder}ab/{'c' * 39}": b"", f"other/{ids[9]}": b""}
    tip = commit_of(repo, files | strays)
    expected = {id: (object_id(id.encode()), path) for id, path in paths.items()}

    for id in ids:
        assert fanout.FilesById(opened(repo), tip, folder).get(id) == expected.get(id)
    reused = fanout.FilesById(opened(repo), tip, folder)
    assert [id for id in ids if id in reused] == ids[:9]
    assert dict(reused) == fanout.changed(opened(repo), None, tip, folder) == expected


def test_named_ids_are_found_in_few_files_or_many_whatever_greps_settings(repo):
    for key in ("grep.lineNumber", "grep.column"):
        repo.git("config", key, "true")
    repo.git("config", "grep.patternType", "fixed")
    repo.git("config", "color.ui", "always")
    ids = [digit * 40 for digit in "123456"]
    text = "see %s\n  see {0}\nsee nothing\n\nsee {0}\0\n".format("f" * 40)
    tip = commit_of(repo, {fanout.path_of(id): (text % id).encode() for id in ids})
    for asked in ([], ids[:1], ids[1:]):
        found = fanout.ids_after(opened(repo), tip, asked, "see ")
        assert found == {id: [id, "f" * 40] for id in asked}


def test_changed_has_what_was_added_or_edited_and_not_what_was_removed(repo):
    same, edited, removed, added = (digit * 40 for digit in "1234")
    old = commit_of(repo, {same: b"a", edited: b"b", removed: b"c"})
    new = commit_of(repo, {same: b"a", edited: b"B", added: b"d"})
    assert fanout.changed(opened(repo), old, new).keys() == {edited, added}
