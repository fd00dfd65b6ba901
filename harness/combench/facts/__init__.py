"""What can be known of the IR. Nothing here changes it.

A query takes `at`, the instruction at which the answer must hold, and `depth`, how many more
levels of operands it may look through. What it finds need not hold of a value that is poison.
"""
