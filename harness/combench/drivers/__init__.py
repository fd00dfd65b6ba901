"""Each driver turns a module and its settings into the same records."""
