"""Hand-written folds, for what no pattern can say.

A fold takes the rewriter and the visited instruction, and says whether it changed anything. The
`fold` lines in `families/*.rules` give each its place among the rules.
"""
