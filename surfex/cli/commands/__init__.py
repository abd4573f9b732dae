"""One module per command. Each defines a click command called `command`."""
