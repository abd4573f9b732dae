"""One file's bytes to its facts. Only this package imports `ast`."""
