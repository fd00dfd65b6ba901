"""Measures InstCombine inside an unpatched LLVM process, by wrapping a few of its functions."""
