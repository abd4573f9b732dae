"""The names of the parts that a footprint is made of.

A definition is `PATH::NAME`, and its language's scanner gives its version. A whole file is
`file:PATH`, and its version is its blob id.
"""

ALL_CODE = "all:code"  # stands for every definition, where a run could not be observed
ABSENT = "absent"  # the version of a missing name, or of a helper that a test did not have
NAMES_IN_MODULE = "::*"  # after a path: the list of names that the module has
EXISTS = "<exists>"  # as a name: whether there is a file at that path
_FILE = "file:"
_MISSING = "missing:"
_SCRIPT_ENDINGS = (".exs", ".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx")


def definition_part(path: str, name: str) -> str:
    """The name "" is what the file does when it is imported."""
    return f"{path}::{name}"


def file_part(path: str) -> str:
    return _FILE + path


def is_source(part: str) -> bool:
    """Whether it is a definition or a script, rather than data."""
    return not part.startswith(_FILE) or part.endswith(_SCRIPT_ENDINGS)


def missing_part(name: str) -> str:
    """Stands, in the footprint of a red, for a name that the test lacked."""
    return _MISSING + name


def missing_name(part: str) -> str | None:
    return part.removeprefix(_MISSING) if part.startswith(_MISSING) else None


def split_part(part: str) -> tuple[str, str | None]:
    """A part's path, and its name there: None for a whole file."""
    if part.startswith(_FILE):
        return part.removeprefix(_FILE), None
    path, _, name = part.partition("::")
    return path, name


def describe_part(part: str) -> str:
    if part == ALL_CODE:
        return "the code"
    if part.endswith(NAMES_IN_MODULE):
        return f"the names in {part.removesuffix(NAMES_IN_MODULE)}"
    if part.endswith(f"::{EXISTS}"):
        return f"the existence of {split_part(part)[0]}"
    return part.removeprefix(_FILE).removeprefix(_MISSING).removesuffix("::")
