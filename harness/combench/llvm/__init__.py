"""All that touches real LLVM. It aborts, hangs and has global options, so it runs in children."""
