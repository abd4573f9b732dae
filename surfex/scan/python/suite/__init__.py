"""Tests as pytest would collect them, and what their versions cover."""
