"""Proves with Z3 that a rule's result refines its pattern."""
