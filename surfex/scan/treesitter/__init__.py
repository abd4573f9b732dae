"""The scanners that are built on tree-sitter: one core, and a package for each language.

A language's `reader` cuts one file into the `Definition`s of `facts`, using its `Writer` to
normalize their text. Its `Namespace` says what the names in those definitions refer to, its
`Runtime` what else runs with a test, and its `Dialect` how calls and assertions are written. From
these the core works out `versions`, and each test's `reach` and `footprint`.

A *key* names a definition, public or not, within one scan. Only items have *ids*. A definition may
be written in several *pieces*, such as the clauses of an Elixir function.
"""
