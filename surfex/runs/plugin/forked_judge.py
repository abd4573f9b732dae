"""A `RunJudge` in a process of its own, which scans and judges while pytest runs the tests.

Pytest's process then holds no scan, which each of its garbage collections would have to search.
"""

import gc
import marshal
import os
import select
import signal
import threading
import warnings
from contextlib import suppress
from typing import IO, Any

from surfex.model.errors import SurfexError
from surfex.runs.plugin.faults import describe

_IDLE_SECONDS = 0.02


def can_fork() -> bool:
    return hasattr(os, "fork") and threading.active_count() == 1


class ForkedJudge:
    def __init__(self, folder: str, started_at: int) -> None:
        requests, answers = os.pipe(), os.pipe()
        with warnings.catch_warnings(action="ignore"):  # of threads that a compiled library has
            child = os.fork()
        if not child:
            try:
                os.close(requests[1])
                os.close(answers[0])
                if not os.fork():  # twice, as a test may wait for all of its process's children
                    _serve(
                        os.fdopen(requests[0], "rb"),
                        os.fdopen(answers[1], "wb"),
                        folder,
                        started_at,
                    )
            finally:
                os._exit(0)
        os.close(requests[0])
        os.close(answers[1])
        os.waitpid(child, 0)
        self._requests, self._answers = os.fdopen(requests[1], "wb"), os.fdopen(answers[0], "rb")

    def meet(self, root: str) -> Any:
        return self._ask("meet", root)

    def finish(self) -> Any:
        return self._ask("finish")

    def close(self) -> None:
        """This ends the judge, as does the death of pytest."""
        self._answers.close()
        with suppress(OSError):
            self._requests.close()

    def _ask(self, *request: str) -> Any:
        try:
            _send(request, self._requests)
            answer, error = marshal.load(self._answers)
        except (OSError, EOFError):
            raise SurfexError("the process that was judging it has ended") from None
        if error:
            raise SurfexError(error)
        return answer


def _serve(requests: IO[bytes], answers: IO[bytes], folder: str, started_at: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # what ran before a Ctrl-C is still judged
    gc.disable()
    from surfex.runs.plugin.judging import RunJudge

    judge = RunJudge(folder, started_at)
    while True:
        name, *arguments = marshal.load(requests)
        try:
            answer = getattr(judge, name)(*arguments), ""
        except Exception as error:
            answer = None, describe(error)
        _send(answer, answers)
        if name == "finish":
            return
        while not select.select([requests], [], [], 0 if judge.step_ahead() else _IDLE_SECONDS)[0]:
            pass


def _send(message: Any, pipe: IO[bytes]) -> None:
    marshal.dump(message, pipe)
    pipe.flush()
