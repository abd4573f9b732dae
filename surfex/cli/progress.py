"""Puts the progress of trials on the progress line."""

from collections.abc import Iterator
from contextlib import contextmanager

from surfex import progress
from surfex.cli.console import say
from surfex.model.text import plain
from surfex.model.trials import ShowProgress, TrialProgress

_SECONDS_WORTH_ANNOUNCING = 10


@contextmanager
def trial_progress() -> Iterator[ShowProgress]:
    """A long wait is also announced in a line that stays, on a terminal or not."""
    announced: set[str] = set()

    def show(trial: TrialProgress) -> None:
        seconds = trial.seconds_left or 0
        if seconds >= _SECONDS_WORTH_ANNOUNCING and trial.step not in announced:
            announced.add(trial.step)
            say(
                f"surfex: {plain(trial.step)} will take about {seconds:,.0f} s. Ctrl-C is safe, "
                "and a review (`git surfex validate`) can replace trial faults.",
                err=True,
            )
        left = f", about {seconds:,.0f} s left" if seconds >= 1 else ""
        step.update(trial.step[:1].upper() + trial.step[1:] + left, trial.done, trial.total)

    with progress.step("Proving") as step:
        yield show
