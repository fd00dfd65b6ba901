"""Shrinks a function while it keeps its iteration count, hang or crash."""
