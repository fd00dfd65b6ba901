"""The rule language: its syntax, the matcher generator, the prover and the checks."""
