"""The Python scanner on code that none of us wrote. Opt-in: run `python -m tests.real`."""
