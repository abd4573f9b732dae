"""Findings to text. Nothing here decides anything."""
