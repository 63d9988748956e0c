"""Turns Python's syntax into the tree that Einkorn's front end builds kernels from.

A kernel's body is run once on values that stand for what a launch will have, and each operation appends to the tree.
Calls are inlined. Where a later statement shows that a variable needs a wider type, all starts again with that type.
"""
