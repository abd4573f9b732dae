"""Test runners and the store of their runs."""
