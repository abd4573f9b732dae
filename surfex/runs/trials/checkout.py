"""A scratch copy of the worktree whose tracked files can be those of any snapshot."""

from collections.abc import Collection

from surfex.model.errors import SurfexError
from surfex.model.ports import Snapshot
from surfex.model.trials import CannotTry
from surfex.runs.trials.scratch import Scratch
from surfex.workspace.project_snapshot import ProjectSnapshot


class Checkout:
    def __init__(self, scratch: Scratch, today: ProjectSnapshot) -> None:
        self.scratch, self.today = scratch, today
        self._blobs = dict(today.contents.files)
        self._stamps = {path: self._stamp(path) for path in self._blobs}
        # The worktree may have been edited since it was scanned.
        self.forget([*today.tree.selection.code, *today.tree.selection.tests])

    def forget(self, paths: Collection[str]) -> None:
        """Have these files written afresh by the next `switch`."""
        self._blobs |= dict.fromkeys(paths, "")

    def switch(self, snapshot: Snapshot) -> None:
        """Also undoes what earlier runs did to tracked files."""
        for path in self._blobs.keys() - snapshot.files.keys():
            self.scratch.remove(path)
            del self._blobs[path]
        for path, blob in snapshot.files.items():
            is_same = self._blobs.get(path) == blob and self._stamps[path] == self._stamp(path)
            if not is_same and not path.startswith(".surfex/"):
                try:
                    self.scratch.write(path, snapshot.read(path))
                except SurfexError as error:
                    raise CannotTry(str(error)) from None
                self._blobs[path], self._stamps[path] = blob, self._stamp(path)

    def _stamp(self, path: str) -> tuple[int, int] | None:
        try:
            found = (self.scratch.root / path).stat()
        except OSError:
            return None
        return found.st_mtime_ns, found.st_size
