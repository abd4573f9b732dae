"""Runs the tests of languages other than Python, and judges them.

Each `Runner` starts one kind of program and turns its output into a `Report`. `session.py`
makes results of the report, in the same way for all of them.
"""
