"""A program with its runs, its commits and its log, all in memory."""

from typing import NamedTuple

from surfex.engine.evidence import Evidence
from surfex.engine.graph import Graph
from surfex.engine.history_queries import UNTRIED, YES, HistoryAnswer
from surfex.engine.ledger import extend, fold
from surfex.engine.moves import find_moves
from surfex.engine.record import suggest
from surfex.engine.recorder import Recorder
from surfex.model.config import read_config
from surfex.model.entries import Recording, Stamp, line_id, logged, to_line
from tests.engine.program import TEST_FILE, Program
from tests.scan.python.snapshots import Snapshot

KEY = "ssh-ed25519 model"
_, CONFIG = read_config(Snapshot(Program().files))


class Commit(NamedTuple):
    program: Program
    view: dict


class World:
    def __init__(self):
        self.program, self.runs, self.view = Program(), [], {}
        self.ledger, self.clock = fold([]), 0
        self.head = self.other_branch = self.fork = Commit(self.program, {})
        self.seen = []  # every program that something was recorded on

    def graph(self, ledger=None):
        trusted = frozenset({TEST_FILE})
        return Graph(self.program.scan, ledger or self.ledger, CONFIG, frozenset({KEY}), trusted)

    def evidence(self):
        return Evidence(self.program.scan, [self.runs])

    def record(self, command):
        """Call `command(recorder)`, and append what it adds."""
        self.clock += 1
        recorder = Recorder(self.graph(), Stamp("model", f"{self.clock:06}", None), "a note")
        command(recorder)
        if recorder.entries:
            id = f"{self.clock:040}"
            entries = [logged(entry, line_id(to_line(entry)), id) for entry in recorder.entries]
            self.see({**self.view, id: Recording(id, (), KEY, entries)})
            self.seen.append(self.program)
        return recorder

    def settle(self, recorder, with_trials):
        suggest.follow(recorder, find_moves(recorder.graph))
        return suggest.confirm_evidence(recorder, self.evidence(), Earlier(self, with_trials))

    def see(self, view):
        """Change to another view as the cache does: by extending the ledger, where it can be."""
        new = [recording for id, recording in view.items() if id not in self.view]
        self.ledger = extend(self.ledger, new, view) or fold(view.values())
        self.view = view

    def check_out(self, commit):
        self.head, self.program = commit, commit.program
        self.see(commit.view)


class Earlier:
    """Answers by really running one program's tests on another's code."""

    def __init__(self, world, with_trials):
        self._world, self._with_trials = world, with_trials
        self.bases = [world.head.program.scan]

    def is_committed(self, recording):
        return recording in self._world.head.view

    def committed_tip(self, key):
        links = fold(self._world.head.view.values()).links()
        return next((link.tip for link in links if link.key == key and len(link.tips) == 1), None)

    def is_stub(self, code):
        return False

    def only_adds(self, test, verifies):
        return False

    def notices_emptying(self, test, code):
        return YES

    def fails_on_old_code(self, test, verifies):
        if not self._with_trials:
            return UNTRIED
        world = self._world
        old = self._old(verifies) if verifies else world.head.program
        return HistoryAnswer(
            bool(old) and not world.program.passes(name_of(test.id), old), "it passes"
        )

    def keeps_its_checks(self, test, verifies, code):
        return self.still_passes(verifies)

    def still_passes(self, verifies):
        if not self._with_trials:
            return UNTRIED
        old, name = self._old(verifies), name_of(verifies.ends[0].id)
        return HistoryAnswer(bool(old) and old.passes(name, self._world.program), "it fails")

    def _old(self, verifies):
        for program in reversed(self._world.seen):
            tests = program.scan.tests.values()
            if any(test.version == verifies.ends[0].version for test in tests):
                return program
        return None


def name_of(test_id):
    return test_id.partition("::test_")[2][0]
