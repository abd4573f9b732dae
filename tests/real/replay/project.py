"""A project to replay, as its file under projects/ describes it."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path

FOLDER = Path(__file__).parent / "projects"
NAMES = sorted(path.stem for path in FOLDER.glob("*.toml"))


@dataclass(frozen=True)
class Project:
    base: str  # the commit that is adopted
    last: str
    watched: list[str]  # pathspecs: a commit that touches none is folded into the next
    docs: list[str]  # the files whose headings the labels name
    labels: dict[str, dict[str, str | list[str]]]  # test file -> tag -> patterns of test names
    config: str = ""  # written before `init`, where that does not find the spec
    retagged: dict[str, dict[str, str]] = field(default_factory=dict)  # commit -> label -> tag
    postponed: list[str] = field(default_factory=list)  # labels with no tag until `retagged`
    variables: dict[str, str] = field(default_factory=dict)
    appended: dict[str, str] = field(default_factory=dict)  # lines added to its settings files
    folders: list[str] = field(default_factory=list)  # ignored ones that the tests need

    @classmethod
    def named(cls, name):
        return cls(**tomllib.loads((FOLDER / f"{name}.toml").read_text()))
