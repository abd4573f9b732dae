import pytest

from surfex.git import push_hook
from surfex.model.errors import SurfexError


@pytest.mark.parametrize(
    "arguments",
    ["-n", "-fn", "origin main --dry-run", "--dry", "-no x", "-o x -n", "--no-dry-run -n"],
)
def test_a_dry_run_is_seen_in_every_spelling(arguments):
    assert push_hook.asks_dry_run(arguments.split())


@pytest.mark.parametrize(
    "arguments", ["", "origin main", "--no-thin", "-on", "-o -n", "-n --no-dry-run", "origin -- -n"]
)
def test_other_arguments_are_not_taken_for_a_dry_run(arguments):
    assert not push_hook.asks_dry_run(arguments.split())


def test_a_revision_may_hold_spaces_but_a_line_needs_all_its_fields():
    (update,) = push_hook.updates("main@{1 day ago} 1111 refs/heads/main 2222\n\n")
    assert (update.local_id, update.remote_id) == ("1111", "2222")

    with pytest.raises(SurfexError, match="LOCAL_REF"):
        push_hook.updates("main\n")
