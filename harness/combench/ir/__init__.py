"""A mutable IR that reads and prints LLVM's text. It knows nothing of combining."""
