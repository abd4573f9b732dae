"""Words for whatever went wrong on our side, which must not stop the user's tests."""

from surfex.model.errors import SurfexError


def describe(error: Exception) -> str:
    return str(error) if isinstance(error, SurfexError) else f"{type(error).__name__}: {error}"
