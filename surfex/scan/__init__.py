"""Bytes to items. No I/O: files come through a snapshot."""
