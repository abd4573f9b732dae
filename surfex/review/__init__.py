"""Review and lint. They inform: nothing here validates a relation or writes to the log."""
