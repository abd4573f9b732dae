"""The one error that users see."""


class SurfexError(Exception):
    """The job could not be done. The message names the cause, the place and the remedy."""
