"""The commands that look back, and the hooks, at 6,000 recorded commits against 150."""

import zlib
from functools import partial
from itertools import cycle, islice
from unittest.mock import patch

from surfex.engine.recorder import Recorder
from surfex.git import copies, fast_import, identity, keys, log, recordings
from surfex.git.objects import Objects, object_id
from surfex.git.snapshots import PINS
from surfex.workspace.workspace import Workspace
from tests.bench.place import Place
from tests.bench.rows import within

REQUIREMENTS, SHORT, LONG = 200, 150, 6_000
_TARGET = "2×; 1×"
_EXPLAIN, _HISTORY = "git surfex explain req-00001", "git surfex history req-00001"
_GIT_PUSH = "git push -q origin HEAD"
_OUR_REFS = "refs/surfex/log refs/notes/surfex"
_AFTER_A_COMMIT = {
    "`explain`": _EXPLAIN,
    "`history`": _HISTORY,
    "`report`": "git surfex report --output ../report.html",
    "`fetch`": "git surfex fetch",
    "`push`": "git surfex push",
    "`git push` with its hook": _GIT_PUSH,
    "post-merge": "git hook run post-merge -- 0",
}


def long_history(lab):
    short, long = places = [with_history(lab, count) for count in (SHORT, LONG)]
    units = iter(range(2, REQUIREMENTS + 1))

    def row(work, at_short, at_long, target=_TARGET):
        work = f"{work}, {LONG:,} recorded commits"
        return within(work, at_long, at_short, f"its time at {SHORT}", target)

    def record(place):
        unit = next(units, REQUIREMENTS)
        place.run(f"git surfex mark req-{unit:05d} --needs-update --note Unclear$$")

    def commit(place):
        """So that every index is a little behind, as it is in use."""
        record(place)
        place.run("git commit -q --no-verify -m Mark")

    pushes = short.run(_GIT_PUSH), long.run(_GIT_PUSH)
    yield row("The first `git push`, to an empty remote", *pushes)
    yield within(
        "… the same", pushes[1], _git_alone_pushes(long), "git's own push of those objects"
    )
    for name, command in {"explain": _EXPLAIN, "history": _HISTORY}.items():
        yield row(f"The first `{name}`", short.run(command), long.run(command))
    for work, command in _AFTER_A_COMMIT.items():
        for place in places:
            place.run(command)
        yield row(work, *lab.by_turns(*(it.after(partial(commit, it), command) for it in places)))
    commits = (it.after(partial(record, it), "git commit -q -m Mark") for it in places)
    yield row("`git commit` with its hooks", *lab.by_turns(*commits))
    unhooked = "git -c core.hooksPath=none commit -q -m Mark"
    commits = (it.after(partial(record, it), unhooked) for it in places)
    yield row("… git's own `commit`, with no hook", *lab.by_turns(*commits), target="")

    at_short, at_long = (dict(_in_a_new_clone(place)) for place in places)
    floor = at_long.pop("git")
    for work, cost in at_long.items():
        yield row(f"A new clone's {work}", at_short[work], cost, target="")
        if work == "`init`":
            yield within("… the same", cost, floor, "git's own fetch of the log")


def _git_alone_pushes(place):
    """The commits, and the log and the notes just as the hook has published them."""
    published = "refs/surfex/remotes/origin"
    ours = f"{published}/log:refs/surfex/log {published}/notes/surfex:refs/notes/surfex"
    place.run("git init -q --bare ../alone.git")
    return place.run(f"git push -q --no-verify ../alone.git HEAD {ours}")


def _in_a_new_clone(place):
    """Each copy starts as `git clone` leaves it: with the commits, and without the log."""
    place.run(f"{_GIT_PUSH} && git clone -q --no-local -b main ../remote.git ../for-git")
    place.run("cp -a ../for-git ../for-init && cp -a ../for-git ../for-ci")
    git, new, job = (
        Place(place.root.parent / f"for-{name}", place.programs) for name in ("git", "init", "ci")
    )
    refspecs = " ".join(f"{ref}:{ref}" for ref in _OUR_REFS.split())
    yield "git", git.run(f"git fetch -q origin {refspecs}")
    yield "`init`", new.run("git surfex init")
    yield "first `status`", new.run("git surfex status")
    yield "`ci`", job.run("git surfex ci --base HEAD~")


def with_history(lab, count):
    """Each added commit pins one recording, which renews one relation."""
    place = lab.copy(REQUIREMENTS, f"history-{count}")
    workspace = Workspace.open(place.root)
    repo = workspace.repo
    ids = _recordings(workspace, count)
    branch, who = repo.ask("symbolic-ref", "HEAD"), f"committer {identity.ident(repo)}"
    copied = iter(copies.changes(repo, ids))
    copy_of = {id: next(copied) + next(copied) for id in sorted(ids)}
    script = [f"reset {ref}\nfrom {repo.resolve(ref)}\n".encode() for ref in (branch, log.REF)]
    for id in ids:
        script.append(f"commit {branch}\n{who}\ndata 6\nRenew\n".encode())
        script.append(fast_import.file_change(PINS + id, id.encode()))
        script.append(f"commit {log.REF}\n{who}\ndata 5\nKeep\nmerge {id}\n".encode())
        script.append(copy_of[id])
    repo.git("fast-import", "--quiet", input=b"".join(script))
    place.run("git reset -q --hard && git init -q --bare ../remote.git")
    place.run("git remote add origin ../remote.git && git surfex fetch && git gc -q")
    place.run("git surfex status")
    return place


def _recordings(workspace, count):
    """Starting git six times for each would take minutes, so the objects are written here."""
    repo, graph = workspace.repo, workspace.worktree().graph()
    stamp, key, who = identity.stamp(repo), keys.signing_key(repo), identity.ident(repo)

    def write(_, data, type="blob"):
        id = object_id(data, type)
        file = repo.common_dir / "objects" / id[:2] / id[2:]
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(zlib.compress(b"%s %d\0%s" % (type.encode(), len(data), data)))
        return id

    ids = []
    with (
        patch.object(Objects, "write", write),
        patch.object(keys, "signing_key", lambda _: key),
        patch.object(identity, "ident", lambda _: who),
    ):
        for relation in islice(cycle(list(graph.links)), count):
            recorder = Recorder(graph, stamp)
            recorder.repeat(graph.links[relation].tip)
            ids.append(recordings.write(repo, recorder.entries, "Renew", ()))
    return ids
