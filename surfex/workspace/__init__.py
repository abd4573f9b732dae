"""A project on disk: its snapshots, scanned and joined with their view of the log."""
