"""Judges a large project by judging only what has changed since its last whole verdict.

An item's verdict rests on the items that are tied to it: by a relation, a tag, a citation or a
shared spec file. So the engine gives a set of items with no tie that leaves it the same verdict
alone as in the whole project, and the verdict on all other items is the one that they had.

Code is the exception, because the tests of a real project all call the same few functions. A
function that a reached test or unit only refers to is *borrowed*: the engine can look it up, but
its other relations are left out, and what was last said about it stands. A function is itself
reached if it changes, or if a relation to it is recorded or gains or loses an end.

`ties` lists the ties, `last_verdict` stores them with the verdict, `changes` compares a scan with
that, and `edit_reach` follows the ties and has the engine judge. Whatever they are not sure of
raises `OutOfReach`, and the whole project is judged.
"""
