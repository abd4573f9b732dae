"""The scanners that are built on tree-sitter: one core, and a description of each language.

A language gives three things. Its `Writer` spells a piece of syntax so that layout leaves no
trace. Its reader cuts one file into `facts`. Its `Namespace` says what the names in those facts
refer to. From these the core works out `versions`, and the `reach` of each test.
"""
