"""The benchmark. It is not part of the tests: run `python -m tests.bench`."""
