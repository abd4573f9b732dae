import zlib

import pytest

from surfex.git import fast_import
from surfex.git.objects import Objects, object_id
from surfex.model.errors import SurfexError
from tests.git.storage import opened


@pytest.mark.parametrize("damage", [zlib.compress(b"blob 5\0other"), b"not zlib"])
def test_reading_ahead_changes_no_answer_and_no_refusal(repo, damage):
    contents = [b"", b"x" * 2**17, *(b"%d\n" % number for number in range(50))]
    changes = [fast_import.file_change(str(at), data) for at, data in enumerate(contents)]
    commit = fast_import.write_commit(opened(repo), "Files", None, changes)
    ids = [*map(object_id, contents), commit, "0" * 40]
    damaged = repo.path / ".git/objects" / ids[30][:2] / ids[30][2:]
    damaged.unlink()
    damaged.write_bytes(damage)

    def answers(objects):
        for id in ids:
            try:
                yield objects.read(id, "blob", 2**17 if id == ids[1] else 2)
            except SurfexError as error:
                yield type(error), str(error)

    ahead = Objects(opened(repo))
    ahead.read_ahead(ids)
    found = list(answers(ahead))
    assert found == list(answers(Objects(opened(repo))))
    assert found[:3] == contents[:3]
    assert found[30] != contents[30]
