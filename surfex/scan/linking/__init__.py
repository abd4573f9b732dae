"""Versions that span definitions and files, for any language."""
