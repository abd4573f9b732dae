"""Sees which functions run. Child processes load this, so it imports next to nothing."""
