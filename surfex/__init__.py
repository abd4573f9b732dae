"""Keeps a markdown spec, its tests and its code aligned.

PYTEST_DONT_REWRITE: pytest would warn that it cannot rewrite a plugin that is already imported.
"""

__version__ = "0.1.0"
