from surfex.runs.trials import Trials
from surfex.workspace.workspace import Workspace

CONFIG = 'sources = ["spec.md"]\ncode = ["src/**/*.py"]\ntests = ["tests/**/test_*.py"]\n'
SPEC = "# Fees\n\nSmall orders pay a fee.\n"


def trials_of(project, progress=lambda step: None):
    return Trials(Workspace.open(project.path).worktree(), progress)


def head(project):
    return Workspace.open(project.path).at("HEAD")


def by_name(results):
    return {id.rpartition("::")[2]: result for id, result in results.items()}


def ids(*names, file="tests/test_fees.py"):
    return [f"{file}::{name}" for name in names]


def described(names):
    return {name.split(": ", 1)[1] for name in names}
