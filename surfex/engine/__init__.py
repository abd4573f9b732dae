"""Pure decisions: items, entries and runs in; a status or new entries out."""
