"""Equality saturation, as the yardstick for the greedy fixpoint. It needs the extra `saturate`."""
