"""The commands that look back, and the hooks, at 6,000 recorded commits against 150."""

import zlib
from itertools import cycle, islice
from unittest.mock import patch

from surfex.engine.recorder import Recorder
from surfex.git import copies, identity, importing, keys, log, recordings
from surfex.git.objects import Objects, object_id
from surfex.git.snapshots import PINS
from surfex.workspace.workspace import Workspace
from tests.bench.place import Place

REQUIREMENTS, SHORT, LONG = 200, 150, 6_000
MARK = "git surfex mark {unit} --needs-update --note Unclear$$"


def long_history(lab):
    from tests.bench.cases import within

    short, long = (dict(_costs(with_history(lab, count))) for count in (SHORT, LONG))
    for work, cost in long.items():
        at = f"its time at {SHORT}"
        yield within(f"{work}, {LONG:,} recorded commits", cost, short[work], at)


def _costs(place: Place):
    """Each round comes after one more recorded commit, so an index is always a little behind."""
    workspace = Workspace.open(place.root)
    graph = workspace.worktree().graph()
    unit, *others = [link.target for link in graph.links.values() if link.type == "verifies"]

    def record():
        place.run(MARK.format(unit=f"'{others.pop()}'"))

    def commit():
        record()
        place.run("git commit -q --no-verify -m Mark")

    def time(command, before=commit):
        place.run(command)
        return place.time(command, before, rounds=5)

    yield "the first `push`", place.run("git push -q origin HEAD")
    yield "the first `explain`", place.run(f"git surfex explain '{unit}'")
    yield "`explain`", time(f"git surfex explain '{unit}'")
    yield "`history`", time(f"git surfex history '{unit}'")
    yield "`report`", time("git surfex report --output ../report.html")
    yield "`fetch`", time("git surfex fetch")
    yield "`push`", time("git surfex push")
    yield "`git push` with its hook", time("git push -q origin HEAD")
    yield "`git commit` with its hooks", time("git commit -q --allow-empty -m Mark", record)
    yield "post-merge", time("git hook run post-merge -- 0")


def with_history(lab, count):
    """Each added commit pins one recording, which renews one relation."""
    place = lab.copy(REQUIREMENTS, f"history-{count}")
    workspace = Workspace.open(place.root)
    repo = workspace.repo
    ids = _recordings(workspace, count)
    branch, who = repo.ask("symbolic-ref", "HEAD"), identity.ident(repo)
    copied = iter(copies.changes(repo, ids))
    copy_of = {id: next(copied) + next(copied) for id in sorted(ids)}
    script = [f"reset {ref}\nfrom {repo.resolve(ref)}\n".encode() for ref in (branch, log.REF)]
    for id in ids:
        script.append(f"commit {branch}\ncommitter {who}\ndata 6\nRenew\n".encode())
        script.append(importing.file_change(PINS + id, id.encode()))
        script.append(f"commit {log.REF}\ncommitter {who}\ndata 5\nKeep\nmerge {id}\n".encode())
        script.append(copy_of[id])
    repo.git("fast-import", "--quiet", input=b"".join(script))
    remote = f"../history-{count}.git"
    place.run(f"git reset -q --hard && git init -q --bare {remote}")
    place.run(f"git remote add origin {remote} && git surfex fetch && git gc -q")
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
