"""The Python combiner: LLVM 22's InstCombine loop, driving rules and hand-written folds."""
