"""Keeps a markdown spec, its tests and its code aligned."""

__version__ = "0.1.0"
