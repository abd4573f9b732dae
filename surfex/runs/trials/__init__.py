"""Trials: runs of tests on old or broken code, in a scratch copy."""

from surfex.runs.trials.trials import Trials, has_faults

__all__ = ["Trials", "has_faults"]
